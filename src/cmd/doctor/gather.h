/* Gathering the facts. All of the doctor's I/O is behind these calls. */
#ifndef LULL_CMD_DOCTOR_GATHER_H
#define LULL_CMD_DOCTOR_GATHER_H

#include "cmd/doctor/facts.h"

struct ll_doctor_plan {
    const char *root;     /* put before /proc, /sys and /dev; "" for this machine */
    const char *topology; /* an hwloc XML file, or NULL */
    cpu_set_t cpus;       /* empty for this process's own */
    int ranks;            /* 0 if not given */
    bool quick;           /* leaves out the sleep measurements */
};

/* `facts` must start as zeros. Fails only if something that the plan names cannot be used. */
int ll_gather(const struct ll_doctor_plan *plan, struct ll_facts *facts);

/* Its parts. */
void ll_gather_host(const char *root, struct ll_host_facts *host); /* keeps a given `allowed` */
int ll_count_runnable(const char *root, const struct ll_host_facts *host);
int ll_gather_topology(const char *xml, struct ll_facts *facts); /* NULL for this machine's */
void ll_gather_libraries(struct ll_facts *facts);
void ll_gather_pools(struct ll_pool_facts *pools);
int ll_measure_sleeps(struct ll_sleep_facts *sleeps);

void ll_note_gap(struct ll_facts *facts, const char *what, const char *why);

#endif
