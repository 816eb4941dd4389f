/* A list of accounts in the report. It may be as long as the files, and a JSON object costs 40
 * times what an entry here does, so each is made only while it is printed. */
#ifndef AUDIT_REPORT_LIST_H
#define AUDIT_REPORT_LIST_H

#include "hashes/table.h"

#include <jansson.h>

struct audit_entry {
    const struct audit_table *table;
    uint32_t account;
};

struct audit_list {
    json_t *(*describe)(const void *context, struct audit_entry entry);
    const void *context;
    struct audit_entry *entries;
    size_t count, capacity;
};

int audit_list_add(struct audit_list *list, const struct audit_table *table, uint32_t account);
void audit_list_free(struct audit_list *list);

/* A new reference, or NULL without memory. */
static inline json_t *audit_list_get(const struct audit_list *list, size_t place)
{
    return list->describe(list->context, list->entries[place]);
}

/* Two ways to describe, which need no context: the login; an object of it and its format. */
json_t *audit_describe_login(const void *context, struct audit_entry entry);
json_t *audit_describe_account(const void *context, struct audit_entry entry);

/* Whether the object `set` lacked this login, or array of logins, which it then has. A pwdump line
 * has two hashes, and is one account. Bare hashes are all different ones. */
bool audit_is_new_in(json_t *set, const json_t *logins);

#endif
