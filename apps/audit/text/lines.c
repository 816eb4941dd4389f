/* Reads a text file line by line, in fixed memory. */
#include "text/lines.h"

#include "support/array.h"

#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UTF8_MARK "\xef\xbb\xbf"

enum { READ_BYTES = 65536, CANCEL_POLL_MS = 100, ENDLESS_MIB = 256 };

struct audit_lines {
    struct audit_source source;
    const char *path; /* for messages */
    int fd;
    bool begun, ended, is_utf8, converts;
    iconv_t converter;
    uint64_t number, file_bytes, read_bytes;
    off_t start;
    size_t raw_size, at, size;
    char raw[READ_BYTES];
    char text[AUDIT_MAX_LINE + 4 * READ_BYTES];
};

int audit_lines_open(struct audit_source source, struct audit_lines **lines)
{
    const char *path = source.path;
    bool is_input = !strcmp(path, "-");
    int fd = source.fd || is_input ? dup(source.fd) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return audit_fail(EIO, "cannot read %s: %s", path, strerror(errno));
    struct audit_lines *self = *lines = calloc(1, sizeof *self);
    if (!self) {
        close(fd);
        return audit_no_memory();
    }
    self->path = is_input ? "standard input" : path;
    self->source = source;
    self->fd = fd;
    struct stat file;
    if (!fstat(fd, &file) && S_ISREG(file.st_mode)) {
        self->file_bytes = (uint64_t)file.st_size;
        self->start = lseek(fd, 0, SEEK_CUR);
    }
    return 0;
}

void audit_lines_close(struct audit_lines *lines)
{
    if (!lines)
        return;
    if (lines->converts)
        iconv_close(lines->converter);
    close(lines->fd);
    free(lines);
}

static int read_raw(struct audit_lines *self)
{
    struct pollfd input = {.fd = self->fd, .events = POLLIN};
    while (self->source.cancel && poll(&input, 1, CANCEL_POLL_MS) <= 0)
        if (*self->source.cancel)
            return audit_fail(ECANCELED, "stopped while reading %s", self->path);
    /* Several readers of a file on standard input must not share one offset. */
    char *end = self->raw + self->raw_size;
    size_t room = sizeof self->raw - self->raw_size;
    off_t offset = self->start + (off_t)self->read_bytes;
    ssize_t got = TEMP_FAILURE_RETRY(self->file_bytes ? pread(self->fd, end, room, offset)
                                                      : read(self->fd, end, room));
    if (got < 0)
        return audit_fail(EIO, "cannot read %s: %s", self->path, strerror(errno));
    self->ended = !got;
    self->raw_size += (size_t)got;
    self->read_bytes += (uint64_t)got;
    return 0;
}

static bool starts_with(const struct audit_lines *self, const char *mark, size_t size)
{
    return self->raw_size >= size && !memcmp(self->raw, mark, size);
}

