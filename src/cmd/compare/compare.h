/* A comparison: its variants, how to run them, and what they showed. */
#ifndef LULL_CMD_COMPARE_COMPARE_H
#define LULL_CMD_COMPARE_COMPARE_H

#include "cmd/common/children/sample.h"
#include "cmd/common/statistics/ratio.h"

enum {
    COMPARE_MOST_VARIANTS = 64,
    COMPARE_MOST_SETTINGS = 16,
    COMPARE_MOST_CHANGES = 8,
    COMPARE_MESSAGE_SIZE = 512
};

/* The chance of any wrong interval in one comparison, however many variants it has. */
#define COMPARE_RISK 0.05

struct setting {
    const char *name, *value; /* an empty value unsets the variable */
};

struct call_change {
    char name[128];
    double before_s, after_s, change_s;
};

struct variant {
    const char *command;
    struct setting settings[COMPARE_MOST_SETTINGS];
    int setting_count;

    struct sample *samples; /* sample i of every variant is from round i */
    int runs;
    char error[COMPARE_MESSAGE_SIZE]; /* empty unless a run failed */

    /* Against the first variant. */
    struct ll_ratio ratio;
    int pairs; /* 0 if either side failed, and then there is no ratio */
    bool settled;
    bool explained;
    struct call_change changes[COMPARE_MOST_CHANGES];
    int change_count;
};

struct comparison {
    struct variant variants[COMPARE_MOST_VARIANTS];
    int count;

    struct ll_stopping_rule rule;
    int warmups;
    int64_t timeout;             /* 0 to follow the runs so far */
    const struct metric *metric; /* NULL for wall time */
    bool higher_is_better;
    uint64_t seed;
    /* Called before each run, if set. Warm-up rounds count up from -warmups. */
    void (*progress)(const struct comparison *comparison, int round, int variant);

    int64_t longest_run;
};

/* Runs rounds until every variant is settled. A variant that fails gets an `error` and drops out.
 * Returns 0, -EINTR with the results so far, or another negative errno. */
int compare_run(struct comparison *comparison);
void compare_free(struct comparison *comparison);

/* sample_take, with a variant's settings and under the comparison's time limit. */
int compare_run_once(struct comparison *comparison, const struct variant *variant,
                     char *const command[], const struct metric *metric, struct sample *sample);

/* The median of each field. There must have been a run. */
struct sample compare_medians(const struct sample *samples, int count);

#endif
