/* Which devices a process works on. */
#ifndef AUDIT_ENGINE_DEVICES_H
#define AUDIT_ENGINE_DEVICES_H

#include <stdbool.h>
#include <stddef.h>

enum { AUDIT_MAX_WORKERS = 512 };

/* One id for each worker: "cpu" comes once for each thread. */
struct audit_devices {
    size_t count;
    char ids[AUDIT_MAX_WORKERS][24];
};

struct audit_device_choice {
    const char *list; /* as in --devices; NULL: a GPU, or else the CPU */
    int threads;      /* 0: the cores there are, or one for each of several processes */
    int seat, seats;  /* this process among those of the job on this host, which deal the list */
    bool needs_cpu;   /* the format runs nowhere else: the CPU stands in for the other devices */
};

/* Checks the spelling alone, and so is safe before a fork. */
int audit_devices_check(const char *list);

int audit_devices_choose(const struct audit_device_choice *choice, struct audit_devices *devices);

/* Keeps the calling thread on the cores next to a GPU, if it may use any of them. */
void audit_devices_bind_near(const char *id);

#endif
