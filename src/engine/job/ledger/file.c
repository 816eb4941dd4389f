/* Putting a record into a ledger's folder.
 *
 * Each user has a file for each host and month. So a million jobs make no million files; only one
 * host appends to a file, which is safe on NFS too; and nothing needs a lock, which some cluster
 * file systems lack. */
#include "engine/job/ledger/file.h"

#include "base/error.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone may have put a link or a pipe under the name. */
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
enum { FULL_FILE = 1 << 30 };

bool ll_file_may_reach(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

/* In UTC, as 100 * year + month. gmtime_r would fix the program's time zone before it sets one. */
static int month_of(int64_t seconds)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int64_t days = seconds / 86400;
    for (int months = 0;; months++) {
        int year = 1970 + months / 12, month = months % 12;
        days -= lengths[month] + (month == 1 && year % 4 == 0 && (year % 100 || year % 400 == 0));
        if (days < 0)
            return 100 * year + month + 1;
    }
}

static void name_file(struct ll_ledger_place *place, const struct ll_ledger_record *record,
                      bool alone)
{
    char id[24] = "";
    if (alone)
        snprintf(id, sizeof id, "-%016" PRIx64, record->id);
    int month = month_of(record->start);
    snprintf(place->file, sizeof place->file, "%d-%02d-%u-%s%s.ledger", month / 100, month % 100,
             (unsigned)record->uid, record->host, id);
    for (char *c = place->file; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-.", *c))
            *c = '_';
}

/* Only the folder's group may read, and the user's own group may be everyone's. */
static void share_with_group(int folder, int fd)
{
    struct stat theirs, mine;
    bool shared = fstat(folder, &theirs) == 0 && fstat(fd, &mine) == 0 &&
                  (mine.st_gid == theirs.st_gid || fchown(fd, (uid_t)-1, theirs.st_gid) == 0);
    fchmod(fd, S_IRUSR | S_IWUSR | (shared ? S_IRGRP : 0));
}

static int open_own(int folder, const char *name)
{
    int fd = openat(folder, name, OPEN_FLAGS | O_APPEND | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        share_with_group(folder, fd);
    if (fd >= 0 || errno != EEXIST)
        return fd;
    struct stat file;
    fd = openat(folder, name, OPEN_FLAGS | O_APPEND);
    if (fd < 0 || (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
                   file.st_nlink == 1 && file.st_size < FULL_FILE))
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

/* Closes the file, which is when NFS tells of a full disk. */
static int finish(int fd, ssize_t written)
{
    int error = written == LL_RECORD_BYTES ? 0 : written < 0 ? errno : ENOSPC;
    return close(fd) && !error ? -errno : -error;
}

static int add(int folder, const struct ll_ledger_record *record, const char *line,
               struct ll_ledger_place *place)
{
    struct ll_ledger_place found;
    int fd = -1;
    for (int alone = !ll_file_may_reach(2 * (size_t)FULL_FILE); fd < 0 && alone < 2; alone++) {
        name_file(&found, record, alone);
        fd = open_own(folder, found.file);
    }
    if (fd < 0)
        return -errno;
    ssize_t written = write(fd, line, LL_RECORD_BYTES);
    if (written == LL_RECORD_BYTES) {
        found.offset = lseek(fd, 0, SEEK_CUR) - LL_RECORD_BYTES;
        *place = found;
    }
    return finish(fd, written);
}

/* Returns -ENOENT if the record is no longer there. */
static int replace(int folder, const char *line, size_t start, const struct ll_ledger_place *place)
{
    char old[LL_RECORD_BYTES];
    int fd = *place->file ? openat(folder, place->file, OPEN_FLAGS) : -1;
    if (fd < 0)
        return *place->file ? -errno : -ENOENT;
    if (pread(fd, old, sizeof old, place->offset) == sizeof old && !memcmp(old, line, start))
        return finish(fd, pwrite(fd, line, LL_RECORD_BYTES, place->offset));
    close(fd);
    return -ENOENT;
}

static int put(const char *path, const struct ll_ledger_record *record,
               struct ll_ledger_place *place)
{
    if (!ll_file_may_reach((size_t)place->offset + LL_RECORD_BYTES))
        return -EFBIG;
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -errno;
    char line[LL_RECORD_BYTES + 1];
    int status = replace(folder, line, (size_t)ll_record_format(record, line), place);
    if (status == -ENOENT)
        status = add(folder, record, line, place);
    close(folder);
    return status;
}

int ll_ledger_put(const char *folder, const struct ll_ledger_record *record,
                  struct ll_ledger_place *place)
{
    int status = put(folder, record, place);
    return status ? ll_fail(-status, "cannot write to %s: %s", folder, strerror(-status)) : 0;
}
