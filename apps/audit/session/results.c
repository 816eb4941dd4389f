/* Takes each hit to the pot file and the screen, once. */
#include "session/results.h"

#include "text/quote.h"
#include "text/say.h"

#include <stdlib.h>

static bool learn(struct audit_results *self, uint32_t hash)
{
    if (hash >= self->job->table->hash_count || self->is_known[hash])
        return false;
    self->is_known[hash] = true;
    self->left--;
    audit_goal_drop(self->job->goal, hash);
    audit_team_drop(self->job->team, self->job->index, hash);
    return true;
}

static int learn_from_pot(void *context, uint32_t hash, const char *password, size_t size)
{
    (void)password;
    (void)size;
    learn(context, hash);
    return 0;
}

int audit_results_follow(struct audit_results *self)
{
    return audit_pot_follow(&self->pot, learn_from_pot, self);
}

static int find_owners(struct audit_results *self)
{
    const struct audit_table *table = self->job->table;
    if (!(self->owners = calloc(table->hash_count, sizeof *self->owners)))
        return audit_no_memory();
    for (uint32_t owner = 2 * table->account_count; owner--;) {
        uint32_t hash = table->accounts[owner / 2].hashes[owner % 2];
        if (hash != AUDIT_NO_HASH)
            self->owners[hash] = owner;
    }
    return 0;
}

int audit_results_open(struct audit_results *self, const struct audit_job *job, const char *pot,
                       bool prints)
{
    *self = (struct audit_results){job, .left = job->table->hash_count};
    int status = audit_pot_open(&self->pot, pot, job->table);
    if (status || (prints && (status = find_owners(self))))
        return status;
    self->is_known = calloc(job->table->hash_count, sizeof *self->is_known);
    self->is_left_out = calloc(job->table->salt_count, sizeof *self->is_left_out);
    return self->is_known && self->is_left_out ? audit_results_follow(self) : audit_no_memory();
}

void audit_results_close(struct audit_results *self)
{
    if (self->job)
        audit_pot_close(&self->pot);
    free(self->is_known);
    free(self->is_left_out);
    free(self->owners);
}

static void print_hit(const struct audit_results *self, const struct audit_hit *hit)
{
    const struct audit_table *table = self->job->table;
    uint32_t account = self->owners[hit->hash] / 2, part = self->owners[hit->hash] % 2;
    char password[AUDIT_QUOTED_SIZE(AUDIT_MAX_PASSWORD_BYTES)];
    audit_quote_for_display(hit->password, hit->size, password);
    audit_say_in_passing("");
    printf("%-16s (", password);
    audit_print_escaped(stdout, audit_account_login(table, account));
    if (table->accounts[account].hashes[1] != AUDIT_NO_HASH)
        printf(":%u", part + 1);
    puts(")");
}

int audit_results_add(struct audit_results *self, const struct audit_hit *hit)
{
    if (hit->is_left_out)
        self->is_left_out[audit_table_salt_of(self->job->table, hit->hash)] = true;
    if (hit->is_left_out || !learn(self, hit->hash))
        return 0;
    self->found++;
    if (self->owners)
        print_hit(self, hit);
    return audit_pot_add(&self->pot, hit->hash, hit->password, hit->size);
}
