/* Messages on standard error, and the numbers in them. */
#ifndef AUDIT_TEXT_SAY_H
#define AUDIT_TEXT_SAY_H

#include <stdbool.h>
#include <stdint.h>

/* Prints one line, which may hold anything that came from a file. */
void audit_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line on a terminal that the next one replaces. "" takes it away. */
void audit_say_in_passing(const char *text);

/* For all processes of a job but one. */
void audit_say_nothing(bool silent);

struct audit_number {
    char text[32];
};

struct audit_number audit_amount(double amount);    /* "12.3M" */
struct audit_number audit_duration(double seconds); /* "0:01:02:03", days first */

static inline const char *audit_plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

#endif
