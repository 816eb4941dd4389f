/* Finding the records in a ledger's folder, into which anyone may have put anything. */
#include "cmd/savings/savings.h"

#include "base/error.h"
#include "base/text.h"
#include "cmd/savings/parse.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE (INT64_C(4) << 30)
enum { BUFFER_BYTES = 1 << 18, DEEPEST = 16, MOST_FAULTS_IN_A_ROW = 100 };

struct reader {
    struct savings *savings;
    uid_t keeper, self; /* the ledger's owner, and who reads it */
    char path[PATH_MAX];
    uid_t writer; /* of that file */
    int64_t line;
    int faults_in_a_row;
    char buffer[BUFFER_BYTES + 1];
};

static void fault(struct reader *reader, int64_t line, const char *why)
{
    savings_add_fault(reader->savings, reader->path, line, why);
    reader->faults_in_a_row++;
}

static void read_record(struct reader *reader, char *text, size_t length)
{
    struct ll_ledger_record record;
    bool binary = memchr(text, '\0', length);
    text[length] = '\0';
    text = ll_trim(text + ll_bom_length(text));
    if (!*text && !binary)
        return;
    const char *why = binary ? "it is not plain text" : savings_parse(text, &record);
    if (why) {
        fault(reader, reader->line, why);
        return;
    }
    /* A user could write any number there. Only those who keep the ledger copy others' records. */
    if (reader->writer && reader->writer != reader->keeper && reader->writer != reader->self)
        record.uid = reader->writer;
    reader->faults_in_a_row = 0;
    savings_add(reader->savings, &record);
}

/* A record that was cut short has the next one on its line. */
static void read_line(struct reader *reader, char *text, const char *end)
{
    reader->line++;
    for (char *next; text < end && (next = memmem(text + 1, (size_t)(end - text - 1),
                                                  LL_RECORD_MARK, strlen(LL_RECORD_MARK)));
         text = next) {
        read_record(reader, text, (size_t)(next - text));
        *next = *LL_RECORD_MARK;
    }
    read_record(reader, text, (size_t)(end - text));
}

static void read_lines(struct reader *reader, int fd, int64_t size)
{
    char *buffer = reader->buffer;
    reader->line = reader->faults_in_a_row = 0;
    for (size_t held = 0; size > 0;) {
        ssize_t got = read(fd, buffer + held, BUFFER_BYTES - held);
        if (got < 0)
            fault(reader, 0, strerror(errno));
        size = got > 0 ? size - got : 0;
        char *start = buffer, *end = buffer + held + (got > 0 ? got : 0);
        for (char *stop; (stop = memchr(start, '\n', (size_t)(end - start))); start = stop + 1) {
            read_line(reader, start, stop);
            if (reader->faults_in_a_row >= MOST_FAULTS_IN_A_ROW)
                break;
        }
        held = (size_t)(end - start);
        if (reader->faults_in_a_row >= MOST_FAULTS_IN_A_ROW) {
            fault(reader, 0, "after so many damaged lines, the rest is taken for no ledger");
            return;
        }
        if (held && (size <= 0 || held == BUFFER_BYTES)) {
            read_line(reader, start, end);
            held = 0;
        }
        memmove(buffer, start, held);
    }
}

static void read_folder(struct reader *reader, int fd, int depth);

static void read_entry(struct reader *reader, int folder, const char *name, int depth)
{
    struct stat file;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &file)) {
        fault(reader, 0, errno == ELOOP ? "it is a link" : strerror(errno));
    } else if (S_ISDIR(file.st_mode) && depth < DEEPEST) {
        read_folder(reader, fd, depth + 1);
        return;
    } else if (!S_ISREG(file.st_mode)) {
        fault(reader, 0, S_ISDIR(file.st_mode) ? "it lies too deep" : "it is no plain file");
    } else if (file.st_size > LARGEST_FILE) {
        fault(reader, 0, "it is larger than a ledger's file may be (4 GiB)");
    } else {
        reader->writer = file.st_uid;
        read_lines(reader, fd, file.st_size);
    }
    if (fd >= 0)
        close(fd);
}

/* Closes `fd`. */
static void read_folder(struct reader *reader, int fd, int depth)
{
    DIR *list = ll_or_die(fdopendir(fd));
    size_t length = strlen(reader->path);
    for (struct dirent *entry; errno = 0, (entry = readdir(list));) {
        if (entry->d_name[0] == '.')
            continue;
        snprintf(reader->path + length, sizeof reader->path - length, "/%s", entry->d_name);
        read_entry(reader, fd, entry->d_name, depth);
    }
    reader->path[length] = '\0';
    if (errno)
        fault(reader, 0, strerror(errno));
    closedir(list);
}

int savings_read(struct savings *savings, const char *folder)
{
    static struct reader reader;
    struct stat facts;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &facts))
        return ll_fail(errno, "cannot read the ledger %s: %s%s", folder, strerror(errno),
                       errno == EACCES ? "; it is for its owner and its group to read" : "");
    savings->unguarded = facts.st_mode & S_IWOTH && !(facts.st_mode & S_ISVTX);
    reader.savings = savings;
    reader.keeper = facts.st_uid;
    reader.self = geteuid();
    snprintf(reader.path, sizeof reader.path, "%s", folder);
    read_folder(&reader, fd, 0);
    return 0;
}
