/* Finding the figure that a command prints. */
#include "cmd/common/children/metric.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_VALUE 1e-100
#define LARGEST_VALUE 1e100

static const char *class_of(char letter)
{
    return letter == 'd'   ? "0-9"
           : letter == 's' ? "[:space:]"
           : letter == 'w' ? "[:alnum:]_"
                           : NULL;
}

/* Copies the bracket expression at `in`, and returns what follows it. */
static const char *translate_set(const char *in, char **out)
{
    const char *first = in + 1 + (in[1] == '^');
    bool dash = false;
    while (*in && (*in != ']' || in == first)) {
        const char *end = in >= first && !strncmp(in, "[:", 2) ? strstr(in, ":]") : NULL;
        if (end) {
            *out = mempcpy(*out, in, (size_t)(end + 2 - in));
            in = end + 2;
        } else if (in[0] == '\\' && class_of(in[1])) {
            *out = stpcpy(*out, class_of(in[1]));
            in += 2;
        } else if (in[0] == '\\' && in[1] == '-') {
            dash = true;
            in += 2;
        } else {
            *(*out)++ = *in++;
        }
    }
    if (dash)
        *(*out)++ = '-';
    return in;
}

/* Rewrites what people type from Perl's habit. Refuses what POSIX would silently read otherwise. */
static int translate(const char *in, char *out)
{
    while (*in) {
        if (in[0] == '\\' && class_of(in[1])) {
            out += sprintf(out, "[%s]", class_of(in[1]));
            in += 2;
        } else if (in[0] == '\\' && in[1]) {
            *out++ = in[1] == 't' ? '\t' : '\\';
            if (in[1] != 't')
                *out++ = in[1];
            in += 2;
        } else if (in[0] == '[') {
            in = translate_set(in, &out);
        } else if (strchr("(*+?}", in[0]) && in[1] == '?') {
            return ll_fail(EINVAL, "'%.2s' is not part of POSIX extended expressions", in);
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return 0;
}

int metric_compile(struct metric *metric, const char *pattern)
{
    if (!*pattern || strlen(pattern) > METRIC_LONGEST_PATTERN)
        return ll_fail(EINVAL, "it must have 1 to %d characters", METRIC_LONGEST_PATTERN);
    char text[METRIC_LONGEST_PATTERN / 2 * sizeof "[[:alnum:]_]"];
    int status = translate(pattern, text);
    if (status)
        return status;
    metric->pattern = pattern;
    status = regcomp(&metric->regex, text, REG_EXTENDED);
    if (!status)
        return 0;
    regerror(status, &metric->regex, text, sizeof text);
    return ll_fail(EINVAL, "%.200s", text);
}

void metric_free(struct metric *metric)
{
    regfree(&metric->regex);
}

static void end_line(struct metric_reader *reader)
{
    reader->line[reader->used] = '\0';
    reader->used = 0;
    const char *line = reader->line + ll_bom_length(reader->line);
    regmatch_t groups[2];
    if (!*line || regexec(&reader->metric->regex, line, 2, groups, 0))
        return;
    regmatch_t part = groups[groups[1].rm_so >= 0];
    snprintf(reader->match, sizeof reader->match, "%.*s", (int)(part.rm_eo - part.rm_so),
             line + part.rm_so);
    reader->found = true;
}

void metric_feed(struct metric_reader *reader, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r' || !bytes[i]) {
            end_line(reader);
        } else if (reader->used < METRIC_LONGEST_LINE) {
            reader->line[reader->used++] = bytes[i];
        } else {
            reader->too_long = true;
        }
    }
}

static int parse(const char *match, double *value)
{
    const char *start = match + strcspn(match, "0123456789");
    if (!*start)
        return ll_fail(EINVAL, "printed '%s' for --metric, which is not a number", match);
    start -= start > match && start[-1] == '.';
    start -= start > match && start[-1] == '-';
    char *end;
    *value = strtod(start, &end);
    if (strpbrk(end, "0123456789"))
        return ll_fail(EINVAL, "printed '%s' for --metric, which is not one plain number", match);
    if (!(*value >= SMALLEST_VALUE && *value <= LARGEST_VALUE))
        return ll_fail(EINVAL, "printed '%s' for --metric, but a ratio needs a positive number",
                       match);
    return 0;
}

int metric_value(struct metric_reader *output, struct metric_reader *errors, double *value)
{
    end_line(output);
    end_line(errors);
    if (output->found || errors->found)
        return parse(output->found ? output->match : errors->match, value);
    return ll_fail(EINVAL, "printed no line that matches --metric '%.200s'%s",
                   output->metric->pattern,
                   output->too_long || errors->too_long ? " in its first 64 KiB" : "");
}
