/* The audit report as JSON, with a line for each entry of a list. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

/* Opens an object with the members of `object`, and leaves it open for more. */
static int print_members(FILE *out, const json_t *object, size_t flags)
{
    char *text = json_dumps(object, flags | JSON_EMBED);
    if (!text)
        return audit_no_memory();
    size_t size = strlen(text);
    fputc('{', out);
    fwrite(text, 1, size - (text[size - 1] == '\n'), out);
    free(text);
    return 0;
}

static int print_list(FILE *out, const char *name, const struct audit_list *list, int indent)
{
    fprintf(out, ",\n%*s\"%s\": [", indent, "", name);
    for (size_t i = 0; i < list->count; i++) {
        json_t *entry = audit_list_get(list, i);
        if (!entry)
            return audit_no_memory();
        fprintf(out, "%s\n%*s", i ? "," : "", indent + 2, "");
        json_dumpf(entry, out, JSON_ENCODE_ANY);
        json_decref(entry);
    }
    if (list->count)
        fprintf(out, "\n%*s", indent, "");
    fputc(']', out);
    return 0;
}

static int print_tested(FILE *out, const struct audit_verdicts *verdicts)
{
    fputs(",\n  \"tested\": [", out);
    for (size_t i = 0; i < verdicts->tested_count; i++) {
        fputs(i ? ",\n    " : "\n    ", out);
        if (print_members(out, verdicts->tested[i].summary, 0) ||
            print_list(out, "logins", &verdicts->tested[i].logins, 5))
            return -ENOMEM;
        fputc('}', out);
    }
    fputs(verdicts->tested_count ? "\n  ]" : "]", out);
    return 0;
}

int audit_report_print_json(FILE *out, const struct audit_report *report)
{
    if (print_members(out, report->summary, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) ||
        print_list(out, "weak", &report->weak, 2) || print_list(out, "empty", &report->empty, 2) ||
        print_list(out, "lm_stored", &report->lm_stored, 2) ||
        print_list(out, "untested", &report->verdicts.untested, 2) ||
        print_tested(out, &report->verdicts))
        return -ENOMEM;
    fputs("\n}\n", out);
    return 0;
}
