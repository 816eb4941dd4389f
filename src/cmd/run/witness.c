/* Starting and asking the witness: see witness.h. */
#include "cmd/run/witness.h"

#include "cmd/common/children/paths.h"
#include "cmd/common/children/spawn.h"
#include "cmd/run/witness/protocol.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How often a witness that does not answer is checked for having been stopped. */
enum { PATIENCE_MS = 100 };

/* It ignores its arguments. They are the command's, so that a `pkill -f` finds both or neither. */
static char **arguments_like(char *const command[])
{
    size_t count = 0;
    while (command[count])
        count++;
    char **arguments = calloc(count + 2, sizeof *arguments);
    if (arguments) {
        arguments[0] = WITNESS_PROGRAM;
        memcpy(arguments + 1, command, count * sizeof *arguments);
    }
    return arguments;
}

void ll_witness_start(struct ll_witness *witness, char *const command[])
{
    *witness = (struct ll_witness){.channel = -1};
    char path[PATH_MAX];
    int ends[2];
    if (ll_path_of_part(WITNESS_PROGRAM, path) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return;
    char **arguments = arguments_like(command);
    struct ll_spawn spawn = {.command = arguments,
                             .program = path,
                             .environment = (char *[]){NULL},
                             .streams = {ends[1], ends[1], ends[1]}};
    if (!arguments || ll_spawn(&spawn, &witness->pid))
        witness->pid = 0;
    free(arguments);
    close(ends[1]);
    witness->channel = ends[0];
}

void ll_witness_end(struct ll_witness *witness)
{
    if (witness->pid) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    close(witness->channel);
    *witness = (struct ll_witness){.channel = -1};
}

static bool tell(const struct ll_witness *witness, struct witness_request request)
{
    return witness->pid && send(witness->channel, &request, sizeof request, MSG_NOSIGNAL) > 0;
}

bool ll_witness_saw(struct ll_witness *witness, const siginfo_t *signal)
{
    if (!tell(witness, (struct witness_request){WITNESS_ASK, signal->si_signo, signal->si_pid}))
        return false;
    while (poll(&(struct pollfd){witness->channel, POLLIN, 0}, 1, PATIENCE_MS) <= 0) {
        /* The whole group was stopped, and this process alone was continued. */
        siginfo_t change = {0};
        if (!waitid(P_PID, (id_t)witness->pid, &change, WSTOPPED | WNOHANG) && change.si_pid)
            kill(witness->pid, SIGCONT);
    }
    bool answer = false;
    return recv(witness->channel, &answer, sizeof answer, 0) > 0 && answer;
}

void ll_witness_wake_with(const struct ll_witness *witness, pid_t child)
{
    tell(witness, (struct witness_request){.kind = WITNESS_WAKE, .pid = child});
}
