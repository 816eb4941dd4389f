/* The pot file. */
#include "hashes/pot.h"

#include "base/files.h"
#include "text/codec.h"
#include "text/lines.h"
#include "text/quote.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int visit_line(const struct audit_table *table, char *text, size_t size,
                      audit_pot_visitor *visit, void *context)
{
    char *password = memchr(text, ':', size);
    if (!password)
        return 0;
    *password++ = 0;
    struct audit_hash parts[2];
    if (!table->format->claims(text) || table->format->parse(text, parts) != 1)
        return 0;
    uint32_t hash = audit_table_find(table, parts);
    size = audit_unquote(password, size - (size_t)(password - text));
    if (hash == AUDIT_NO_HASH || size > AUDIT_MAX_PASSWORD_BYTES)
        return 0;
    return visit(context, hash, password, size);
}

int audit_pot_read(const char *path, const struct audit_table *table, audit_pot_visitor *visit,
                   void *context)
{
    if (access(path, F_OK) && errno == ENOENT)
        return 0;
    struct audit_lines *lines = NULL;
    struct audit_line line;
    int status = audit_lines_open(path, NULL, &lines);
    while (!status && (status = audit_lines_next(lines, &line)) > 0)
        status = line.too_long ? 0 : visit_line(table, line.text, line.size, visit, context);
    audit_lines_close(lines);
    return status;
}

static off_t size_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) ? 0 : file.st_size;
}

/* Where the file system has no locks, O_APPEND still keeps lines whole. */
static void lock(const struct audit_pot *pot, int operation)
{
    (void)TEMP_FAILURE_RETRY(flock(pot->fd, operation));
}

int audit_pot_open(struct audit_pot *pot, const char *path, const struct audit_table *table)
{
    *pot = (struct audit_pot){path, table, .fd = audit_open_private(path, O_RDWR | O_APPEND)};
    if (pot->fd < 0)
        return pot->fd;
    uint8_t start[2];
    if (pread(pot->fd, start, 2, 0) == 2 && start[0] >= 0xfe && start[1] >= 0xfe) {
        audit_pot_close(pot);
        return audit_fail(EINVAL, "cannot add to %s, which is in UTF-16; save it as UTF-8", path);
    }
    return 0;
}

void audit_pot_close(struct audit_pot *pot)
{
    if (pot->fd >= 0)
        close(pot->fd);
    free(pot->waiting.bytes);
    *pot = (struct audit_pot){.fd = -1};
}

static int read_new_lines(struct audit_pot *pot, audit_pot_visitor *visit, void *context)
{
    char text[AUDIT_MAX_LINE];
    int status = 0;
    for (ssize_t got; !status && (got = pread(pot->fd, text, sizeof text, pot->seen)) > 0;) {
        char *line = text;
        for (char *end; !status && (end = memchr(line, '\n', (size_t)(text + got - line)));
             line = end + 1)
            status = visit_line(pot->table, line, (size_t)(end - line), visit, context);
        pot->seen += line > text ? line - text : got;
    }
    return status;
}

int audit_pot_follow(struct audit_pot *pot, audit_pot_visitor *visit, void *context)
{
    if (size_of(pot->fd) <= pot->seen)
        return 0;
    lock(pot, LOCK_SH);
    bool is_first = !pot->seen;
    if (is_first)
        pot->seen = size_of(pot->fd);
    int status = is_first ? audit_pot_read(pot->path, pot->table, visit, context)
                          : read_new_lines(pot, visit, context);
    lock(pot, LOCK_UN);
    return status;
}

int audit_pot_add(struct audit_pot *pot, uint32_t hash, const char *password, size_t size)
{
    char line[AUDIT_MAX_HASH_TEXT + 1 + AUDIT_QUOTED_SIZE(AUDIT_MAX_PASSWORD_BYTES)];
    audit_table_print(pot->table, hash, line);
    audit_quote_for_file(password, size, stpcpy(strchr(line, 0), ":"));
    uint32_t offset;
    int status = audit_arena_add(&pot->waiting, line, strlen(line), &offset);
    if (!status)
        pot->waiting.bytes[pot->waiting.size - 1] = '\n';
    return status;
}

static int append(struct audit_pot *pot)
{
    off_t size = size_of(pot->fd);
    char last = '\n';
    int status = 0;
    if (size && pread(pot->fd, &last, 1, size - 1) == 1 && last != '\n')
        status = audit_write_all(pot->fd, pot->path, "\n", 1);
    if (!status)
        status = audit_write_all(pot->fd, pot->path, pot->waiting.bytes, pot->waiting.size);
    /* Half a line would pass for a shorter password. */
    if (status && size_of(pot->fd) > size && ftruncate(pot->fd, size))
        return audit_fail(-status, "%s; its last line is broken", audit_error());
    if (!status && pot->seen == size)
        pot->seen = size_of(pot->fd);
    return status;
}

int audit_pot_flush(struct audit_pot *pot)
{
    if (!pot->waiting.size)
        return 0;
    lock(pot, LOCK_EX);
    int status = append(pot);
    lock(pot, LOCK_UN);
    if (!status)
        pot->waiting.size = 0;
    pot->is_unsynced = true;
    return status;
}

int audit_pot_sync(struct audit_pot *pot)
{
    int status = audit_pot_flush(pot);
    if (!status && pot->is_unsynced && fdatasync(pot->fd) && errno != EINVAL)
        return audit_fail(EIO, "cannot write %s: %s", pot->path, strerror(errno));
    pot->is_unsynced = status;
    return status;
}
