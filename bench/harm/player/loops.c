/* The ways in which a program passes time: thinking, and its own loops around MPI's calls. */
#include "step.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* About right at 3 GHz. Work is counted, not timed, so that losing the core costs time. */
enum { OPERATIONS_PER_US = 400 };
enum { NAP_US = 20, ITEMS = 1000, HANDOFFS = 20 };

static void compute(long operations)
{
    volatile double kept = 1;
    double value = kept;
    while (operations--)
        value = value * 0.999999 + 1e-6;
    kept = value;
}

static void sleep_us(long us)
{
    nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000}, NULL);
}

static void pass_think_time(const struct step *step)
{
    if (step->rest == W_compute)
        compute((long)step->think_us * OPERATIONS_PER_US);
    else if (step->think_us)
        sleep_us(step->think_us);
}

void think(const struct part *part)
{
    const int thinker[] = {[W_first] = 0,
                           [W_last] = part->ranks - 1,
                           [W_each] = part->round % part->ranks,
                           [W_all] = part->rank};
    if (part->rank == thinker[part->step.thinker])
        pass_think_time(&part->step);
}

void between_polls(const struct part *part)
{
    struct timespec now;
    if (part->step.between == W_work)
        compute(OPERATIONS_PER_US / 4);
    else if (part->step.between == W_clock)
        clock_gettime(CLOCK_MONOTONIC, &now);
    else if (part->step.between == W_yield)
        sched_yield();
    else if (part->step.between == W_nap)
        sleep_us(NAP_US);
}

/* Completes one request or more, in any order. */
static int complete_some(struct part *part, int count, MPI_Request *requests, MPI_Status *first,
                         int *left)
{
    MPI_Status statuses[2] = {blank_status(), blank_status()};
    int code, done = 1, places[2] = {MPI_UNDEFINED, MPI_UNDEFINED};
    if (part->step.loop == W_waitany)
        code = MPI_Waitany(count, requests, places, statuses);
    else if (part->step.loop == W_waitsome)
        code = MPI_Waitsome(count, requests, &done, places, statuses);
    else if (part->step.loop == W_testany)
        POLL(part, code, done, MPI_Testany(count, requests, places, &done, statuses));
    else
        POLL(part, code, done, MPI_Testsome(count, requests, &done, places, statuses));
    for (int i = 0; i < done && i < count; i++)
        if (places[i] == 0)
            *first = statuses[i];
    *left -= done > 0 ? done : 1;
    return code;
}

static int complete_one(struct part *part, MPI_Request *request, MPI_Status *status)
{
    int code, done = 0;
    if (part->step.loop == W_test) {
        POLL(part, code, done, MPI_Test(request, &done, status));
        return code;
    }
    if (part->step.loop == W_status) {
        POLL(part, code, done, MPI_Request_get_status(*request, &done, status));
        succeeded(part, code);
    }
    return MPI_Wait(request, status);
}

MPI_Status complete(struct part *part, int count, MPI_Request *requests)
{
    MPI_Status statuses[2] = {blank_status(), blank_status()};
    int code, done = 0;
    switch (part->step.loop) {
    case W_waitall:
        succeeded(part, MPI_Waitall(count, requests, statuses));
        break;
    case W_testall:
        POLL(part, code, done, MPI_Testall(count, requests, &done, statuses));
        succeeded(part, code);
        break;
    case W_waitany:
    case W_waitsome:
    case W_testany:
    case W_testsome:
        for (int left = count; left > 0;)
            succeeded(part, complete_some(part, count, requests, statuses, &left));
        break;
    default:
        for (int i = 0; i < count; i++)
            succeeded(part, complete_one(part, requests + i, statuses + i));
    }
    return statuses[0];
}

/* Items of work, with a look after each for a message that never comes. */
void play_busy(struct part *part)
{
    long operations = (long)part->step.think_us * OPERATIONS_PER_US / ITEMS;
    int item, found = 0;
    for (item = 0; item < ITEMS && !found; item++) {
        compute(operations);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, part->comm, &found, MPI_STATUS_IGNORE);
    }
    note_data(part, &item, sizeof item);
}

struct baton {
    const struct step *step;
    atomic_int passes;
};

static void pass_baton(struct baton *baton, int first)
{
    for (int pass = first; pass <= 2 * HANDOFFS; pass += 2) {
        while (baton->passes != pass)
            sched_yield();
        baton->passes++;
    }
}

static void *help(void *argument)
{
    struct baton *baton = argument;
    pass_think_time(baton->step);
    pass_baton(baton, 0);
    return NULL;
}

/* Polls until a helper thread is ready; then the two take turns by their own sched_yield. */
void play_handoff(struct part *part)
{
    struct baton baton = {.step = &part->step};
    pthread_t helper;
    int code, found;
    if (pthread_create(&helper, NULL, help, &baton))
        MPI_Abort(MPI_COMM_WORLD, 1);
    POLL(part, code, baton.passes,
         MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, part->comm, &found, MPI_STATUS_IGNORE));
    succeeded(part, code);
    pass_baton(&baton, 1);
    pthread_join(helper, NULL);
}
