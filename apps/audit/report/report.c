/* Finds what the audit report says. */
#include "report/report.h"

#include "report/shared.h"
#include "text/json.h"

#include <stdlib.h>

struct findings {
    struct audit_report *report;
    json_t *shared, *formats, *searches;  /* in the summary */
    json_t *empty_logins, *shared_logins; /* used as sets */
};

static json_t *describe_weak(const void *context, struct audit_entry entry)
{
    const struct audit_report *report = context;
    struct audit_password password;
    audit_password_of(&report->passwords[audit_format_index(entry.table->format)], entry.account,
                      &password);
    json_t *weak = audit_describe_account(NULL, entry);
    json_object_set_new(weak, "partly", json_boolean(password.known_parts < password.parts));
    if (report->with_passwords)
        json_object_set_new(weak, "password", audit_json_bytes(password.text, password.size));
    return weak;
}

static int add_empty(struct findings *self, const struct audit_table *table, uint32_t account)
{
    json_t *login = audit_describe_login(NULL, (struct audit_entry){table, account});
    bool is_new = audit_is_new_in(self->empty_logins, login);
    json_decref(login);
    return is_new ? audit_list_add(&self->report->empty, table, account) : 0;
}

static bool is_empty(const struct audit_table *table, uint32_t account,
                     const struct audit_password *password)
{
    if (password->known_parts || password->parts > 1)
        return !password->size;
    struct audit_hash hash;
    audit_table_hash(table, table->accounts[account].hashes[0], &hash);
    return audit_hash_is_empty(table->format, &hash);
}

static int judge_accounts(struct findings *self, const struct audit_passwords *passwords,
                          const struct audit_coverage *coverage)
{
    struct audit_report *report = self->report;
    const struct audit_table *table = passwords->table;
    uint32_t *may_share = calloc(table->account_count, sizeof *may_share);
    if (!may_share)
        return audit_no_memory();
    size_t count = 0;
    json_int_t found = 0;
    int status = 0;
    for (uint32_t account = 0; account < table->account_count && !status; account++) {
        struct audit_password password;
        audit_password_of(passwords, account, &password);
        if (is_empty(table, account, &password)) {
            status = add_empty(self, table, account);
            audit_verdicts_note(&report->verdicts, table, account, AUDIT_EMPTY);
            found++;
            continue;
        }
        found += password.known_parts == password.parts;
        if (password.known_parts)
            status = audit_list_add(&report->weak, table, account);
        audit_verdicts_note(&report->verdicts, table, account,
                            password.known_parts
                                ? AUDIT_WEAK
                                : audit_verdict_of_unknown(coverage, &table->accounts[account]));
        if (!status && table->format == &audit_lm)
            status = audit_list_add(&report->lm_stored, table, account);
        may_share[count++] = account;
    }
    audit_find_shared(passwords, may_share, count, self->shared, self->shared_logins);
    free(may_share);
    json_array_append_new(self->formats,
                          json_pack("{ss sI sI}", "name", table->format->name, "accounts",
                                    (json_int_t)table->account_count, "found", found));
    return status;
}

static int judge_table(struct findings *self, const struct audit_table *table,
                       const struct audit_files *files, const char *pot)
{
    size_t format = audit_format_index(table->format);
    struct audit_coverage *coverage = &self->report->verdicts.coverages[format];
    struct audit_passwords *passwords = &self->report->passwords[format];
    int status = audit_passwords_read(passwords, table, pot);
    if (!status && !(status = audit_coverage_find(coverage, passwords, files, pot, self->searches)))
        status = judge_accounts(self, passwords, coverage);
    return status;
}

static json_t *list_texts(const char *const *texts, size_t most)
{
    json_t *list = json_array();
    for (size_t i = 0; i < most && texts[i]; i++)
        json_array_append_new(list, audit_json_text(texts[i]));
    return list;
}

int audit_report_build(struct audit_report *report, const struct audit_hashes *hashes,
                       const struct audit_files *files, const char *pot, bool with_passwords)
{
    const char *guesses[3];
    audit_hashes_guesses(hashes, guesses);
    struct findings self = {report, .shared = json_array(), .formats = json_array(),
                            .searches = json_array()};
    report->summary = json_pack(
        "{si so so so sI sI so so}", "format", 1, "files", list_texts(files->paths, files->count),
        "notes", list_texts(guesses, AUDIT_COUNT(guesses)), "hash_formats", self.formats, "locked",
        (json_int_t)hashes->locked, "refused_lines", (json_int_t)hashes->refused, "shared",
        self.shared, "searches", self.searches);
    if (!report->summary)
        return audit_no_memory();
    report->with_passwords = with_passwords;
    report->weak = (struct audit_list){.describe = describe_weak, .context = report};
    report->empty = report->lm_stored = (struct audit_list){.describe = audit_describe_account};

    self.empty_logins = json_object();
    self.shared_logins = json_object();
    int status = audit_verdicts_begin(&report->verdicts, hashes);
    for (uint32_t account = 0; account < hashes->unprotected.account_count && !status; account++)
        status = add_empty(&self, &hashes->unprotected, account);
    for (int i = 0; i < AUDIT_FORMAT_COUNT && !status; i++)
        if (hashes->tables[i].account_count)
            status = judge_table(&self, &hashes->tables[i], files, pot);
    json_decref(self.empty_logins);
    json_decref(self.shared_logins);
    return status ? status : audit_verdicts_finish(&report->verdicts, report->summary);
}

void audit_report_free(struct audit_report *report)
{
    json_decref(report->summary);
    audit_list_free(&report->weak);
    audit_list_free(&report->empty);
    audit_list_free(&report->lm_stored);
    audit_verdicts_free(&report->verdicts);
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        audit_passwords_free(&report->passwords[i]);
}
