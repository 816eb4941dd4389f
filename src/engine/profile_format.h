/* The profile file, version 1: one for each process, in the byte order of its host.
 *
 * A header is followed by chunks. The process writes through shared mappings, so the file is
 * current at every moment and needs no closing. Space that is still zero is unused. Times are
 * nanoseconds. Released: never change a field; add a kind of chunk, or raise the version. */
#ifndef LULL_ENGINE_PROFILE_FORMAT_H
#define LULL_ENGINE_PROFILE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PROFILE_MAGIC "LULLPROF"
#define PROFILE_SUFFIX ".lull"
enum { PROFILE_VERSION = 1, PROFILE_BUCKETS = 40, PROFILE_NO_RANK = -1, PROFILE_EMPTY_POLLS = -2 };

/* A recording may hold secrets, so its files and its folder are their owner's alone. */
enum { PROFILE_FILE_MODE = 0600, PROFILE_FOLDER_MODE = 0700 };

static inline bool profile_has_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcmp(dot, PROFILE_SUFFIX);
}

/* Whether a folder's entry is taken for a profile. Hidden files are other programs' by-products. */
static inline bool profile_is_entry(const char *name)
{
    return name[0] != '.' && profile_has_suffix(name);
}

enum profile_flag {
    PROFILE_COMPLETE = 1,   /* the process reached exit() */
    PROFILE_DISK_FULL = 2,  /* the file could not grow, so later kinds of call are missing */
    PROFILE_TRACE_FULL = 4, /* the timeline stops early */
};

struct profile_header {
    char magic[8];
    uint32_t version, flags;
    uint64_t header_size; /* where the first chunk starts */
    uint64_t size;        /* where the last one ends */
    int32_t pid, rank, world, cores;
    int64_t start_realtime, wall;
    int64_t user, system, voluntary_switches, involuntary_switches;
    int64_t quota_ppm, throttled_periods, throttled;
    uint64_t affinity[16];
};

enum profile_chunk_kind {
    PROFILE_FACTS = 1,
    PROFILE_CALLS,
    PROFILE_PEERS,
    PROFILE_EVENTS,
    /* Profiles from Lull 0.3 lack these. */
    PROFILE_BOARD, /* one struct ll_board */
    PROFILE_SITES,
    PROFILE_MOMENTS, /* one struct profile_moments */
    PROFILE_POOLS,
};

struct profile_chunk {
    uint32_t kind;
    int32_t thread; /* its id; 0 for facts */
    uint64_t size;  /* with this header */
    uint64_t used;  /* bytes after it */
    /* In a thread's first chunk of calls: */
    int64_t migrations, runnable; /* `runnable` is time spent waiting for a core */
};
/* Facts are "NAME\0VALUE\0" pairs. The other kinds hold arrays of the structs below. */

enum profile_class {
    PROFILE_OTHER,
    PROFILE_BLOCKING,
    PROFILE_POLL,
    PROFILE_KERNEL,
    PROFILE_REGION
};

struct profile_call {
    char name[208]; /* of a function, a kernel or a region */
    uint32_t id;    /* what events call it */
    uint32_t class;
    int64_t count, bytes;
    int64_t empty; /* polls that found nothing */
    int64_t turns; /* of the MPI library's progress loop */
    /* Sampled calls stand for several. `total` is the time of `timed` calls. */
    int64_t timed, total;
    int64_t histogram[PROFILE_BUCKETS]; /* bucket i: under 2^(i+1) ns; the last has no bound */
};

struct profile_peer {
    int64_t rank;
    int64_t messages, bytes; /* sent to it */
    int64_t waited;          /* in blocking calls that name it */
};

struct profile_event {
    int64_t start; /* since start_realtime */
    int64_t length;
    uint32_t id;
    int32_t peer; /* or PROFILE_NO_RANK; PROFILE_EMPTY_POLLS for a run of them */
};

/* A thread's waits in one call at one place. Each is padded to a multiple of 8 bytes. */
struct profile_site {
    uint32_t number;    /* what moments call it; from 1 in each process */
    uint32_t text_size; /* 0 until the rest is ready */
    int64_t count, total;
    char text[]; /* the call's name, a NUL, and a place as in board_format.h */
};

static inline size_t profile_site_size(size_t text_size)
{
    return sizeof(struct profile_site) + (text_size + 7) / 8 * 8;
}

/* Who waited for whom is judged at *instants*: the multiples of 2^shift on the wall clock, which
 * are the same for all ranks. A *moment* is the first communication to end after an instant, or the
 * first collective of a group to do so. When there is no room for more, `shift` goes up. */
enum profile_moment_kind {
    PROFILE_ACTS,         /* it waits for nobody */
    PROFILE_AWAITS_RANK,  /* `who` is that rank */
    PROFILE_AWAITS_RANKS, /* `who` has bit r % 64 set for each rank r that it may wait for */
    PROFILE_AWAITS_GROUP, /* `who` is the group's id */
    PROFILE_JOINS_GROUP,  /* the same, without waiting */
};

struct profile_moment {
    int64_t start, end; /* since start_realtime */
    uint64_t who;
    uint32_t site, kind;
};

enum { PROFILE_MOMENT_COUNT = 2040, PROFILE_FIRST_SHIFT = 16 };

struct profile_moments {
    uint32_t shift, count;
    struct profile_moment moment[PROFILE_MOMENT_COUNT]; /* in order of their ends */
};

enum profile_pool_state {
    PROFILE_POOL_PACED = 1,
    PROFILE_POOL_SET,       /* left alone, as the user chose how it waits */
    PROFILE_POOL_UNREACHED, /* left alone, as Lull did not recognise this build */
    PROFILE_POOL_BUSY,      /* threads out of reach that seldom or never slept */
};

/* A thread pool. The job's memory holds the same. */
struct profile_pool {
    char runtime[24]; /* empty if it is not known */
    char file[64];    /* the last part of its path */
    char setting[24]; /* for PROFILE_POOL_SET */
    int32_t state;
    int32_t threads, cores;   /* the most that it had, and those that they may run on */
    int32_t quota_hundredths; /* of a core; 0 for none */
    int64_t used, crowded;    /* the time that it had work, and of that too few cores */
    int64_t cpu;              /* for PROFILE_POOL_BUSY */
};

#endif
