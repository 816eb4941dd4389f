/* One verdict for each account in the files. */
#include "report/verdicts.h"

#include "text/json.h"

#include <stdlib.h>

struct audit_line_verdict {
    const struct audit_table *table;
    uint32_t account;
    enum audit_verdict verdict;
};

void audit_verdicts_note(struct audit_verdicts *self, const struct audit_table *table,
                         uint32_t account, enum audit_verdict verdict)
{
    struct audit_line_verdict *line = &self->lines[table->accounts[account].line];
    if (verdict > line->verdict)
        *line = (struct audit_line_verdict){table, account, verdict};
}

static void note_all(struct audit_verdicts *self, const struct audit_table *table,
                     enum audit_verdict verdict)
{
    for (uint32_t account = 0; account < table->account_count; account++)
        audit_verdicts_note(self, table, account, verdict);
}

static json_t *describe_untested(const void *context, struct audit_entry entry)
{
    const struct audit_verdicts *self = context;
    const struct audit_format *format = entry.table->format;
    json_t *reason = format ? json_incref(self->coverages[audit_format_index(format)].reason)
                            : audit_json_text(audit_account_rest(entry.table, entry.account));
    return json_pack("{so ss? so sb}", "login", audit_describe_login(NULL, entry), "hash_format",
                     format ? format->name : NULL, "reason", reason, "locked",
                     entry.table == &self->hashes->lacking[AUDIT_LOCKED]);
}

int audit_verdicts_begin(struct audit_verdicts *self, const struct audit_hashes *hashes)
{
    self->hashes = hashes;
    self->untested = (struct audit_list){.describe = describe_untested, .context = self};
    self->lines = calloc(hashes->line_count + (size_t)1, sizeof *self->lines);
    if (!self->lines)
        return audit_no_memory();
    note_all(self, &hashes->unprotected, AUDIT_EMPTY);
    for (int lack = 0; lack < AUDIT_LACKS; lack++)
        note_all(self, &hashes->lacking[lack], AUDIT_LACKS_HASH);
    return 0;
}

void audit_verdicts_free(struct audit_verdicts *self)
{
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        audit_coverage_free(&self->coverages[i]);
    for (size_t i = 0; i < self->tested_count; i++) {
        json_decref(self->tested[i].summary);
        audit_list_free(&self->tested[i].logins);
    }
    free(self->tested);
    audit_list_free(&self->untested);
    free(self->lines);
}

static uint32_t group_of(const struct audit_coverage *coverage, const struct audit_account *account)
{
    bool lacks_half =
        account->hashes[1] != AUDIT_NO_HASH && !coverage->group_of[account->hashes[1]];
    return lacks_half ? 0 : coverage->group_of[account->hashes[0]];
}

enum audit_verdict audit_verdict_of_unknown(const struct audit_coverage *coverage,
                                            const struct audit_account *account)
{
    uint32_t group = group_of(coverage, account);
    return !group                                 ? AUDIT_UNTESTED
           : coverage->groups[group].has_complete ? AUDIT_TESTED
                                                  : AUDIT_PARTLY_TESTED;
}

static const char *login_of(const struct audit_line_verdict *line)
{
    return audit_account_login(line->table, line->account);
}

/* `places` has each group's place in `tested`, by format and number. */
static int list_tested(struct audit_verdicts *self, json_t *places,
                       const struct audit_line_verdict *line)
{
    const struct audit_format *format = line->table->format;
    const struct audit_coverage *coverage = &self->coverages[audit_format_index(format)];
    uint32_t number = group_of(coverage, &line->table->accounts[line->account]);
    char key[64];
    snprintf(key, sizeof key, "%s %u", format->name, number);
    if (!json_object_get(places, key)) {
        if (json_object_set_new(places, key, json_integer((json_int_t)self->tested_count)) ||
            audit_reserve(&self->tested, &self->tested_capacity, self->tested_count + 1,
                          sizeof *self->tested))
            return audit_no_memory();
        self->tested[self->tested_count++] =
            (struct audit_tested){json_pack("{ss so sb}", "hash_format", format->name, "searches",
                                            audit_group_searches(coverage, number), "complete",
                                            line->verdict == AUDIT_TESTED),
                                  {.describe = audit_describe_login}};
    }
    struct audit_tested *group = &self->tested[json_integer_value(json_object_get(places, key))];
    return audit_list_add(&group->logins, line->table, line->account);
}

/* The logins of passwd that shadow, or another of the files, has a line for. */
static json_t *find_unshadowed(const struct audit_verdicts *self)
{
    const struct audit_table *shadowed = &self->hashes->lacking[AUDIT_SHADOWED];
    json_t *logins = json_object();
    for (uint32_t account = 0; account < shadowed->account_count; account++)
        json_object_set_new_nocheck(logins, audit_account_login(shadowed, account), json_false());
    for (uint32_t i = 0; i < self->hashes->line_count && shadowed->account_count; i++) {
        const struct audit_line_verdict *line = &self->lines[i];
        if (line->verdict && line->table != shadowed && json_object_get(logins, login_of(line)))
            json_object_set_new_nocheck(logins, login_of(line), json_true());
    }
    return logins;
}

int audit_verdicts_finish(struct audit_verdicts *self, json_t *summary)
{
    const struct audit_table *lacking = self->hashes->lacking;
    json_t *unshadowed = find_unshadowed(self), *places = json_object();
    json_int_t counts[AUDIT_VERDICTS] = {0}, all = 0, locked = 0;
    int status = 0;
    for (uint32_t i = 0; i < self->hashes->line_count && !status; i++) {
        const struct audit_line_verdict *line = &self->lines[i];
        if (!line->verdict || (line->table == &lacking[AUDIT_SHADOWED] &&
                               json_is_true(json_object_get(unshadowed, login_of(line)))))
            continue;
        all++;
        counts[line->verdict]++;
        locked += line->table == &lacking[AUDIT_LOCKED];
        if (line->verdict <= AUDIT_UNTESTED)
            status = audit_list_add(&self->untested, line->table, line->account);
        else if (line->verdict <= AUDIT_TESTED)
            status = list_tested(self, places, line);
    }
    json_decref(unshadowed);
    json_decref(places);
    json_t *accounts =
        json_pack("{sI sI sI sI sI sI sI}", "all", all, "weak", counts[AUDIT_WEAK], "empty",
                  counts[AUDIT_EMPTY], "tested", counts[AUDIT_TESTED], "partly_tested",
                  counts[AUDIT_PARTLY_TESTED], "untested",
                  counts[AUDIT_UNTESTED] + counts[AUDIT_LACKS_HASH], "locked", locked);
    return json_object_set_new(summary, "accounts", accounts) ? audit_no_memory() : status;
}