static bool is_compressed(const struct audit_lines *self)
{
    static const char *const marks[] = {"\x1f\x8b",   "PK\3\4",           "\3757zXZ",
                                        "7z\xbc\xaf", "\x28\xb5\x2f\xfd", "BZh91AY&SY"};
    for (size_t i = 0; i < AUDIT_COUNT(marks); i++)
        if (starts_with(self, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static const char *stated_encoding(const struct audit_lines *self)
{
    if (starts_with(self, "\xff\xfe\0", 4) || starts_with(self, "\0\0\xfe\xff", 4))
        return "UTF-32";
    if (starts_with(self, "\xff\xfe", 2) || starts_with(self, "\xfe\xff", 2))
        return "UTF-16";
    return starts_with(self, UTF8_MARK, 3) ? NULL : self->source.encoding;
}

/* A stray NUL spoils one line. With NULs all through it, no line of the file is what was meant. */
static int check_is_text(const struct audit_lines *self)
{
    size_t lines = 0, gaps = 0;
    for (size_t i = 0; i < self->raw_size; i++) {
        lines += self->raw[i] == '\n';
        gaps += !self->raw[i] && (!i || self->raw[i - 1]);
    }
    if (gaps < 2 || 2 * gaps <= lines)
        return 0;
    const char *option = self->source.option;
    return audit_fail(EINVAL,
                      "%s is full of NUL bytes, as UTF-16 with no byte-order mark is; %s%s%s",
                      self->path, option ? "read it with " : "save it as UTF-8",
                      option ? option : "", option ? "=UTF-16LE or UTF-16BE" : "");
}

static int read_start(struct audit_lines *self)
{
    self->begun = true;
    while (self->raw_size < 4 && !self->ended) {
        int status = read_raw(self);
        if (status)
            return status;
    }
    if (is_compressed(self))
        return audit_fail(EINVAL, "%s is compressed; unpack it first", self->path);
    const char *encoding = self->source.encoding = stated_encoding(self);
    self->is_utf8 = encoding || starts_with(self, UTF8_MARK, 3);
    if (!encoding)
        return check_is_text(self);
    self->converter = iconv_open("UTF-8", encoding);
    if (self->converter == (iconv_t)-1)
        return audit_fail(EINVAL, "cannot read %s: unknown encoding '%s'; `iconv -l` lists them",
                          self->path, encoding);
    self->converts = true;
    return 0;
}

static int convert(struct audit_lines *self)
{
    char *from = self->raw, *to = self->text + self->size;
    size_t room = sizeof self->text - self->size - 1;
    size_t result = iconv(self->converter, &from, &self->raw_size, &to, &room);
    if (result == (size_t)-1 && (errno != EINVAL || self->ended))
        return audit_fail(EILSEQ, "%s: broken %s after line %" PRIu64, self->path,
                          self->source.encoding, self->number);
    memmove(self->raw, from, self->raw_size);
    self->size = (size_t)(to - self->text);
    return 0;
}

/* Makes an LF of each CR that has none after it. One in the last place waits for the next read. */
static void unify_line_ends(struct audit_lines *self)
{
    char *last = self->text + self->size - (self->size > 0);
    for (char *at = self->text; (at = memchr(at, '\r', (size_t)(last - at))); at++)
        if (at[1] != '\n')
            *at = '\n';
}

static int refill(struct audit_lines *self)
{
    self->size -= self->at;
    memmove(self->text, self->text + self->at, self->size);
    self->at = 0;
    int status = self->begun ? read_raw(self) : read_start(self);
    if (status)
        return status;
    if (self->converts)
        return convert(self);
    memcpy(self->text + self->size, self->raw, self->raw_size);
    self->size += self->raw_size;
    self->raw_size = 0;
    return 0;
}

int audit_lines_next(struct audit_lines *self, struct audit_line *line)
{
    uint64_t dropped = 0;
    char *end;
    while (!(end = memchr(self->text + self->at, '\n', self->size - self->at))) {
        if (self->ended && self->at == self->size && !dropped)
            return 0;
        if (self->ended) {
            self->text[self->size++] = '\n';
            continue;
        }
        if (self->size - self->at > AUDIT_MAX_LINE) {
            dropped += self->size - self->at - 1;
            self->at = self->size - 1; /* which may be a CR */
        }
        /* A file comes to its end; a pipe or a device need not. */
        if (!self->file_bytes && dropped >> 20 >= ENDLESS_MIB)
            return audit_fail(EFBIG, "%s has no line end in %d MiB", self->path, ENDLESS_MIB);
        int status = refill(self);
        if (status)
            return status;
        unify_line_ends(self);
    }
    char *text = self->text + self->at;
    self->at = (size_t)(end + 1 - self->text);
    if (end > text && end[-1] == '\r')
        end--;
    *end = 0;
    if (!strncmp(text, UTF8_MARK, 3)) /* joined files have marks on later lines too */
        text += 3;
    size_t size = (size_t)(end - text);
    *line = (struct audit_line){text, size, ++self->number, dropped || size > AUDIT_MAX_LINE,
                                self->is_utf8};
    return 1;
}

double audit_lines_progress(const struct audit_lines *self)
{
    if (!self->file_bytes)
        return 0;
    uint64_t unread = self->converts ? 0 : self->size - self->at;
    return (double)(self->read_bytes - unread) / (double)self->file_bytes;
}
