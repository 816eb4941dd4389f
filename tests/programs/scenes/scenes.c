/* Seeded programs of several threads, whose values and codes depend on the order of their calls.
 *
 *   scenes cuda|opencl FIRST_SEED COUNT
 *
 * In each scene one thread queues work and makes a blocking call. Once it is waiting, others queue
 * more, record the event again or begin a capture. It prints a line for each scene. */
#include "scenes.h"

#include "base/hash.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define DEADLOCK (2000 * MS)
enum deed { OVERWRITE, NEED_THE_RETURN, RECORD, OTHER_STREAM, CAPTURE, DEEDS };
enum { MOST_DEEDS = 4, OTHERS = 2 };

static const struct api *api;
static uint64_t dice;

static struct {
    int stream, how, mode, deeds;
    enum deed deed[MOST_DEEDS];
    int code[MOST_DEEDS], end_capture;
    clockid_t waiter_clock;
    pid_t waiter;
    _Atomic int64_t called_at_cpu;
    _Atomic int next; /* deed */
    _Atomic bool returned;
} scene;

static int roll(int sides)
{
    dice = ll_hash(dice, 1);
    return (int)((dice >> 20) % (uint64_t)sides);
}

static int64_t cpu_of_waiter(void)
{
    struct timespec t;
    clock_gettime(scene.waiter_clock, &t);
    return t.tv_sec * 1000 * MS + t.tv_nsec;
}

static bool waiter_sleeps(void)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", scene.waiter);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    return strstr(line, ") S ");
}

/* A busy machine may keep a thread from its call for any time, so no clock can tell. */
static void await_the_call(void)
{
    for (int asleep = 0; !scene.returned && asleep < 3; usleep(300)) {
        if (scene.called_at_cpu && cpu_of_waiter() - scene.called_at_cpu > MS)
            return;
        asleep = scene.called_at_cpu && waiter_sleeps() ? asleep + 1 : 0;
    }
}

static int act(enum deed deed, int value)
{
    switch (deed) {
    case OVERWRITE:
        return api->store(scene.stream, 0, value, false);
    case NEED_THE_RETURN:
        return api->store(scene.stream, DEADLOCK, value, true);
    case RECORD:
        return api->record(scene.stream);
    case OTHER_STREAM:
        return api->store((scene.stream + 1) % STREAMS, MS, value, false);
    default:
        return api->begin_capture(scene.mode);
    }
}

/* The other threads take the deeds in turn. */
static void *meddle(void *first)
{
    api->join();
    await_the_call();
    for (int i = (int)(intptr_t)first; i < scene.deeds; i += OTHERS) {
        while (scene.next != i)
            usleep(100);
        scene.code[i] = act(scene.deed[i], 222 + i);
        scene.next++;
        while (scene.deed[i] == CAPTURE && !scene.returned)
            usleep(100);
        if (scene.deed[i] == CAPTURE)
            scene.end_capture = api->end_capture();
    }
    return NULL;
}

static void write_scene(uint64_t seed)
{
    dice = seed;
    memset(&scene, 0, sizeof scene);
    scene.stream = roll(STREAMS);
    scene.how = roll(api->waits);
    scene.mode = roll(3);
    for (int most = 1 + roll(MOST_DEEDS); scene.deeds < most;) {
        enum deed deed = (enum deed)roll(DEEDS);
        if ((deed == NEED_THE_RETURN || deed == CAPTURE) && !api->keeps_to_its_work(scene.how))
            deed = OVERWRITE;
        scene.deed[scene.deeds++] = deed;
        if (deed == CAPTURE)
            break;
    }
    scene.waiter = gettid();
    pthread_getcpuclockid(pthread_self(), &scene.waiter_clock);
}

static void play(uint64_t seed)
{
    write_scene(seed);
    api->set_gate(false);
    pthread_t others[OTHERS];
    for (intptr_t i = 0; i < OTHERS; i++)
        pthread_create(&others[i], NULL, meddle, (void *)i);
    int queued = 0, seen = 0;
    for (int left = roll(3); left >= 0; left--)
        queued |= api->store(scene.stream, (left ? roll(3) : 8 + roll(8)) * MS, 111 - left, false);
    queued |= api->record(scene.stream);
    scene.called_at_cpu = cpu_of_waiter();
    int code = api->wait(scene.how, scene.stream, &seen);
    api->set_gate(true);
    scene.returned = true;
    for (int i = 0; i < OTHERS; i++)
        pthread_join(others[i], NULL);

    printf("seed %llu: queued=%d wait%d=%d read=%d", (unsigned long long)seed, queued, scene.how,
           code, seen);
    for (int i = 0; i < scene.deeds; i++)
        printf(" deed%d=%d", scene.deed[i], scene.code[i]);
    printf(" end_capture=%d cells", scene.end_capture);
    for (int stream = 0; stream < STREAMS; stream++) {
        code = api->settle(stream, &seen);
        printf(" %d/%d", seen, code);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    api = strcmp(argv[1], scenes_cuda.name) ? &scenes_opencl : &scenes_cuda;
    api->open();
    uint64_t first = strtoull(argv[2], NULL, 10), count = strtoull(argv[3], NULL, 10);
    for (uint64_t seed = first; seed < first + count; seed++)
        play(seed);
    return 0;
}
