/* Whether measurements fall into two separate groups. */
#ifndef LULL_CMD_COMMON_STATISTICS_HUMPS_H
#define LULL_CMD_COMMON_STATISTICS_HUMPS_H

/* Sorts `values`, which must be positive. Returns how many make up the lower group, or 0 if they
 * form one group, with or without a stray value. */
int ll_two_humps(double *values, int count);

#endif
