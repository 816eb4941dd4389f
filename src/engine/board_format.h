/* A process's board: where its threads wait now, and for whom.
 *
 * The process writes it and only others read it, at any moment and after the process's death. It
 * lives in the profile if there is one, and otherwise behind the job's memory. So it is a stored
 * format, under the rules of profile_format.h. Times are the host's monotonic clock. */
#ifndef LULL_ENGINE_BOARD_FORMAT_H
#define LULL_ENGINE_BOARD_FORMAT_H

#include <stdint.h>

/* A *place* says where a program made a call, as a row of frames from the innermost outwards. Each
 * frame is three texts that end in NUL:
 *
 *     "@1a2b", the module's identity, its path    a return address, as the linker gave it, in hex
 *     "#17", the function, the file               a line of an interpreted program
 *
 * An identity is "b" and the build id in hex, or else "s", the file's size, "-" and its mtime. An
 * empty path repeats the module of the frame before. */
enum { PLACE_ADDRESS = '@', PLACE_LINE = '#', PLACE_BYTES = 2048 };
#define PLACE_STAMP_FORMAT "s%lld-%lld.%09ld"

enum {
    BOARD_WAITS = 8,
    BOARD_NEEDS = 64,
    BOARD_GROUPS = 256,
    BOARD_COUNTS = 1024,
    BOARD_ANY = -1, /* peer or tag */
};

/* A set of ranks that communicate, such as a communicator. No member lists the others: a reader
 * finds them by the id, which is the same on all. */
struct board_group {
    uint64_t id; /* 0 if the entry is free */
    int32_t rank, size;
    uint64_t entered; /* collectives that this member has begun */
};

/* The ids of MPI's and OpenSHMEM's groups of all ranks. Others are hashes. */
enum { BOARD_WORLD = BOARD_COUNTS, BOARD_ALL_PES = 2 * BOARD_COUNTS };

/* Where the messages to or from a member are counted. Members of different groups may collide. The
 * place of BOARD_ANY only says whether there has been a wildcard receive. */
static inline unsigned board_count_at(uint64_t group, int member)
{
    return ((unsigned)group + (unsigned)member) % BOARD_COUNTS;
}

enum board_need_kind {
    BOARD_UNKNOWN, /* it may end without any rank's doing */
    BOARD_SEND,
    BOARD_RECEIVE,
    BOARD_JOIN,     /* a collective that may end before all members have joined */
    BOARD_JOIN_ALL, /* one that cannot */
};

/* One thing that a wait may still need. */
struct board_need {
    uint64_t group;    /* 0 if it is not known */
    int32_t peer, tag; /* `peer` is a rank in the group */
    uint32_t ordinal;  /* which message to or from that peer, or which collective; 0 if unknown */
    uint32_t kind;
};

enum board_wait_flag {
    BOARD_NO_TURNS = 1, /* nothing keeps `seen` and `moved` current */
    BOARD_POLLING = 2, /* a loop of the program's, which may work between its polls or have ended */
    BOARD_MORE = 4,    /* needs than fit */
    BOARD_ANY_NEED = 8, /* it ends with the first of its needs */
};

struct board_wait {
    uint32_t version; /* odd while the rest is being written */
    int32_t thread;   /* 0 if the entry is free */
    int64_t since;
    int64_t seen;     /* its latest turn */
    int64_t moved;    /* the latest at which data was flowing */
    int64_t elements; /* in its largest message */
    uint32_t flags, need_count, place_size, unused;
    char call[48];
    struct board_need need[BOARD_NEEDS]; /* none in a wait for a device */
    char place[PLACE_BYTES];
};

struct ll_board {
    int32_t pid;
    int32_t rank, world; /* 0 and 0 outside MPI and OpenSHMEM */
    int32_t threads;     /* that may make calls; 0 if only one may at a time */
    uint64_t launch;     /* equal for the ranks of one launch on one host; 0 if unknown */
    int64_t epoch;       /* the wall clock minus the monotonic one */
    int64_t opened;
    int64_t ranked, leaving, left; /* when Init returned, and Finalize began and returned; or 0 */
    int64_t waited, given_back;    /* as of the profile's latest update */
    struct board_group group[BOARD_GROUPS];
    uint16_t sent[BOARD_COUNTS], posted[BOARD_COUNTS]; /* messages, and receives for them */
    struct board_wait wait[BOARD_WAITS];
};

_Static_assert(sizeof(struct ll_board) == 39824, "A stored format must not change");

#endif
