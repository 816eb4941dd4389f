/* Creating and opening the memory that a job shares. */
#include "engine/job/job.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINK_PREFIX "/memfd:"

static int map(struct ll_job_handle *handle, int fd, const char *name)
{
    void *memory = mmap(NULL, sizeof *handle->job, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        int error = errno;
        close(fd);
        return ll_fail(error, "cannot map the job's memory: %s", strerror(error));
    }
    fd = ll_descriptor_put_away(fd);
    handle->job = memory;
    handle->fd = fd;
    snprintf(handle->address, sizeof handle->address, "%d:%d:%.60s", getpid(), fd, name);
    return 0;
}

int ll_job_create(struct ll_job_handle *handle)
{
    /* Past this limit ftruncate raises SIGXFSZ, which would end the program. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof *handle->job)
        return ll_fail(EFBIG, "the limit on file size (ulimit -f) leaves no room for counters");

    /* Launchers copy LULL_JOB to other hosts, where only the name tells it from a stranger. */
    char name[64];
    uint64_t id = ll_hash(ll_hash(0, (uint64_t)ll_clock(CLOCK_REALTIME)), (uint64_t)getpid());
    snprintf(name, sizeof name, LL_JOB_NAME "%016llx", (unsigned long long)id);
    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd >= 0 && ftruncate(fd, sizeof *handle->job) == 0) {
        fchmod(fd, S_IRUSR | S_IWUSR);
        int status = map(handle, fd, name);
        if (!status) {
            handle->job->account.id = id;
            handle->job->account.began = ll_now();
        }
        return status;
    }
    int error = errno;
    if (fd >= 0)
        close(fd);
    return ll_fail(error, "cannot create the job's memory: %s", strerror(error));
}

/* Opens descriptor `number` of process `pid` if its name starts with `wanted`. */
static int open_descriptor(struct ll_job_handle *handle, int pid, int number, const char *wanted)
{
    char path[64], link[128] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, number);
    const char *name = link + strlen(LINK_PREFIX);
    if (readlink(path, link, sizeof link - 1) < 0 ||
        strncmp(link, LINK_PREFIX LL_JOB_NAME, strlen(LINK_PREFIX LL_JOB_NAME)) != 0 ||
        strncmp(name, wanted, strlen(wanted)) != 0)
        return ll_fail(ENOENT, "process %d holds no such job", pid);
    link[strcspn(link, " ")] = '\0';

    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return ll_fail(EACCES, "cannot open the job of process %d: %s", pid, strerror(errno));
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_uid != geteuid() ||
        file.st_size < (off_t)sizeof *handle->job) {
        close(fd);
        return ll_fail(EACCES, "process %d belongs to another user or another Lull", pid);
    }
    return map(handle, fd, name);
}

int ll_job_open(struct ll_job_handle *handle, const char *address)
{
    char *rest;
    int pid = (int)strtol(address, &rest, 10);
    int number = *rest == ':' ? (int)strtol(rest + 1, &rest, 10) : -1;
    if (number < 0 || *rest != ':')
        return ll_fail(EINVAL, "%s is malformed", LL_JOB_VARIABLE);
    return open_descriptor(handle, pid, number, rest + 1);
}

int ll_job_open_held_by(struct ll_job_handle *handle, int pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? ll_fail(ESRCH, "there is no process %d", pid)
                               : ll_fail(EACCES, "process %d belongs to another user", pid);
    int status = ll_fail(ENOENT, "process %d holds no job", pid);
    for (struct dirent *entry; status == -ENOENT && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            status = open_descriptor(handle, pid, (int)strtol(entry->d_name, NULL, 10), "");
    closedir(folder);
    return status;
}

int ll_job_process_count(const struct ll_job *job)
{
    return (int)ll_clamp(job->processes, 0, LL_JOB_MAX_PROCESSES);
}

struct ll_process *ll_job_find_process(struct ll_job *job, int pid)
{
    for (int i = 0; i < ll_job_process_count(job); i++)
        if (job->process[i].pid == pid)
            return &job->process[i];
    return NULL;
}
