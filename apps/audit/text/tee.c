/* Gives the bytes of one pipe to several readers. */
#include "text/tee.h"

#include "support/error.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 65536, CLOSE_POLL_MS = 20 };

struct audit_tee {
    const char *path;
    int input;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_closing;
    atomic_int failure;
    size_t count;
    int pairs[][2]; /* sockets, whose shutdown wakes a writer; the second is the reader's */
};

static void send_all(int socket, const char *bytes, size_t size)
{
    for (ssize_t sent; size; bytes += sent, size -= (size_t)sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL))) < 0)
            return; /* it was dropped */
}

static void *copy(void *context)
{
    struct audit_tee *self = context;
    char bytes[READ_BYTES];
    for (ssize_t got = 1; got && !self->is_closing;) {
        if (poll(&(struct pollfd){.fd = self->input, .events = POLLIN}, 1, CLOSE_POLL_MS) <= 0)
            continue;
        if ((got = TEMP_FAILURE_RETRY(read(self->input, bytes, sizeof bytes))) < 0) {
            self->failure = errno;
            break;
        }
        for (size_t i = 0; i < self->count; i++)
            if (got)
                send_all(self->pairs[i][0], bytes, (size_t)got);
            else
                shutdown(self->pairs[i][0], SHUT_WR);
    }
    return NULL;
}

int audit_tee_open(const char *path, size_t readers, struct audit_tee **tee)
{
    struct audit_tee *self = *tee = calloc(1, sizeof *self + readers * sizeof *self->pairs);
    if (!self)
        return audit_no_memory();
    bool is_input = !strcmp(path, "-");
    self->path = is_input ? "standard input" : path;
    if ((self->input = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)) < 0)
        self->failure = errno;
    while (!self->failure && self->count < readers)
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, self->pairs[self->count]))
            self->failure = errno;
        else
            self->count++;
    int code = self->failure ? self->failure : pthread_create(&self->thread, NULL, copy, self);
    if (code)
        self->failure = code;
    self->has_thread = !code;
    return audit_tee_check(self);
}

void audit_tee_close(struct audit_tee *self)
{
    if (!self)
        return;
    self->is_closing = true;
    for (size_t i = 0; i < self->count; i++)
        audit_tee_drop(self, i);
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    for (size_t i = 0; i < 2 * self->count; i++)
        close(self->pairs[i / 2][i % 2]);
    if (self->input >= 0)
        close(self->input);
    free(self);
}

int audit_tee_output(const struct audit_tee *self, size_t reader)
{
    return self->pairs[reader][1];
}

void audit_tee_drop(struct audit_tee *self, size_t reader)
{
    shutdown(self->pairs[reader][0], SHUT_RDWR);
}

int audit_tee_check(const struct audit_tee *self)
{
    int code = self->failure;
    return code ? audit_fail(EIO, "cannot read %s: %s", self->path, strerror(code)) : 0;
}
