/* Forms the team, and shares the positions out. */
#include "team/board.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int cannot_start(void)
{
    return audit_fail(EIO, "the ranks could not start together: %s", lull_error());
}

static int give_key(struct audit_team *self, int rank)
{
    uint8_t public_key[AUDIT_KEY_BYTES], key[AUDIT_SEALED_KEY_BYTES];
    if (lull_remote_get(self->remote, rank, offsetof(struct audit_board, public_key), public_key,
                        sizeof public_key))
        return cannot_start();
    int status = audit_seal_share_key(&self->seal, public_key, key);
    if (!status &&
        lull_remote_put(self->remote, rank, offsetof(struct audit_board, key), key, sizeof key))
        return cannot_start();
    return status;
}

static int agree_on_key(struct audit_team *self)
{
    int status = audit_seal_create(&self->seal);
    if (status)
        return status;
    memcpy(self->board->public_key, self->seal.public_key, AUDIT_KEY_BYTES);
    if (lull_remote_barrier(self->remote))
        return cannot_start();
    for (int rank = 1; self->member == AUDIT_LEADER && rank < self->size; rank++)
        if ((status = give_key(self, rank)))
            return status;
    if (lull_remote_barrier(self->remote))
        return cannot_start();
    return self->member == AUDIT_LEADER ? 0 : audit_seal_take_key(&self->seal, self->board->key);
}

int audit_team_open(struct audit_team **team)
{
    struct audit_team *self = *team = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    struct lull_remote_options options = {.size = sizeof options,
                                          .region_bytes = sizeof *self->board,
                                          .flags = LULL_REMOTE_SERVE,
                                          .timeout_ns = AUDIT_SILENCE_S * INT64_C(1000000000)};
    if (lull_remote_open(&options, &self->remote))
        return audit_fail(EIO, "cannot join the job's other ranks: %s", lull_error());
    self->board = lull_remote_region(self->remote);
    self->member = lull_remote_rank(self->remote);
    self->size = lull_remote_ranks(self->remote);
    struct lull_remote_info info = {.size = sizeof info};
    bool shares_memory = !lull_remote_info(self->remote, &info) && info.api == LULL_OVER_LOCAL;
    return self->size == 1 || shares_memory ? 0 : agree_on_key(self);
}

/* Closing is collective, so a child or a rank out of step keeps it until the process ends. */
static struct lull_remote *volatile left_open __attribute__((used));

void audit_team_close(struct audit_team *self, bool in_step)
{
    if (!self)
        return;
    bool is_child = self->children && self->member != AUDIT_LEADER;
    for (int member = 1; self->children && !is_child && member < self->size; member++)
        if (self->children[member]) {
            if (!in_step)
                kill(self->children[member], SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(self->children[member], NULL, 0));
        }
    for (size_t job = 0; job < AUDIT_FORMAT_COUNT; job++)
        lull_claimer_destroy(self->claims[job].claimer);
    if (self->remote && !is_child && (in_step || lull_remote_ranks(self->remote) == 1))
        lull_remote_close(self->remote);
    else
        left_open = self->remote;
    free(self->children);
    free(self);
}

int audit_team_size(const struct audit_team *self)
{
    return self->size;
}

int audit_team_member(const struct audit_team *self)
{
    return self->member;
}

void audit_team_seat(const struct audit_team *self, int *seat, int *seats)
{
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
    };
    *seat = self->member;
    *seats = self->size;
    for (size_t i = 0; !self->children && self->size > 1 && i < AUDIT_COUNT(variables); i++) {
        const char *rank = getenv(variables[i][0]), *ranks = getenv(variables[i][1]);
        long local = rank ? strtol(rank, NULL, 10) : -1,
             count = ranks ? strtol(ranks, NULL, 10) : 0;
        if (local >= 0 && local < count && count <= self->size) {
            *seat = (int)local;
            *seats = (int)count;
            return;
        }
    }
}

int audit_team_agree(struct audit_team *self, struct audit_terms *terms)
{
    const struct audit_nonce nonce = {AUDIT_SEALS_TERMS, 0};
    uint64_t checksum = terms->checksum;
    uint8_t sealed[sizeof self->board->terms];
    if (self->member == AUDIT_LEADER)
        audit_seal(&self->seal, nonce, terms, sizeof *terms, self->board->terms);
    if (lull_remote_barrier(self->remote) ||
        lull_remote_get(self->remote, AUDIT_LEADER, offsetof(struct audit_board, terms), sealed,
                        sizeof sealed))
        return cannot_start();
    if (!audit_unseal(&self->seal, nonce, sealed, sizeof *terms, terms) ||
        terms->checksum != checksum)
        return audit_fail(ESTALE,
                          "rank %d has other hashes, words, options or another lull-audit "
                          "than rank 0",
                          self->member);
    for (size_t job = 0; job < AUDIT_FORMAT_COUNT; job++)
        self->claims[job].start = terms->jobs[job].start.position;
    return 0;
}

int audit_team_fork(struct audit_team *self, int size)
{
    if (!(self->children = calloc((size_t)size, sizeof *self->children)))
        return audit_no_memory();
    pid_t parent = getpid();
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    self->size = size;
    for (int member = 1; member < size; member++) {
        pid_t child = fork();
        if (child < 0)
            return audit_fail(EAGAIN, "cannot fork: %s", strerror(errno));
        self->children[member] = child;
        if (child)
            continue;
        self->member = member;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
        break;
    }
    return 0;
}

bool audit_team_has_exited(struct audit_team *self, int member)
{
    if (!self->children)
        return false;
    if (self->children[member] && waitpid(self->children[member], NULL, WNOHANG) > 0)
        self->children[member] = 0;
    return !self->children[member];
}

/* Pieces must be whole launches, and a word list's end is not known, so workers size their own. */
int audit_team_claim(struct audit_team *self, uint32_t job, uint64_t *first, uint64_t *count)
{
    struct audit_claims *claims = &self->claims[job];
    int status = 0;
    if (*count != claims->size) {
        struct lull_claim_options options = {.size = sizeof options,
                                             .first = claims->start,
                                             .count = INT64_MAX,
                                             .offset = offsetof(struct audit_board, claims) +
                                                       job * sizeof *self->board->claims,
                                             .home = AUDIT_LEADER,
                                             .min_piece = *count,
                                             .max_piece = *count};
        lull_claimer_destroy(claims->claimer);
        status = lull_claimer_create(self->remote, &options, &claims->claimer);
        claims->size = status ? 0 : *count;
    }
    struct lull_piece piece;
    if (status || (status = lull_claim(claims->claimer, &piece)) <= 0)
        return audit_from_lull(status);
    *first = piece.first;
    *count = piece.count;
    return 1;
}
