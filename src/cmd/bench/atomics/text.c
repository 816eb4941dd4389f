/* `lull bench atomics`: its results as tables. */
#include "cmd/bench/atomics/command.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char *text(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static double number(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

static void print_heading(const json_t *row, char *last, size_t size)
{
    const json_t *settings = json_object_get(row, "settings");
    char heading[256], ways[128] = "";
    if (settings)
        snprintf(ways, sizeof ways, "; inject %s, %s, selective %s, wait %s%s",
                 text(settings, "inject"), text(settings, "completion"),
                 text(settings, "selective"), text(settings, "wait"),
                 json_is_true(json_object_get(settings, "chosen_by_engine")) ? " (engine's choice)"
                                                                             : "");
    snprintf(heading, sizeof heading, "%s (%s), %.0f ranks%s", text(row, "api"),
             text(row, "provider"), number(row, "ranks"), ways);
    if (!strcmp(heading, last))
        return;
    if (*last)
        putchar('\n');
    snprintf(last, size, "%s", heading);
    printf("%s\n%-28s %6s %-6s %11s %6s %7s %11s %9s %9s %7s\n", heading, "case", "window", "path",
           "million op/s", "spread", "/ plain", "million B/s", "window p50", "p99", "posting");
}

static void print_row(const json_t *row)
{
    char name[64], ratio[16] = "";
    if (!strcmp(text(row, "type"), "bytes"))
        snprintf(name, sizeof name, "%s %.0f bytes", text(row, "op"), number(row, "bytes_per_op"));
    else
        snprintf(name, sizeof name, "%s %s %s", text(row, "op"), text(row, "type"),
                 text(row, "pattern"));
    if (json_object_get(row, "over_plain"))
        snprintf(ratio, sizeof ratio, "%.2f", number(row, "over_plain"));
    double rate = number(row, "ops_per_s");
    printf("%-28s %6.0f %-6s %12.4g %5.0f%% %7s %11.5g %10s %9s %6.0f%%%s\n", name,
           number(row, "window"), text(row, "path"), rate / 1e6,
           100 * (number(row, "ops_per_s_high") - number(row, "ops_per_s_low")) / rate, ratio,
           number(row, "bytes_per_s") / 1e6,
           ll_time_label((int64_t)number(row, "window_p50_ns")).text,
           ll_time_label((int64_t)number(row, "window_p99_ns")).text,
           100 * number(row, "posting_share"),
           json_is_true(json_object_get(row, "verified")) ? "" : "  WRONG VALUES");
}

static void print_notes(const char *title, const json_t *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        const char *provider = text(note, "provider");
        printf("%s %s%s%s: %s\n", title, text(note, "api"), *provider ? ", " : "", provider,
               text(note, "reason"));
    }
}

void cli_bench_atomics_print(const json_t *document)
{
    const json_t *results = json_object_get(document, "results");
    const json_t *advice = json_object_get(document, "advice");
    char heading[256] = "";
    for (size_t i = 0; i < json_array_size(results); i++) {
        print_heading(json_array_get(results, i), heading, sizeof heading);
        print_row(json_array_get(results, i));
    }
    if (*heading)
        putchar('\n');
    print_notes("Skipped", json_object_get(document, "skipped"));
    print_notes("Failed", json_object_get(document, "errors"));
    for (size_t i = 0; i < json_array_size(advice); i++)
        puts(json_string_value(json_array_get(advice, i)));
}
