/* One verdict for each account in the files. */
#include "report/verdicts.h"

#include "text/json.h"

#include <stdlib.h>

struct line {
    const struct audit_table *table;
    uint32_t account;
    enum audit_verdict verdict;
};

struct audit_verdicts {
    const struct audit_hashes *hashes;
    struct line lines[];
};

void audit_verdicts_note(struct audit_verdicts *self, const struct audit_table *table,
                         uint32_t account, enum audit_verdict verdict)
{
    struct line *line = &self->lines[table->accounts[account].line];
    if (verdict > line->verdict)
        *line = (struct line){table, account, verdict};
}

static void note_all(struct audit_verdicts *self, const struct audit_table *table,
                     enum audit_verdict verdict)
{
    for (uint32_t account = 0; account < table->account_count; account++)
        audit_verdicts_note(self, table, account, verdict);
}

int audit_verdicts_create(const struct audit_hashes *hashes, struct audit_verdicts **verdicts)
{
    struct audit_verdicts *self = *verdicts =
        calloc(1, sizeof *self + hashes->line_count * sizeof *self->lines);
    if (!self)
        return audit_no_memory();
    self->hashes = hashes;
    note_all(self, &hashes->unprotected, AUDIT_EMPTY);
    for (int lack = 0; lack < AUDIT_LACKS; lack++)
        note_all(self, &hashes->lacking[lack], AUDIT_LACKS_HASH);
    return 0;
}

void audit_verdicts_destroy(struct audit_verdicts *verdicts)
{
    free(verdicts);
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

struct lists {
    const struct audit_coverage *coverages;
    json_t *tested, *untested;
    json_t *groups; /* those in `tested`, by format and number */
};

static const char *login_of(const struct line *line)
{
    return audit_account_login(line->table, line->account);
}

static void list_tested(struct lists *lists, const struct line *line)
{
    const struct audit_format *format = line->table->format;
    const struct audit_coverage *coverage = &lists->coverages[audit_format_index(format)];
    uint32_t number = group_of(coverage, &line->table->accounts[line->account]);
    char key[64];
    snprintf(key, sizeof key, "%s %u", format->name, number);
    json_t *group = json_object_get(lists->groups, key);
    if (!group) {
        group = json_pack("{ss so sb s[]}", "hash_format", format->name, "searches",
                          audit_group_searches(coverage, number), "complete",
                          line->verdict == AUDIT_TESTED, "logins");
        json_object_set(lists->groups, key, group);
        json_array_append_new(lists->tested, group);
    }
    json_array_append_new(json_object_get(group, "logins"), audit_json_text(login_of(line)));
}

static void list_untested(struct lists *lists, const struct line *line, bool is_locked)
{
    const struct audit_format *format = line->table->format;
    json_t *reason = format ? json_incref(lists->coverages[audit_format_index(format)].reason)
                            : audit_json_text(audit_account_rest(line->table, line->account));
    json_array_append_new(lists->untested,
                          json_pack("{so ss? so sb}", "login", audit_json_text(login_of(line)),
                                    "hash_format", format ? format->name : NULL, "reason", reason,
                                    "locked", is_locked));
}

/* The logins of passwd that shadow, or another of the files, has a line for. */
static json_t *find_unshadowed(const struct audit_verdicts *self)
{
    const struct audit_table *shadowed = &self->hashes->lacking[AUDIT_SHADOWED];
    json_t *logins = json_object();
    for (uint32_t account = 0; account < shadowed->account_count; account++)
        json_object_set_new_nocheck(logins, audit_account_login(shadowed, account), json_false());
    for (uint32_t i = 0; i < self->hashes->line_count && shadowed->account_count; i++) {
        const struct line *line = &self->lines[i];
        if (line->verdict && line->table != shadowed && json_object_get(logins, login_of(line)))
            json_object_set_new_nocheck(logins, login_of(line), json_true());
    }
    return logins;
}

int audit_verdicts_report(const struct audit_verdicts *self, const struct audit_coverage *coverages,
                          json_t *report)
{
    const struct audit_table *lacking = self->hashes->lacking;
    struct lists lists = {coverages, json_array(), json_array(), json_object()};
    json_t *unshadowed = find_unshadowed(self);
    json_int_t counts[AUDIT_VERDICTS] = {0}, all = 0, locked = 0;
    for (const struct line *line = self->lines; line < self->lines + self->hashes->line_count;
         line++) {
        if (!line->verdict || (line->table == &lacking[AUDIT_SHADOWED] &&
                               json_is_true(json_object_get(unshadowed, login_of(line)))))
            continue;
        bool is_locked = line->table == &lacking[AUDIT_LOCKED];
        all++;
        counts[line->verdict]++;
        locked += is_locked;
        if (line->verdict <= AUDIT_UNTESTED)
            list_untested(&lists, line, is_locked);
        else if (line->verdict <= AUDIT_TESTED)
            list_tested(&lists, line);
    }
    json_decref(unshadowed);
    json_decref(lists.groups);
    json_t *part = json_pack("{s{sI sI sI sI sI sI sI} so so}", "accounts", "all", all, "weak",
                             counts[AUDIT_WEAK], "empty", counts[AUDIT_EMPTY], "tested",
                             counts[AUDIT_TESTED], "partly_tested", counts[AUDIT_PARTLY_TESTED],
                             "untested", counts[AUDIT_UNTESTED] + counts[AUDIT_LACKS_HASH],
                             "locked", locked, "untested", lists.untested, "tested", lists.tested);
    return json_object_update_new(report, part) ? audit_no_memory() : 0;
}
