/* Mapping this process's board. */
#include "engine/job/boards.h"

#include "engine/job/self.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

struct ll_board_room *ll_self_map_board(void)
{
    const struct ll_job *job = ll_self_job();
    size_t index =
        job ? ((uintptr_t)ll_self() - (uintptr_t)job->process) / sizeof *job->process : SIZE_MAX;
    if (index >= LL_JOB_MAX_PROCESSES)
        return NULL;
    off_t offset = ll_board_offset((int)index), size = sizeof(struct ll_board_room);
    /* The program may have given the descriptor's number to a file of its own. */
    struct stat file;
    struct rlimit limit;
    if (fstat(ll_self_state.fd, &file) || file.st_ino != ll_self_state.inode || file.st_nlink ||
        getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < (rlim_t)(offset + size) ||
        posix_fallocate(ll_self_state.fd, offset + size - 1, 1)) /* It grows, and never shrinks. */
        return NULL;
    void *room =
        mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, ll_self_state.fd, offset);
    return room == MAP_FAILED ? NULL : room;
}
