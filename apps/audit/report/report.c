/* Finds what the audit report says. */
#include "report/report.h"

#include "report/verdicts.h"
#include "text/json.h"

#include <stdlib.h>
#include <string.h>

struct findings {
    bool with_passwords;
    json_t *weak, *empty, *lm, *shared, *formats;
    json_t *empty_logins, *shared_logins; /* used as sets */
    json_t *searches;
    struct audit_verdicts *verdicts;
    struct audit_coverage coverages[AUDIT_FORMAT_COUNT];
};

/* Accounts with equal keys have the same password. */
struct sharer {
    uint32_t account;
    uint32_t hashes[2];
    const char *password; /* NULL where the hashes are the key */
    size_t size;
};

static json_t *login_of(const struct audit_table *table, uint32_t account)
{
    return audit_json_text(audit_account_login(table, account));
}

static json_t *describe(const struct audit_table *table, uint32_t account)
{
    return json_pack("{so ss?}", "login", login_of(table, account), "hash_format",
                     table->format ? table->format->name : NULL);
}

/* A pwdump line has two hashes, and is one account. Bare hashes are all different ones. */
static bool is_new_in(json_t *set, json_t *key)
{
    char *text = json_dumps(key, JSON_ENCODE_ANY);
    bool is_new = !text || strstr(text, "\"?\"") || !json_object_get(set, text);
    if (text)
        json_object_set_new(set, text, json_null());
    free(text);
    return is_new;
}

static void add_empty(struct findings *self, const struct audit_table *table, uint32_t account)
{
    json_t *entry = describe(table, account);
    if (is_new_in(self->empty_logins, json_object_get(entry, "login")))
        json_array_append(self->empty, entry);
    json_decref(entry);
}

static void add_weak(struct findings *self, const struct audit_table *table, uint32_t account,
                     const struct audit_password *password)
{
    json_t *entry = describe(table, account);
    json_object_set_new(entry, "partly", json_boolean(password->known_parts < password->parts));
    if (self->with_passwords)
        json_object_set_new(entry, "password", audit_json_bytes(password->text, password->size));
    json_array_append_new(self->weak, entry);
}

static int compare_keys(const struct sharer *a, const struct sharer *b)
{
    if (!a->password != !b->password)
        return a->password ? -1 : 1;
    if (!a->password)
        return memcmp(a->hashes, b->hashes, sizeof a->hashes);
    return a->size != b->size ? (a->size < b->size ? -1 : 1)
                              : memcmp(a->password, b->password, a->size);
}

static int compare_sharers(const void *left, const void *right)
{
    const struct sharer *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : a->account < b->account ? -1 : 1;
}

static void add_group(struct findings *self, const struct audit_table *table,
                      const struct sharer *group, size_t count)
{
    json_t *logins = json_array(), *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *login = login_of(table, group[i].account);
        if (is_new_in(seen, login))
            json_array_append(logins, login);
        json_decref(login);
    }
    if (json_array_size(logins) > 1 && is_new_in(self->shared_logins, logins))
        json_array_append_new(self->shared, json_pack("{sO ss}", "logins", logins, "hash_format",
                                                      table->format->name));
    json_decref(logins);
    json_decref(seen);
}

static void add_groups(struct findings *self, const struct audit_table *table,
                       struct sharer *sharers, size_t count)
{
    qsort(sharers, count, sizeof *sharers, compare_sharers);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && !compare_keys(&sharers[first], &sharers[end]);)
            end++;
        if (end - first > 1)
            add_group(self, table, sharers + first, end - first);
    }
}

