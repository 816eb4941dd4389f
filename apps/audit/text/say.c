/* Messages on standard error, and the numbers in them. */
#include "text/say.h"

#include "text/quote.h"

#include <stdarg.h>

static bool is_silent, has_passing_line;

void audit_say_nothing(bool silent)
{
    is_silent = silent;
}

void audit_say_in_passing(const char *text)
{
    flockfile(stderr);
    if (*text || has_passing_line)
        fprintf(stderr, "\r\033[K%s", text);
    has_passing_line = *text;
    fflush(stderr);
    funlockfile(stderr);
}

void audit_say(const char *format, ...)
{
    if (is_silent)
        return;
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    flockfile(stderr);
    audit_say_in_passing("");
    audit_print_escaped(stderr, text);
    putc('\n', stderr);
    funlockfile(stderr);
}

struct audit_number audit_amount(double amount)
{
    struct audit_number number;
    const char *prefix = " KMGTPE";
    double scaled = amount;
    for (; scaled >= 9999.5 && prefix[1]; prefix++)
        scaled /= 1000;
    if (*prefix == ' ' || scaled >= 9999.5)
        snprintf(number.text, sizeof number.text, "%.4g", amount);
    else
        snprintf(number.text, sizeof number.text, "%.4g%c", scaled, *prefix);
    return number;
}

struct audit_number audit_duration(double seconds)
{
    struct audit_number number = {"over 100 years"};
    if (seconds < 100 * 365.25 * 86400) {
        unsigned whole = (unsigned)seconds;
        snprintf(number.text, sizeof number.text, "%u:%02u:%02u:%02u", whole / 86400,
                 whole / 3600 % 24, whole / 60 % 60, whole % 60);
    }
    return number;
}
