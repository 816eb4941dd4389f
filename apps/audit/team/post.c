/* Letters to the leader, and its orders to the others. The leader works on its own memory. */
#include "team/board.h"

#include <lull/wait.h>
#include <sys/param.h>

#define AT(field) offsetof(struct audit_board, field)

enum { DROPS_AT_ONCE = 4096 };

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
    if (lull_remote_put(self->remote, AUDIT_LEADER, slot + offsetof(struct audit_slot, letter),
                        letter, sizeof *letter) ||
        lull_remote_fetch64(self->remote, LULL_SWAP, AUDIT_LEADER, slot, turn.number + 1, &old))
        return lost_leader();
    return 0;
}

bool audit_team_receive(struct audit_team *self, struct audit_letter *letter)
{
    struct audit_slot *slot = &self->board->slots[self->letters_read % AUDIT_LETTER_SLOTS];
    if (self->size == 1 || slot->number != self->letters_read + 1)
        return false;
    *letter = slot->letter;
    self->board->letters_read = ++self->letters_read;
    return true;
}

void audit_team_drop(struct audit_team *self, uint32_t hash)
{
    if (self->size == 1)
        return;
    self->board->drops[self->board->drop_count % AUDIT_DROP_SLOTS] = hash;
    self->board->drop_count++;
}

void audit_team_stop(struct audit_team *self)
{
    self->board->stop = true;
}

int audit_team_obey(struct audit_team *self, struct audit_goal *goal, atomic_bool *stop)
{
    uint64_t must_stop, count;
    if (read_word(self, AT(stop), &must_stop) || read_word(self, AT(drop_count), &count))
        return lost_leader();
    if (must_stop)
        *stop = true;
    while (self->drops_seen < count) {
        uint32_t hashes[DROPS_AT_ONCE];
        uint64_t at = self->drops_seen % AUDIT_DROP_SLOTS;
        uint64_t size = MIN(MIN(count - self->drops_seen, AUDIT_DROP_SLOTS - at), DROPS_AT_ONCE);
        if (lull_remote_get(self->remote, AUDIT_LEADER, AT(drops) + at * sizeof *hashes, hashes,
                            size * sizeof *hashes))
            return lost_leader();
        for (uint64_t i = 0; i < size; i++)
            audit_goal_drop(goal, hashes[i]);
        self->drops_seen += size;
    }
    return 0;
}
