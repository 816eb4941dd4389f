/* Writing a record as a line. cmd/savings/parse.c reads it. */
#include "engine/job/ledger/record.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* With these, and texts that fit their arrays, the longest line fits too. */
#define MOST_MS INT64_C(99999999999999)
#define MOST_PASSED INT64_C(999999999999)
enum { JOB_SIZE = 48 };

struct word {
    char text[LL_RECORD_TEXT];
};

static struct word escaped(const char *text, size_t size)
{
    struct word word = {""};
    size_t used = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool plain = *c > ' ' && *c != 0x7f && *c != '%' && *c != '=';
        if (used + (plain ? 1 : 3) >= size)
            break;
        used += (size_t)snprintf(word.text + used, size - used, plain ? "%c" : "%%%02X", *c);
    }
    return word;
}

/* Not by %f, which follows the program's locale. */
static struct ll_label seconds(int64_t ms)
{
    struct ll_label label;
    ms = ll_clamp(ms, 0, MOST_MS);
    snprintf(label.text, sizeof label.text, "%" PRId64 ".%03d", ms / 1000, (int)(ms % 1000));
    return label;
}

int ll_record_format(const struct ll_ledger_record *record, char line[LL_RECORD_BYTES + 1])
{
    int start = snprintf(line, LL_RECORD_BYTES, LL_RECORD_MARK "%d id=%016" PRIx64,
                         LL_RECORD_VERSION, record->id);
    int rest = snprintf(
        line + start, (size_t)(LL_RECORD_BYTES - start),
        " launch=%016" PRIx64 " start=%" PRId64 " uid=%" PRId64
        " host=%s job=%s program=%s runtimes=%s processes=%" PRId64
        " wall_s=%s cpu_s=%s saved_s=%s spun_s=%s passed=%" PRId64 " ended=%s",
        record->launch, record->start, record->uid, escaped(record->host, LL_RECORD_TEXT).text,
        escaped(record->job, JOB_SIZE).text, escaped(record->program, LL_RECORD_TEXT).text,
        escaped(record->runtimes, LL_RECORD_TEXT).text, record->processes,
        seconds(record->wall).text, seconds(record->cpu).text, seconds(record->saved).text,
        seconds(record->spun).text, ll_min(record->passed, MOST_PASSED),
        record->ended ? "yes" : "no");
    size_t length = (size_t)ll_min(start + rest, LL_RECORD_BYTES - 1);
    memset(line + length, ' ', LL_RECORD_BYTES - length);
    memcpy(line + LL_RECORD_BYTES - 1, "\n", 2);
    return start;
}
