/* The call log: one line for each call, written at once, so that it survives a crash. */
#include "hook/record/parts.h"

#include "base/aside.h"
#include "hook/loader/params.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct line {
    char text[RECORD_LOG_LINE];
    size_t used;
};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t left = sizeof line->text - 1 - line->used;
    line->used += (size_t)ll_clamp(vsnprintf(line->text + line->used, left, format, args), 0,
                                   (int64_t)left - 1);
    va_end(args);
}

static void begin(struct line *line, int64_t time)
{
    line->used = 0;
    add(line, "lull %lld.%06lld ", (long long)(time / LL_S), (long long)(time % LL_S / LL_US));
    if (ll_self()->world)
        add(line, "rank=%d ", ll_self()->rank);
    add(line, "tid=%d ", (int)syscall(SYS_gettid));
}

static void finish(struct recorder *recorder, struct line *line)
{
    for (size_t i = 0; i < line->used; i++)
        if ((unsigned char)line->text[i] < ' ')
            line->text[i] = '?';
    line->text[line->used++] = '\n';
    memcpy(recorder->lines + recorder->lines_used, line->text, line->used);
    recorder->lines_used += line->used;
}

static bool name_is_wanted(const char *name)
{
    const char *list = ll_setting_text(LL_SET_LOG_NAMES);
    for (bool all = !*list; !all; list++) {
        char pattern[128];
        int length = (int)strcspn(list, ",");
        snprintf(pattern, sizeof pattern, "%.*s", length, list);
        if (!fnmatch(ll_trim(pattern), name, FNM_CASEFOLD))
            break;
        list += length;
        if (!*list)
            return false;
    }
    return true;
}

static void spell_empty_polls(void *context)
{
    struct recorder *recorder = context;
    if (!recorder->folded.count)
        return;
    struct line line;
    begin(&line, recorder->folded.since);
    add(&line, "%s x %lld found nothing (%s)", hook_first_name(recorder->folded.call),
        (long long)recorder->folded.count,
        ll_time_label(recorder->folded.until - recorder->folded.since).text);
    finish(recorder, &line);
    recorder->folded.count = 0;
}

/* Pointers are followed, and the library asked for names, only after the call has succeeded. */
static void add_value(struct line *line, const struct record *record, enum hook_kind kind,
                      word value)
{
    bool succeeded = !(int)record->result;
    const struct hook_runtime *runtime = hook_runtime_of(record->call);
    char name[HOOK_LONGEST_SPELLING];
    if (runtime->spell && runtime->spell(record, kind, value, name))
        add(line, "%s", name);
    else if (succeeded && value && (kind == HOOK_INT_OUT || kind == HOOK_FLAG))
        add(line, "[%d]", *(const int *)value);
    else if (succeeded && value && kind == HOOK_STRING)
        add(line, "\"%.80s\"", (const char *)value);
    else if (strchr("inDSt", kind))
        add(line, "%d", (int)value);
    else if (strchr("lNb", kind))
        add(line, "%lld", (long long)value);
    else
        add(line, "%#llx", (unsigned long long)value);
}

struct logged_call {
    struct recorder *recorder;
    const struct record *record;
};

static void spell_call(void *context)
{
    struct recorder *recorder = ((struct logged_call *)context)->recorder;
    const struct record *record = ((struct logged_call *)context)->record;
    if (!name_is_wanted(hook_first_name(record->call))) {
        recorder->unlogged[record->call->id] = true;
        return;
    }
    spell_empty_polls(recorder);
    if (record->empty) {
        recorder->folded.call = record->call;
        recorder->folded.count = 1;
        recorder->folded.since = record->start;
        recorder->folded.until = record->end;
        return;
    }
    struct line line;
    begin(&line, record->start);
    add(&line, "%s(", hook_first_name(record->call));
    const char *param = record->call->params;
    for (int i = 0; *param; i++) {
        int length = (int)strcspn(param, " ");
        add(&line, "%s%.*s=", i ? ", " : "", length - 1, param + 1);
        add_value(&line, record, (enum hook_kind)param[0], record->args[i]);
        param += length + (param[length] == ' ');
    }
    add(&line, ")");
    if (!hook_runtime_of(record->call)->returns_no_status)
        add(&line, " = %d", (int)record->result);
    add(&line, " (%s)", ll_time_label(record->end - record->start).text);
    if (record->kernel)
        add(&line, " %s", record->kernel);
    finish(recorder, &line);
}

static void write_lines(struct recorder *recorder)
{
    if (recorder->lines_used)
        log_file_write(recorder->lines, recorder->lines_used);
    recorder->lines_used = 0;
}

void log_flush(struct recorder *recorder)
{
    if (recorder->folded.count)
        ll_aside(spell_empty_polls, recorder);
    write_lines(recorder);
}

void log_call(struct recorder *recorder, const struct record *record)
{
    const struct ll_process *self = ll_self();
    if (!log_file_is_open() || recorder->unlogged[record->call->id] ||
        (ll_setting(LL_SET_LOG_RANKS) &&
         (!self->world || ll_ranks_contain(ll_setting_text(LL_SET_LOG_RANKS), self->rank) != 1)))
        return;
    if (record->empty && recorder->folded.count && recorder->folded.call == record->call) {
        recorder->folded.count++;
        recorder->folded.until = record->end;
        return;
    }
    ll_aside(spell_call, &(struct logged_call){recorder, record});
    write_lines(recorder);
}
