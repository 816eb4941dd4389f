/* This process's place among the ranks that a launcher started on this host. */
#ifndef LULL_DOCTOR_LAUNCH_H
#define LULL_DOCTOR_LAUNCH_H

/* Both are -1 where no launcher says. */
int ll_local_rank(void);
int ll_local_ranks(void);

#endif