/* Under different salts, only the passwords themselves show that they are the same. */
static struct sharer sharer_of(const struct audit_passwords *passwords, uint32_t account)
{
    const uint32_t *hashes = passwords->table->accounts[account].hashes;
    struct sharer sharer = {account, {hashes[0], hashes[1]}, NULL, 0};
    if (hashes[1] == AUDIT_NO_HASH && passwords->of_hash[hashes[0]].is_known) {
        sharer.password = passwords->text.bytes + passwords->of_hash[hashes[0]].offset;
        sharer.size = passwords->of_hash[hashes[0]].size;
    }
    return sharer;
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
    const struct audit_table *table = passwords->table;
    struct sharer *sharers = calloc(table->account_count, sizeof *sharers);
    if (!sharers)
        return audit_no_memory();
    size_t count = 0;
    json_int_t found = 0;
    for (uint32_t account = 0; account < table->account_count; account++) {
        struct audit_password password;
        audit_password_of(passwords, account, &password);
        if (is_empty(table, account, &password)) {
            add_empty(self, table, account);
            audit_verdicts_note(self->verdicts, table, account, AUDIT_EMPTY);
            found++;
            continue;
        }
        found += password.known_parts == password.parts;
        if (password.known_parts)
            add_weak(self, table, account, &password);
        audit_verdicts_note(self->verdicts, table, account,
                            password.known_parts
                                ? AUDIT_WEAK
                                : audit_verdict_of_unknown(coverage, &table->accounts[account]));
        if (table->format == &audit_lm)
            json_array_append_new(self->lm, describe(table, account));
        sharers[count++] = sharer_of(passwords, account);
    }
    add_groups(self, table, sharers, count);
    free(sharers);
    json_array_append_new(self->formats,
                          json_pack("{ss sI sI}", "name", table->format->name, "accounts",
                                    (json_int_t)table->account_count, "found", found));
    return 0;
}

static int judge_table(struct findings *self, const struct audit_table *table,
                       const struct audit_files *files, const char *pot)
{
    struct audit_coverage *coverage = &self->coverages[audit_format_index(table->format)];
    struct audit_passwords passwords;
    int status = audit_passwords_read(&passwords, table, pot);
    if (!status &&
        !(status = audit_coverage_find(coverage, &passwords, files, pot, self->searches)))
        status = judge_accounts(self, &passwords, coverage);
    audit_passwords_free(&passwords);
    return status;
}

static json_t *list_texts(const char *const *texts, size_t most)
{
    json_t *list = json_array();
    for (size_t i = 0; i < most && texts[i]; i++)
        json_array_append_new(list, audit_json_text(texts[i]));
    return list;
}

int audit_report_build(const struct audit_hashes *hashes, const struct audit_files *files,
                       const char *pot, bool with_passwords, json_t **report)
{
    struct findings self = {with_passwords, json_array(),  json_array(),
                            json_array(),   json_array(),  json_array(),
                            json_object(),  json_object(), .searches = json_array()};
    for (uint32_t account = 0; account < hashes->unprotected.account_count; account++)
        add_empty(&self, &hashes->unprotected, account);
    int status = audit_verdicts_create(hashes, &self.verdicts);
    for (int i = 0; i < AUDIT_FORMAT_COUNT && !status; i++)
        if (hashes->tables[i].account_count)
            status = judge_table(&self, &hashes->tables[i], files, pot);
    const char *guesses[3];
    audit_hashes_guesses(hashes, guesses);
    *report = json_pack("{si so so so sI sI so so so so so}", "format", 1, "files",
                        list_texts(files->paths, files->count), "notes",
                        list_texts(guesses, AUDIT_COUNT(guesses)), "hash_formats", self.formats,
                        "locked", (json_int_t)hashes->locked, "refused_lines",
                        (json_int_t)hashes->refused, "weak", self.weak, "shared", self.shared,
                        "empty", self.empty, "lm_stored", self.lm, "searches", self.searches);
    if (!status)
        status = audit_verdicts_report(self.verdicts, self.coverages, *report);
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        audit_coverage_free(&self.coverages[i]);
    audit_verdicts_destroy(self.verdicts);
    json_decref(self.empty_logins);
    json_decref(self.shared_logins);
    return status;
}
