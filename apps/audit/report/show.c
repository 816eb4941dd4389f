/* --show and --show=left, as John the Ripper prints them. */
#include "report/show.h"

#include "report/passwords.h"
#include "text/quote.h"
#include "text/say.h"

#include <inttypes.h>

static void print_line(const struct audit_table *table, uint32_t account, const char *field,
                       bool with_rest)
{
    audit_print_escaped(stdout, audit_account_login(table, account));
    printf(":%s", field);
    if (with_rest)
        audit_print_escaped(stdout, audit_account_rest(table, account));
    putchar('\n');
}

static void print_left(const struct audit_passwords *passwords, uint32_t account, int parts)
{
    for (int part = 0; part < parts; part++) {
        uint32_t hash = passwords->table->accounts[account].hashes[part];
        if (passwords->of_hash[hash].is_known)
            continue;
        char text[AUDIT_MAX_HASH_TEXT];
        audit_table_print(passwords->table, hash, text);
        print_line(passwords->table, account, text, false);
    }
}

static void print_accounts(const struct audit_passwords *passwords, bool shows_left,
                           uint64_t *cracked, uint64_t *left)
{
    for (uint32_t account = 0; account < passwords->table->account_count; account++) {
        struct audit_password password;
        audit_password_of(passwords, account, &password);
        *cracked += (uint64_t)password.known_parts;
        *left += (uint64_t)(password.parts - password.known_parts);
        if (shows_left) {
            print_left(passwords, account, password.parts);
        } else if (password.known_parts) {
            char text[AUDIT_QUOTED_SIZE(sizeof password.text)];
            audit_quote_for_display(password.text, password.size, text);
            print_line(passwords->table, account, text, true);
        }
    }
}

int audit_show(const struct audit_hashes *hashes, const char *pot, bool shows_left)
{
    uint64_t cracked = hashes->unprotected.account_count, left = 0;
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++) {
        if (!hashes->tables[i].account_count)
            continue;
        struct audit_passwords passwords;
        int status = audit_passwords_read(&passwords, &hashes->tables[i], pot);
        if (!status)
            print_accounts(&passwords, shows_left, &cracked, &left);
        audit_passwords_free(&passwords);
        if (status)
            return status;
    }
    for (uint32_t i = 0; !shows_left && i < hashes->unprotected.account_count; i++)
        print_line(&hashes->unprotected, i, "NO PASSWORD", true);
    /* What is left stays a hash file. */
    fprintf(shows_left ? stderr : stdout,
            "%s%" PRIu64 " password hash%s cracked, %" PRIu64 " left\n",
            cracked && !shows_left ? "\n" : "", cracked, audit_plural(cracked, "es"), left);
    return 0;
}
