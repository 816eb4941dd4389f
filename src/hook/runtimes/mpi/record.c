/* Handing a finished MPI call to the recorder. */
#include "hook/runtimes/mpi/quick.h"

#include "hook/record/usage.h"

#include <errno.h>

/* A sample costs as much as some fifty polls that are only counted, and thousands are enough. */
enum { UNTIMED_POLLS = 61, MANY_SAMPLES = 2048, UNTIMED_AMONG_MANY = 1020 };

__attribute__((noinline)) static void note_start(void)
{
    static char version[MPI_LONGEST_VERSION];
    int saved = errno;
    if (mpi_version(version))
        ll_profile_fact("mpi", version);
    recorder_set_rank(ll_self()->rank, ll_self()->world);
    ll_usage_note_libraries();
    errno = saved;
}

/* Flattened, since this is on the path of every recorded message. */
__attribute__((flatten)) void mpi_record(struct mpi_thread *thread, const struct hook_call *row,
                                         const word *args, word result, int64_t start)
{
    struct recorder *recorder = thread->base.recorder;
    enum mpi_index index = mpi_index_of(row);
    enum mpi_role role = row->role;
    struct record record = {.call = row,
                            .args = args,
                            .result = result,
                            .class = role == MPI_POLL        ? PROFILE_POLL
                                     : mpi_role_blocks(role) ? PROFILE_BLOCKING
                                                             : PROFILE_OTHER,
                            .start = start,
                            .end = recorder_now(recorder),
                            .dest = -1,
                            .source = -1};
    if (role == MPI_POLL) {
        record.empty = !(int)result && mpi_found_nothing(index, row->arity, args);
        record.stands_for =
            thread->polls_untimed - ll_min(recorder->untimed, thread->polls_untimed);
        thread->polls_timed += thread->polls_timed < MANY_SAMPLES;
        unsigned untimed = thread->polls_timed < MANY_SAMPLES ? UNTIMED_POLLS : UNTIMED_AMONG_MANY;
        recorder->untimed = thread->polls_untimed =
            recorder->logs || recorder->traces ? 0 : untimed;
    } else if (record.class == PROFILE_BLOCKING) {
        record.turns = thread->turns.pace.count;
    }
    if (index == INDEX_Type_free)
        mpi_forget_types();
    if (!(int)result && mpi_library.started && role == MPI_INIT && mpi_library.users == 1)
        note_start();
    else if (!(int)result && mpi_library.started && role != MPI_POLL)
        mpi_decode(thread, &record);
    if (!(int)result && mpi_library.started && role != MPI_LOCAL)
        mpi_explain(thread, &record);
    recorder_leave(recorder, &record);
}
