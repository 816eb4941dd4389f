/* Finds the accounts that have the same password. */
#include "report/shared.h"

#include "report/list.h"

#include <stdlib.h>
#include <string.h>

/* Accounts with equal keys have the same password. */
struct key {
    bool is_password; /* or else the numbers of its hashes */
    const void *bytes;
    size_t size;
};

/* Under different salts, only the passwords themselves show that they are the same. */
static struct key key_of(const struct audit_passwords *passwords, uint32_t account)
{
    const uint32_t *hashes = passwords->table->accounts[account].hashes;
    if (hashes[1] != AUDIT_NO_HASH || !passwords->of_hash[hashes[0]].is_known)
        return (struct key){false, hashes, 2 * sizeof *hashes};
    return (struct key){true, passwords->text.bytes + passwords->of_hash[hashes[0]].offset,
                        passwords->of_hash[hashes[0]].size};
}

static int compare_keys(const struct audit_passwords *passwords, uint32_t left, uint32_t right)
{
    struct key a = key_of(passwords, left), b = key_of(passwords, right);
    if (a.is_password != b.is_password)
        return a.is_password ? -1 : 1;
    return a.size != b.size ? (a.size < b.size ? -1 : 1) : memcmp(a.bytes, b.bytes, a.size);
}

static int compare_accounts(const void *left, const void *right, void *passwords)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_keys(passwords, a, b);
    return order ? order : a < b ? -1 : 1;
}

static json_t *distinct_logins(const struct audit_table *table, const uint32_t *accounts,
                               size_t count)
{
    json_t *logins = json_array(), *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *login = audit_describe_login(NULL, (struct audit_entry){table, accounts[i]});
        if (audit_is_new_in(seen, login))
            json_array_append(logins, login);
        json_decref(login);
    }
    json_decref(seen);
    return logins;
}

void audit_find_shared(const struct audit_passwords *passwords, uint32_t *accounts, size_t count,
                       json_t *groups, json_t *listed)
{
    const struct audit_table *table = passwords->table;
    qsort_r(accounts, count, sizeof *accounts, compare_accounts, (void *)passwords);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1;
             end < count && !compare_keys(passwords, accounts[first], accounts[end]);)
            end++;
        if (end - first < 2)
            continue;
        json_t *logins = distinct_logins(table, accounts + first, end - first);
        if (json_array_size(logins) > 1 && audit_is_new_in(listed, logins))
            json_array_append_new(
                groups, json_pack("{sO ss}", "logins", logins, "hash_format", table->format->name));
        json_decref(logins);
    }
}
