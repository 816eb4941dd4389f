/* Adding records up by day, user and program. */
#include "cmd/savings/savings.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "cmd/common/names.h"

#include <pwd.h>
#include <string.h>

enum { MOST_SPINNERS = 10 };

static void add_times(struct savings_row *row, const struct ll_ledger_record *record)
{
    row->cpu += (double)record->cpu / 1000;
    row->saved += (double)record->saved / 1000;
    row->spun += (double)record->spun / 1000;
    row->passed += (double)record->passed;
}

static uint16_t add_under(struct savings_table *table, const char *name,
                          const struct ll_ledger_record *record)
{
    if (!table->index)
        table->index = ll_or_die(json_object());
    if (table->rows.count >= SAVINGS_MOST_ROWS && !json_object_get(table->index, name))
        name = "(others)";
    struct savings_row *row = LL_KEYED(table->rows, table->index, name);
    if (!*row->name)
        snprintf(row->name, sizeof row->name, "%s", name);
    add_times(row, record);
    return (uint16_t)(row - table->rows.items);
}

void savings_add(struct savings *savings, const struct ll_ledger_record *record)
{
    char day[32], user[32];
    struct tm local;
    strftime(day, sizeof day, "%F", localtime_r(&(time_t){record->start}, &local));
    snprintf(user, sizeof user, "%lld", (long long)record->uid);
    const char *names[] = {[BY_DAY] = day, [BY_USER] = user, [BY_PROGRAM] = record->program};
    struct savings_share *share = LL_ADD(savings->shares);
    share->launch = ll_hash(ll_hash(0, record->launch), (uint64_t)record->uid);
    share->host = (uint32_t)ll_hash_text(0, record->host);
    for (int by = 0; by < BY_COUNT; by++)
        share->row[by] = add_under(&savings->by[by], names[by], record);
    add_times(&savings->total, record);
    savings->records++;
    savings->unfinished += !record->ended;
}

void savings_add_fault(struct savings *savings, const char *file, int64_t line, const char *why)
{
    if (savings->fault_count++ >= SAVINGS_MOST_FAULTS)
        return;
    struct savings_fault *fault = LL_ADD(savings->faults);
    *fault = (struct savings_fault){ll_or_die(strdup(file)), ll_or_die(strdup(why)), line};
    ll_make_printable(fault->file);
}

static int by_launch_and_host(const void *first, const void *second)
{
    const struct savings_share *a = first, *b = second;
    if (a->launch != b->launch)
        return a->launch < b->launch ? -1 : 1;
    return (a->host > b->host) - (a->host < b->host);
}

/* A launch may hold several jobs in turn, as a script's does. Each has one record on a host, so the
 * host with the most records stands for the launch. Returns where the next launch begins. */
static size_t count_launch(struct savings *savings, size_t first)
{
    const struct savings_share *shares = savings->shares.items;
    size_t end = first, lead = first, most = 0;
    for (size_t host = first;
         end < savings->shares.count && shares[end].launch == shares[first].launch; end++) {
        host = shares[end].host == shares[host].host ? host : end;
        if (end - host + 1 > most) {
            lead = host;
            most = end - host + 1;
        }
    }
    savings->total.jobs += (int64_t)most;
    for (size_t i = lead; i < lead + most; i++)
        for (int by = 0; by < BY_COUNT; by++)
            savings->by[by].rows.items[shares[i].row[by]].jobs++;
    return end;
}

static void name_user(struct savings_row *row)
{
    int64_t uid;
    const struct passwd *user =
        ll_parse_integer(row->name, 0, UINT32_MAX, &uid) ? getpwuid((uid_t)uid) : NULL;
    if (user)
        snprintf(row->name, sizeof row->name, "%s", user->pw_name);
    ll_make_printable(row->name);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct savings_row *)a)->name, ((const struct savings_row *)b)->name);
}

static int by_saved(const void *first, const void *second)
{
    const struct savings_row *a = first, *b = second;
    return a->saved != b->saved ? (a->saved < b->saved) - (a->saved > b->saved) : by_name(a, b);
}

static int by_spun(const void *first, const void *second)
{
    const struct savings_row *a = first, *b = second;
    return a->spun != b->spun ? (a->spun < b->spun) - (a->spun > b->spun) : by_name(a, b);
}

void savings_finish(struct savings *savings)
{
    LL_SORT(savings->shares, by_launch_and_host);
    for (size_t next = 0; next < savings->shares.count;)
        next = count_launch(savings, next);
    free(savings->shares.items);
    memset(&savings->shares, 0, sizeof savings->shares);
    LL_EACH (row, savings->by[BY_USER].rows)
        name_user(row);
    LL_SORT(savings->by[BY_PROGRAM].rows, by_spun);
    LL_EACH (row, savings->by[BY_PROGRAM].rows)
        if ((row->spun > 0 || row->passed > 0) && savings->spinning.count < MOST_SPINNERS)
            *LL_ADD(savings->spinning) = *row;
    for (int by = 0; by < BY_COUNT; by++)
        LL_SORT(savings->by[by].rows, by == BY_DAY ? by_name : by_saved);
}

void savings_free(struct savings *savings)
{
    for (int by = 0; by < BY_COUNT; by++) {
        free(savings->by[by].rows.items);
        json_decref(savings->by[by].index);
    }
    LL_EACH (fault, savings->faults) {
        free(fault->file);
        free(fault->why);
    }
    free(savings->faults.items);
    free(savings->spinning.items);
    free(savings->shares.items);
}
