/* Meeting through PMIx, which Open MPI's mpiexec and oshrun speak. */
#include "lib/remote/launch/meeting.h"

#include "base/error.h"
#include "lib/remote/loader.h"

#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS(X) \
    X(PMIx_Init)     \
    X(PMIx_Finalize) X(PMIx_Put) X(PMIx_Commit) X(PMIx_Fence) X(PMIx_Get) X(PMIx_Error_string)

struct functions {
    FUNCTIONS(LL_DECLARE_FUNCTION)
};

static struct {
    struct functions call;
    pid_t pid; /* of the process that joined */
    pmix_proc_t self;
    int ranks;
    unsigned round;
} pmix;

static pmix_status_t look_up(pmix_rank_t rank, const char *key, pmix_value_t **value)
{
    pmix_proc_t owner = pmix.self;
    owner.rank = rank;
    return pmix.call.PMIx_Get(&owner, key, NULL, 0, value);
}

static int get(int rank, const char *key, void *to, size_t bytes)
{
    pmix_value_t *value;
    if (look_up(rank, key, &value) != PMIX_SUCCESS)
        return -ECONNRESET;
    int status = -EPROTO;
    if (value->type == PMIX_BYTE_OBJECT) {
        if (value->data.bo.size == bytes) {
            memcpy(to, value->data.bo.bytes, bytes);
            status = 0;
        }
        free(value->data.bo.bytes);
    }
    free(value);
    return status;
}

static int gather(void *context, const void *mine, void *all, size_t bytes)
{
    (void)context;
    pmix_key_t key;
    snprintf(key, sizeof key, "lull-%u", ++pmix.round);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)mine, bytes}};
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA,
                           .value = {.type = PMIX_BOOL, .data.flag = true}};
    if (pmix.call.PMIx_Put(PMIX_GLOBAL, key, &value) != PMIX_SUCCESS ||
        pmix.call.PMIx_Commit() != PMIX_SUCCESS ||
        pmix.call.PMIx_Fence(NULL, 0, &collect, 1) != PMIX_SUCCESS)
        return -ECONNRESET;
    int status = 0;
    for (int rank = 0; !status && rank < pmix.ranks; rank++)
        status = get(rank, key, (char *)all + rank * bytes, bytes);
    return status;
}

/* The launcher takes an exit without this for a crash. */
static void leave(void)
{
    if (getpid() == pmix.pid)
        pmix.call.PMIx_Finalize(NULL, 0);
}

static int load(struct ll_library *library, struct functions *functions)
{
    int status = ll_library_load(library, "libpmix.so.2", LL_LIBRARY_GLOBAL);
    if (status)
        return status;
    FUNCTIONS(LL_FIND_FUNCTION)
    return ll_library_status(library);
}

static int greet(void)
{
    int status = load(&(struct ll_library){0}, &pmix.call);
    if (status)
        return status;
    pmix_value_t *size;
    pmix_status_t code = pmix.call.PMIx_Init(&pmix.self, NULL, 0);
    if (code != PMIX_SUCCESS ||
        (code = look_up(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, &size)) != PMIX_SUCCESS)
        return ll_fail(ECONNREFUSED, "cannot talk to the launcher: PMIx error %d (%s)", code,
                       pmix.call.PMIx_Error_string(code));
    pmix.ranks = (int)size->data.uint32;
    free(size);
    pmix.pid = getpid();
    atexit(leave);
    return 0;
}

int ll_pmix_join(struct ll_meeting *meeting)
{
    int status = pmix.pid ? 0 : greet();
    *meeting =
        (struct ll_meeting){.rank = (int)pmix.self.rank, .ranks = pmix.ranks, .gather = gather};
    return status;
}
