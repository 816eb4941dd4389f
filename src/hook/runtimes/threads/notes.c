/* Telling the summary and the report of the pools, and of busy threads that are out of reach. */
#include "hook/runtimes/threads/threads.h"

#include "hook/record/recorder.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Pools that spin in loops which call nothing, and have no knob that could be found safely. */
static const struct {
    char part_of_file[16], runtime[16];
} spinners[] = {
    {"onnxruntime", "ONNX Runtime"},
    {"libggml", "ggml"},
};

/* Such a pool sleeps after each operator once it is told not to spin. Any other thread may simply
 * have much to do, so it is named only if it next to never sleeps. */
#define SPINNERS_RUN (2 * LL_MS)
#define STRANGERS_RUN (500 * LL_MS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct profile_pool *recorded[LL_JOB_MAX_POOLS];
static struct ll_profile_array array;

static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(recorded, 0, sizeof recorded);
    array.chunk = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static bool is_same(const struct profile_pool *a, const struct profile_pool *b)
{
    return !strcmp(a->file, b->file) && !strcmp(a->runtime, b->runtime);
}

static void record(int index, const struct profile_pool *note)
{
    array.kind = PROFILE_POOLS;
    if (!recorded[index] && ll_setting(LL_SET_OUT) && recorder_of_thread())
        recorded[index] = ll_profile_append(&array, sizeof *note);
    if (recorded[index])
        *recorded[index] = *note;
}

void note_publish(const struct profile_pool *note)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct profile_pool *notes = ll_self()->pools;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    int index = 0;
    while (index < LL_JOB_MAX_POOLS && notes[index].state && !is_same(&notes[index], note))
        index++;
    if (index < LL_JOB_MAX_POOLS) {
        struct profile_pool sum = *note;
        if (note->state == PROFILE_POOL_BUSY) {
            sum.threads += notes[index].threads;
            sum.cpu += notes[index].cpu;
        }
        notes[index] = sum;
        record(index, &sum);
    }
    pthread_mutex_unlock(&lock);
}

void note_thread(const void *routine, int64_t cpu, int64_t sleeps)
{
    struct object object = object_at(routine);
    struct profile_pool note = {.state = PROFILE_POOL_BUSY, .threads = 1, .cpu = cpu};
    /* std::thread starts every thread in one routine of its own. */
    if (!strncmp(object_name(&object), "libstdc++", strlen("libstdc++")))
        object.path = NULL;
    snprintf(note.file, sizeof note.file, "%s", object_name(&object));
    for (size_t i = 0; i < LL_COUNT(spinners); i++)
        if (strstr(note.file, spinners[i].part_of_file))
            snprintf(note.runtime, sizeof note.runtime, "%s", spinners[i].runtime);
    if (cpu / (sleeps + 1) < (*note.runtime ? SPINNERS_RUN : STRANGERS_RUN))
        return;
    /* A stranger may well have waited in MPI or for a GPU, where Lull chose to spin. */
    if ((*note.runtime || !ll_self()->runtimes) && !ll_setting(LL_SET_DISABLE))
        note_publish(&note);
}
