/* What `lull top`, a report or a summary points out. */
#include "cmd/common/explain/finding.h"

#include "cmd/common/names.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void say(struct ll_run_finding *finding,
                                                      const char *format, va_list args)
{
    size_t used = strlen(finding->message);
    char *end = finding->message + used;
    vsnprintf(end, sizeof finding->message - used, format, args);
    char *first = !used ? end : end[-1] == '.' && *end == ' ' ? end + 1 : NULL;
    if (first && *first >= 'a' && *first <= 'z')
        *first = (char)toupper(*first);
    ll_make_printable(end); /* It may have been cut within a character. */
}

struct ll_run_finding *ll_finding_add(ll_run_findings *findings, const char *id, const char *advice,
                                      const char *format, ...)
{
    struct ll_run_finding *finding = LL_ADD(*findings);
    finding->id = id;
    finding->advice = advice;
    va_list args;
    va_start(args, format);
    say(finding, format, args);
    va_end(args);
    return finding;
}

void ll_finding_say(struct ll_run_finding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(finding, format, args);
    va_end(args);
}

json_t *ll_findings_json(const ll_run_findings *findings)
{
    json_t *array = json_array();
    LL_EACH (finding, *findings) {
        json_t *object = json_pack("{ss ss ss}", "id", finding->id, "message", finding->message,
                                   "advice", finding->advice);
        if (finding->launch)
            json_object_set_new(object, "launch", json_integer(finding->launch));
        if (finding->ranks.count) {
            json_object_set_new(object, "rank", json_integer(*finding->ranks.items));
            json_object_set_new(object, "ranks",
                                ll_ranks_json(finding->ranks.items, finding->ranks.count));
        }
        json_array_append_new(array, object);
    }
    return array;
}

void ll_findings_free(ll_run_findings *findings)
{
    LL_EACH (finding, *findings)
        free(finding->ranks.items);
    free(findings->items);
    *findings = (ll_run_findings){0};
}
