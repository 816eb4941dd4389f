/* Plays OpenMP steps, each given as KIND:WORK:SKEW:GAP:COUNT, and prints a result and a time for
 * each.
 *
 * A step repeats COUNT times. Each thread works for about WORK microseconds, the last one for SKEW
 * more. Then one thread spends GAP microseconds alone: at work, or asleep if GAP is negative.
 * Floating-point parts are added in the threads' order, so that a result shows the team's size and
 * the static schedule, and no timing. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_THREADS = 256, STEPS_IN_A_MICROSECOND = 500, ITEMS_PER_THREAD = 4 };

struct step {
    long work, skew, gap, count;
};

static struct {
    _Alignas(64) double sum;
} parts[MOST_THREADS];
static _Atomic uint64_t total;

static uint64_t work(long microseconds, uint64_t seed)
{
    uint64_t state = seed + 1;
    for (long k = 0; k <= microseconds * STEPS_IN_A_MICROSECOND; k++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}

static void do_share(const struct step *step, long round)
{
    int threads = omp_get_num_threads(), me = omp_get_thread_num();
    double sum = (double)work(me == threads - 1 ? step->skew : 0, 0) * 0x1p-64;
#pragma omp for schedule(static) nowait
    for (long i = 0; i < threads * ITEMS_PER_THREAD; i++)
        sum += 1 / (1 + (double)(work(step->work / ITEMS_PER_THREAD, (uint64_t)(round + i)) >> 40));
    parts[me].sum += sum;
}

static void spend_gap(const struct step *step)
{
    long asleep = -step->gap;
    if (asleep > 0)
        nanosleep(&(struct timespec){asleep / 1000000, asleep % 1000000 * 1000}, NULL);
    else
        total += work(step->gap, 0);
}

static void regions(const struct step *step)
{
    for (long round = 0; round < step->count; round++) {
#pragma omp parallel
        do_share(step, round);
        spend_gap(step);
    }
}

static void barriers(const struct step *step)
{
#pragma omp parallel
    for (long round = 0; round < step->count; round++) {
        do_share(step, round);
#pragma omp barrier
#pragma omp master
        spend_gap(step);
#pragma omp barrier
    }
}

static void dynamic(const struct step *step)
{
    for (long round = 0; round < step->count; round++) {
        long items = omp_get_max_threads() * ITEMS_PER_THREAD;
#pragma omp parallel for schedule(dynamic)
        for (long i = 0; i < items; i++)
            total += work(step->work / ITEMS_PER_THREAD + (i ? 0 : step->skew), (uint64_t)i);
        spend_gap(step);
    }
}

static void tasks(const struct step *step)
{
#pragma omp parallel
#pragma omp single
    for (long round = 0; round < step->count; round++) {
        for (long i = 0; i < omp_get_num_threads(); i++) {
#pragma omp task firstprivate(i)
            total += work(step->work + (i ? 0 : step->skew), (uint64_t)i);
        }
#pragma omp taskwait
        spend_gap(step);
    }
}

static void locks(const struct step *step)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    for (long round = 0; round < step->count; round++) {
        do_share(step, round);
        omp_set_lock(&lock);
        total += work(step->skew, 0);
        omp_unset_lock(&lock);
#pragma omp critical
        spend_gap(step);
    }
    omp_destroy_lock(&lock);
}

static void ordered(const struct step *step)
{
#pragma omp parallel for ordered schedule(static, 1)
    for (long round = 0; round < step->count; round++) {
        uint64_t own = work(step->work, (uint64_t)round);
#pragma omp ordered
        {
            total = total * 31 + own;
            spend_gap(step);
        }
    }
}

static void nested(const struct step *step)
{
    omp_set_max_active_levels(2);
    for (long round = 0; round < step->count; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
        total += work(step->work, (uint64_t)omp_get_num_threads());
        spend_gap(step);
    }
}

static const struct {
    const char *name;
    void (*play)(const struct step *step);
} kinds[] = {{"regions", regions}, {"barriers", barriers}, {"dynamic", dynamic}, {"tasks", tasks},
             {"locks", locks},     {"ordered", ordered},   {"nested", nested}};

static void play(int number, char *text)
{
    const char *name = strsep(&text, ":");
    long fields[4] = {0};
    for (int i = 0; text && i < 4; i++)
        fields[i] = atol(strsep(&text, ":"));
    size_t kind = 0;
    while (strcmp(kinds[kind].name, name) != 0) {
        if (++kind == sizeof kinds / sizeof *kinds) {
            fprintf(stderr, "there is no kind of step '%s'\n", name);
            exit(2);
        }
    }
    double began = omp_get_wtime(), sum = 0;
    kinds[kind].play(&(struct step){fields[0], fields[1], fields[2], fields[3]});
    double took = omp_get_wtime() - began;
    for (int i = 0; i < MOST_THREADS; i++)
        sum += parts[i].sum;
    printf("%d %a/%llx %.6f\n", number, sum, (unsigned long long)total, took);
}

int main(int argc, char **argv)
{
    if (omp_get_max_threads() > MOST_THREADS)
        omp_set_num_threads(MOST_THREADS);
    for (int i = 1; i < argc; i++)
        play(i, argv[i]);
    return 0;
}
