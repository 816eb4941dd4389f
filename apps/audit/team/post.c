/* Letters to the leader, and its orders to the others. The leader works on its own memory. */
#include "team/board.h"

#include <lull/wait.h>
#include <sys/param.h>

#define AT(field) offsetof(struct audit_board, field)

enum { DROPS_AT_ONCE = 1024 };

struct turn {
    struct audit_team *team;
    uint64_t number;
};

static int read_word(struct audit_team *self, uint64_t offset, uint64_t *value)
{
    return lull_remote_fetch64(self->remote, LULL_READ, AUDIT_LEADER, offset, 0, value);
}

static int is_slot_free(void *context)
{
    struct turn *turn = context;
    struct audit_team *self = turn->team;
    int status = 0;
    if (turn->number >= self->letters_read + AUDIT_LETTER_SLOTS)
        status = read_word(self, AT(letters_read), &self->letters_read);
    return status ? status : turn->number < self->letters_read + AUDIT_LETTER_SLOTS;
}

static int lost_leader(void)
{
    return audit_fail(EIO, "lost the leading process: %s", lull_error());
}

int audit_team_send(struct audit_team *self, struct audit_letter *letter)
{
    struct turn turn = {.team = self};
    struct lull_work patience = {sizeof patience,
                                 .timeout_ns = AUDIT_SILENCE_S * INT64_C(1000000000)};
    letter->member = (uint32_t)self->member;
    if (lull_remote_fetch64(self->remote, LULL_ADD, AUDIT_LEADER, AT(letters_begun), 1,
                            &turn.number) ||
        lull_wait(is_slot_free, &turn, &patience))
        return lost_leader();
    uint64_t slot = AT(slots) + turn.number % AUDIT_LETTER_SLOTS * sizeof(struct audit_slot), old;
    uint8_t sealed[AUDIT_SEALED(struct audit_letter)] = {0};
    audit_seal(&self->seal, (struct audit_nonce){AUDIT_SEALS_LETTER, turn.number}, letter,
               sizeof *letter, sealed);
    if (lull_remote_put(self->remote, AUDIT_LEADER, slot + offsetof(struct audit_slot, letter),
                        sealed, sizeof sealed) ||
        lull_remote_fetch64(self->remote, LULL_SWAP, AUDIT_LEADER, slot, turn.number + 1, &old))
        return lost_leader();
    return 0;
}

int audit_team_receive(struct audit_team *self, struct audit_letter *letter)
{
    struct audit_slot *slot = &self->board->slots[self->letters_read % AUDIT_LETTER_SLOTS];
    if (self->size == 1 || slot->number != self->letters_read + 1)
        return 0;
    struct audit_nonce nonce = {AUDIT_SEALS_LETTER, self->letters_read};
    if (!audit_unseal(&self->seal, nonce, slot->letter, sizeof *letter, letter))
        return audit_fail(EPROTO, "a letter from another rank was changed on its way");
    self->board->letters_read = ++self->letters_read;
    return 1;
}

void audit_team_drop(struct audit_team *self, uint32_t job, uint32_t hash)
{
    if (self->size == 1)
        return;
    struct audit_drop drop = {job, hash};
    struct audit_nonce nonce = {AUDIT_SEALS_DROP, self->board->drop_count};
    audit_seal(&self->seal, nonce, &drop, sizeof drop,
               self->board->drops[nonce.number % AUDIT_DROP_SLOTS]);
    self->board->drop_count++;
}

void audit_team_stop(struct audit_team *self, uint32_t job)
{
    self->board->stop |= UINT64_C(1) << job;
}

int audit_team_obey(struct audit_team *self, struct audit_goal *const *goals, atomic_bool *stops,
                    size_t count)
{
    uint64_t must_stop, end;
    if (read_word(self, AT(stop), &must_stop) || read_word(self, AT(drop_count), &end))
        return lost_leader();
    for (size_t job = 0; job < count; job++)
        if (must_stop >> job & 1)
            stops[job] = true;
    while (self->drops_seen < end) {
        uint8_t sealed[DROPS_AT_ONCE][AUDIT_SEALED(struct audit_drop)];
        uint64_t at = self->drops_seen % AUDIT_DROP_SLOTS;
        uint64_t size = MIN(MIN(end - self->drops_seen, AUDIT_DROP_SLOTS - at), DROPS_AT_ONCE);
        if (lull_remote_get(self->remote, AUDIT_LEADER, AT(drops) + at * sizeof *sealed, sealed,
                            size * sizeof *sealed))
            return lost_leader();
        for (uint64_t i = 0; i < size; i++) {
            struct audit_drop drop;
            struct audit_nonce nonce = {AUDIT_SEALS_DROP, self->drops_seen++};
            if (audit_unseal(&self->seal, nonce, sealed[i], sizeof drop, &drop) && drop.job < count)
                audit_goal_drop(goals[drop.job], drop.hash);
        }
    }
    return 0;
}
