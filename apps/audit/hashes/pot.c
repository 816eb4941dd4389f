/* The pot file. */
#include "hashes/pot.h"

#include "candidates/codec.h"
#include "support/files.h"
#include "text/lines.h"
#include "text/quote.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

static off_t size_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) ? 0 : file.st_size;
}

static bool lacks_line_end(int fd, off_t size)
{
    char last;
    return size && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
}

/* SIGKILL or a loss of power cuts a write between two pages, and half a line would pass for a
 * shorter password. A line that ends anywhere else was saved so by an editor. */
static bool is_torn(int fd)
{
    off_t size = size_of(fd);
    return size % SMALLEST_PAGE == 0 && lacks_line_end(fd, size);
}

static bool is_torn_at(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool torn = is_torn(fd);
    close(fd);
    return torn;
}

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
    int status = audit_lines_open((struct audit_source){.path = path}, &lines);
    while (!status && (status = audit_lines_next(lines, &line)) > 0) {
        bool is_whole = !line.too_long && !(audit_lines_progress(lines) >= 1 && is_torn_at(path));
        status = is_whole ? visit_line(table, line.text, line.size, visit, context) : 0;
    }
    audit_lines_close(lines);
    return status;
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
    if (pread(pot->fd, start, 2, 0) == 2 &&
        ((start[0] >= 0xfe && start[1] >= 0xfe) || !start[0] != !start[1])) {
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

/* Makes a comment of a torn last line. */
static int mend(const struct audit_pot *pot)
{
    char text[1 + SMALLEST_PAGE];
    off_t start = size_of(pot->fd) - SMALLEST_PAGE;
    if (!is_torn(pot->fd) || pread(pot->fd, text + 1, SMALLEST_PAGE, start) != SMALLEST_PAGE)
        return 0;
    text[0] = '\n';
    char *line = memrchr(text, '\n', sizeof text);
    if (ftruncate(pot->fd, start + (line - text)))
        return audit_fail(EIO, "cannot mend %s: %s", pot->path, strerror(errno));
    *line = '#';
    return audit_write_all(pot->fd, pot->path, line, (size_t)(text + sizeof text - line));
}

static int append(struct audit_pot *pot)
{
    int status = mend(pot);
    off_t size = size_of(pot->fd);
    if (!status && lacks_line_end(pot->fd, size))
        status = audit_write_all(pot->fd, pot->path, "\n", 1);
    if (!status)
        status = audit_write_all(pot->fd, pot->path, pot->waiting.bytes, pot->waiting.size);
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
