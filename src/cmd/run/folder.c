/* The folder that `--out` records into. */
#include "cmd/run/folder.h"

#include "base/error.h"
#include "base/store.h"
#include "engine/job/launcher.h"
#include "engine/profile_format.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds_profiles(const char *folder)
{
    DIR *list = opendir(folder);
    bool found = false;
    for (struct dirent *entry; list && !found && (entry = readdir(list));)
        found = profile_is_entry(entry->d_name);
    if (list)
        closedir(list);
    return found;
}

/* Two bytes of the lock file. Claimants pass the gate one at a time, so that one that is about to
 * be refused is never taken for a running sibling. */
enum lock { GATE, RUNNING };

static bool take_lock(int fd, enum lock lock, int command, short type)
{
    return fcntl(fd, command, &(struct flock){.l_type = type, .l_start = lock, .l_len = 1}) == 0;
}

int ll_folder_claim(const char *folder, char absolute[PATH_MAX])
{
    int status = ll_make_folders(folder, PROFILE_FOLDER_MODE);
    if (status)
        return status;
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s/.lock", folder);
    /* It stays open and locked while this process lives: that tells a sibling from an old run. */
    int fd = realpath(folder, absolute)
                 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, PROFILE_FILE_MODE)
                 : -1;
    if (fd < 0)
        return ll_fail(errno, "cannot record into %s: %s", folder, strerror(errno));
    take_lock(fd, GATE, F_OFD_SETLKW, F_WRLCK);
    bool first =
        take_lock(fd, RUNNING, F_OFD_SETLK, F_WRLCK) || (errno != EAGAIN && errno != EACCES);
    if (first ? holds_profiles(folder) : !ll_launcher_key()) {
        close(fd);
        return ll_fail(EEXIST, "%s holds %s run; name another folder, or remove this one", folder,
                       first ? "an earlier" : "a running");
    }
    take_lock(fd, RUNNING, F_OFD_SETLKW, F_RDLCK);
    take_lock(fd, GATE, F_OFD_SETLK, F_UNLCK);
    return 0;
}
