/* The audit report as text. */
#include "report/report.h"

#include "text/quote.h"
#include "text/say.h"

#include <string.h>

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_int_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_list(FILE *out, const json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        fprintf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(texts, i)));
}

static void print_format(FILE *out, const json_t *format)
{
    json_int_t accounts = number_at(format, "accounts");
    fprintf(out, "%s: %lld account%s, %lld found", text_at(format, "name"), accounts,
            audit_plural((uint64_t)accounts, "s"), number_at(format, "found"));
}

static void print_account(FILE *out, const json_t *account)
{
    const char *format = text_at(account, "hash_format"), *password = text_at(account, "password");
    fprintf(out, "%s (%s%s)%s%s", text_at(account, "login"), format ? format : "no hash",
            json_is_true(json_object_get(account, "partly")) ? ", one half" : "",
            password ? ": " : "", password ? password : "");
}

static void print_group(FILE *out, const json_t *group)
{
    print_list(out, json_object_get(group, "logins"));
}

static void print_untested(FILE *out, const json_t *account)
{
    print_account(out, account);
    fputs(": ", out);
    audit_print_escaped(out, text_at(account, "reason"));
}

static void print_search(FILE *out, const json_t *search)
{
    fprintf(out, "%s", text_at(search, "hash_format"));
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(search, "options"), name, value)
    {
        fputs(" --", out);
        audit_print_escaped(out, name);
        putc('=', out);
        audit_print_escaped(out, json_is_string(value) ? json_string_value(value) : "");
    }
    const char *date = text_at(search, "date");
    json_int_t candidates = number_at(search, "candidates");
    if (json_is_true(json_object_get(search, "found_all")))
        fputs(": found every hash", out);
    else
        fprintf(out, ": %lld candidate%s, %s", candidates, audit_plural((uint64_t)candidates, "s"),
                json_is_true(json_object_get(search, "complete")) ? "complete" : "NOT complete");
    fprintf(out, ", %.*s%s", (int)strspn(date, "0123456789-"), date,
            json_is_true(json_object_get(search, "same_hashes")) ? "" : " (on other hashes)");
}

typedef void printer(FILE *out, const json_t *item);

static void print_row(FILE *out, const json_t *item, printer *print)
{
    fputs("  ", out);
    print(out, item);
    putc('\n', out);
}

static void print_section(FILE *out, const json_t *items, const char *title, printer *print)
{
    fprintf(out, "\n%s: %zu\n", title, json_array_size(items));
    for (size_t i = 0; i < json_array_size(items); i++)
        print_row(out, json_array_get(items, i), print);
}

static int print_entries(FILE *out, const struct audit_list *list, printer *print)
{
    for (size_t i = 0; i < list->count; i++) {
        json_t *entry = audit_list_get(list, i);
        if (!entry)
            return audit_no_memory();
        print_row(out, entry, print);
        json_decref(entry);
    }
    return 0;
}

static int print_accounts(FILE *out, const struct audit_list *list, const char *title,
                          printer *print)
{
    fprintf(out, "\n%s: %zu\n", title, list->count);
    return print_entries(out, list, print);
}

static void print_headline(FILE *out, const json_t *report)
{
    const json_t *counts = json_object_get(report, "accounts"),
                 *notes = json_object_get(report, "notes");
    json_int_t all = number_at(counts, "all"), locked = number_at(counts, "locked");
    json_int_t partly = number_at(counts, "partly_tested");
    fprintf(out, "%lld account%s: %lld weak, %lld empty, %lld untested", all,
            audit_plural((uint64_t)all, "s"), number_at(counts, "weak"), number_at(counts, "empty"),
            number_at(counts, "untested"));
    if (locked)
        fprintf(out, " (%lld of them locked)", locked);
    if (partly)
        fprintf(out, ", %lld tested only in part", partly);
    fprintf(out, ", %lld tested and not found\n", number_at(counts, "tested"));
    json_int_t refused = number_at(report, "refused_lines");
    if (refused)
        fprintf(out, "Warning: %lld unreadable line%s\n", refused,
                audit_plural((uint64_t)refused, "s"));
    for (size_t i = 0; i < json_array_size(notes); i++)
        fprintf(out, "Note: %s\n", json_string_value(json_array_get(notes, i)));
}

static void print_tested_login(FILE *out, const json_t *login)
{
    fprintf(out, "  %s", json_string_value(login));
}

static int print_tested(FILE *out, const struct audit_tested *group, const json_t *searches)
{
    const json_t *places = json_object_get(group->summary, "searches");
    bool is_complete = json_is_true(json_object_get(group->summary, "complete"));
    fprintf(out, "\nTested %s: %zu\n", is_complete ? "and not found" : "only in part",
            group->logins.count);
    for (size_t i = 0; i < json_array_size(places); i++) {
        size_t place = (size_t)json_integer_value(json_array_get(places, i));
        fputs("  Against ", out);
        print_search(out, json_array_get(searches, place));
        putc('\n', out);
    }
    return print_entries(out, &group->logins, print_tested_login);
}

int audit_report_print_text(FILE *out, const struct audit_report *report)
{
    const json_t *summary = report->summary, *searches = json_object_get(summary, "searches");
    const struct audit_verdicts *verdicts = &report->verdicts;
    fputs("Password audit of ", out);
    print_list(out, json_object_get(summary, "files"));
    putc('\n', out);
    print_headline(out, summary);
    print_section(out, json_object_get(summary, "hash_formats"), "Formats", print_format);
    if (print_accounts(out, &report->empty, "Empty passwords", print_account) ||
        print_accounts(out, &report->weak, "Weak passwords", print_account) ||
        print_accounts(out, &verdicts->untested, "Untested accounts", print_untested))
        return -ENOMEM;
    print_section(out, json_object_get(summary, "shared"), "Shared passwords", print_group);
    if (print_accounts(out, &report->lm_stored, "Stored LM hashes", print_account))
        return -ENOMEM;
    for (size_t i = 0; i < verdicts->tested_count; i++)
        if (print_tested(out, &verdicts->tested[i], searches))
            return -ENOMEM;
    print_section(out, searches, "Searches", print_search);
    if (!json_array_size(searches))
        fputs("  None is on record, so passwords that are not listed may be weak too.\n", out);
    return 0;
}
