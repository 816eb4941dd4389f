/* A list of accounts in the report. */
#include "report/list.h"

#include "text/json.h"

#include <stdlib.h>
#include <string.h>

int audit_list_add(struct audit_list *self, const struct audit_table *table, uint32_t account)
{
    if (audit_reserve(&self->entries, &self->capacity, self->count + 1, sizeof *self->entries))
        return -ENOMEM;
    self->entries[self->count++] = (struct audit_entry){table, account};
    return 0;
}

void audit_list_free(struct audit_list *self)
{
    free(self->entries);
}

json_t *audit_describe_login(const void *context, struct audit_entry entry)
{
    (void)context;
    return audit_json_text(audit_account_login(entry.table, entry.account));
}

json_t *audit_describe_account(const void *context, struct audit_entry entry)
{
    return json_pack("{so ss?}", "login", audit_describe_login(context, entry), "hash_format",
                     entry.table->format ? entry.table->format->name : NULL);
}

bool audit_is_new_in(json_t *set, const json_t *logins)
{
    char *text = json_dumps(logins, JSON_ENCODE_ANY);
    bool is_new = !text || strstr(text, "\"?\"") || !json_object_get(set, text);
    if (text)
        json_object_set_new(set, text, json_null());
    free(text);
    return is_new;
}
