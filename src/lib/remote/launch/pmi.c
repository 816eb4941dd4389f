/* Meeting through PMI 1, the line protocol of MPICH's mpiexec and of Slurm. */
#include "lib/remote/launch/meeting.h"

#include "base/error.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE = 2048, VALUE = 2 * LL_MOST_GATHERED + 1 };

static struct {
    pid_t pid; /* of the process that joined */
    int fd, rank, ranks;
    ino_t socket;
    unsigned round;
    bool failed; /* the process is exiting with an error */
    char space[VALUE], reply[LINE];
} pmi;

/* Byte by byte, as the program's own MPI may share the socket. */
static int read_reply(void)
{
    for (size_t length = 0; length < sizeof pmi.reply;) {
        ssize_t got = read(pmi.fd, &pmi.reply[length], 1);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? ll_negative(errno) : -ECONNRESET;
        if (pmi.reply[length++] == '\n') {
            pmi.reply[length - 1] = '\0';
            const char *code = strstr(pmi.reply, " rc=");
            return code && code[4] != '0' ? -EPROTO : 0;
        }
    }
    return -EPROTO;
}

__attribute__((format(printf, 1, 2))) static int ask(const char *format, ...)
{
    char line[LINE];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (TEMP_FAILURE_RETRY(send(pmi.fd, line, length, MSG_NOSIGNAL)) != length)
        return ll_negative(errno);
    return read_reply();
}

static int read_field(const char *name, char value[VALUE])
{
    const char *field = strstr(pmi.reply, name);
    if (!field)
        return -EPROTO;
    field += strlen(name);
    snprintf(value, VALUE, "%.*s", (int)strcspn(field, " "), field);
    return 0;
}

static int get(int rank, unsigned char *to, size_t bytes)
{
    char hex[VALUE];
    int status = ask("cmd=get kvsname=%s key=lull-%u-%d\n", pmi.space, pmi.round, rank);
    if (status || (status = read_field(" value=", hex)))
        return status;
    if (strlen(hex) != 2 * bytes)
        return -EPROTO;
    for (size_t i = 0; i < bytes; i++)
        to[i] = (unsigned char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return 0;
}

static int gather(void *context, const void *mine, void *all, size_t bytes)
{
    (void)context;
    char hex[VALUE];
    for (size_t i = 0; i < bytes; i++)
        snprintf(&hex[2 * i], 3, "%02x", ((const unsigned char *)mine)[i]);
    int status =
        ask("cmd=put kvsname=%s key=lull-%u-%d value=%s\n", pmi.space, ++pmi.round, pmi.rank, hex);
    if (!status)
        status = ask("cmd=barrier_in\n");
    for (int rank = 0; !status && rank < pmi.ranks; rank++)
        status = get(rank, (unsigned char *)all + rank * bytes, bytes);
    return status;
}

static ino_t socket_at(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

static void note_exit(int exit_status, void *unused)
{
    (void)unused;
    pmi.failed = exit_status != 0;
}

/* The launcher takes an exit without this for a crash. MPI or OpenSHMEM may share the socket, and
 * say it in an exit handler, so this comes after those. A failed rank of an MPI job should count as
 * crashed, or the others would wait for it inside MPI. */
__attribute__((destructor)) static void leave(void)
{
    if (pmi.failed && dlsym(RTLD_DEFAULT, "PMPI_Init"))
        return;
    if (getpid() == pmi.pid && socket_at(pmi.fd) == pmi.socket)
        ask("cmd=finalize\n");
}

static bool read_variable(const char *name, int *value)
{
    const char *text = getenv(name);
    int64_t number;
    if (!text || !ll_parse_integer(text, 0, INT_MAX, &number))
        return false;
    *value = (int)number;
    return true;
}

static int greet(void)
{
    if (!read_variable("PMI_FD", &pmi.fd) || !read_variable("PMI_RANK", &pmi.rank) ||
        !read_variable("PMI_SIZE", &pmi.ranks))
        return ll_fail(ENOTSUP, "the launcher must give numbers in PMI_FD, PMI_RANK and PMI_SIZE; "
                                "mpiexec -pmi-port does not");
    if (!(pmi.socket = socket_at(pmi.fd)))
        return ll_fail(EBADF, "PMI_FD is %d, but that is no open socket", pmi.fd);
    int status = ask("cmd=init pmi_version=1 pmi_subversion=1\n");
    if (status || (status = ask("cmd=get_my_kvsname\n")) ||
        (status = read_field(" kvsname=", pmi.space)))
        return ll_fail(-status, "cannot talk to the launcher: %s", strerror(-status));
    pmi.pid = getpid();
    on_exit(note_exit, NULL);
    return 0;
}

int ll_pmi_join(struct ll_meeting *meeting)
{
    int status = pmi.pid ? 0 : greet();
    *meeting = (struct ll_meeting){.rank = pmi.rank, .ranks = pmi.ranks, .gather = gather};
    return status;
}
