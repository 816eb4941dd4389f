/* The timeline in the JSON trace format that Perfetto and chrome://tracing open. */
#include "cmd/report/render.h"

struct writer {
    FILE *out;
    size_t track; /* process ids repeat across hosts, so the position stands in */
};

static void put_name(FILE *out, const char *name)
{
    for (; *name; name++) { /* Names are printable UTF-8 by now. */
        if (*name == '"' || *name == '\\')
            putc_unlocked('\\', out);
        putc_unlocked(*name, out);
    }
}

static void put_event(void *context, int thread, const struct profile_call *call,
                      const struct profile_event *event)
{
    const struct writer *writer = context;
    FILE *out = writer->out;
    fputs(",\n{\"ph\":\"X\",\"name\":\"", out);
    put_name(out, call->name);
    fprintf(out, "\",\"pid\":%zu,\"tid\":%d,\"ts\":%lld.%03d,\"dur\":%lld.%03d", writer->track,
            thread, (long long)(event->start / 1000), (int)(event->start % 1000),
            (long long)(event->length / 1000), (int)(event->length % 1000));
    if (event->peer >= 0)
        fprintf(out, ",\"args\":{\"peer\":%d}", event->peer);
    else if (event->peer == PROFILE_EMPTY_POLLS)
        fputs(",\"args\":{\"empty_polls\":true}", out);
    putc_unlocked('}', out);
}

int ll_render_perfetto(FILE *out, const struct ll_run_data *run)
{
    struct writer writer = {out, 0};
    fputs("{\"format\":1,\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    LL_EACH (process, run->processes) {
        writer.track++;
        fprintf(
            out,
            "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%zu,\"args\":{\"name\":\"%s\"}}",
            writer.track > 1 ? "," : "", writer.track, ll_process_label(run, process).text);
        int status = ll_process_events(run, process, put_event, &writer);
        if (status)
            return status;
    }
    fputs("]}\n", out);
    return 0;
}
