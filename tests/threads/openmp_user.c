/* openmp_user STEP...: uses OpenMP in the ways named, and prints a line of JSON for each burst.
 * It is also built as a library, whose `bursts` the program calls. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 2, BURSTS = 12, GAP_US = 20000 };

static double cpu_seconds(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

/* Clang passes each shared variable as an argument, and those after the third on the stack. */
static double region(int round, pthread_t *worker)
{
    double parts[THREADS] = {0}, a = round, b = 0.1, c = 0.3, d = 0.7, e = 1.1, f = 1.3, g = 1.7;
#pragma omp parallel num_threads(THREADS)
    {
        int me = omp_get_thread_num();
        if (me)
            *worker = pthread_self();
#pragma omp for schedule(static)
        for (int i = 0; i < 1000; i++)
            parts[me] += (a + b * i) / (c + d * i) + e * f / (g + i);
    }
    return parts[0] * 3 + parts[1];
}

/* `idle` is the CPU time that the worker used while there was no work. */
void bursts(void);
void bursts(void)
{
    double sum = 0, idle = 0;
    int kept_errno = 1;
    for (int round = -2; round < BURSTS; round++) {
        pthread_t worker = pthread_self();
        clockid_t clock;
        errno = EDOM;
        sum += region(round, &worker);
        kept_errno &= round < 0 || errno == EDOM;
        pthread_getcpuclockid(worker, &clock);
        double before = cpu_seconds(clock);
        usleep(GAP_US);
        idle += round < 0 ? 0 : cpu_seconds(clock) - before;
    }
    printf("{\"sum\": \"%a\", \"threads\": %d, \"errno\": %d, \"idle\": %f}\n", sum,
           count_threads(), kept_errno, idle);
    fflush(stdout);
}

static void call(void *library, const char *name, int argument)
{
    void (*function)(int) = (void (*)(int))dlsym(library, name);
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    function(argument);
}

static void go_on_in_child(void)
{
    int status = 1;
    pid_t child = fork();
    if (child) {
        waitpid(child, &status, 0);
        _exit(status != 0);
    }
}

/* Prints how often a thread slept in a round, on average. */
static void crowd(void)
{
    enum { ROUNDS = 600 };
    struct rusage before, after;
    pthread_t worker;
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS / 2)
            getrusage(RUSAGE_SELF, &before);
        region(round, &worker);
        for (double until = cpu_seconds(CLOCK_THREAD_CPUTIME_ID) + 4e-4;
             cpu_seconds(CLOCK_THREAD_CPUTIME_ID) < until;)
            continue;
    }
    getrusage(RUSAGE_SELF, &after);
    printf("{\"sleeps\": %f}\n", (double)(after.ru_nvcsw - before.ru_nvcsw) / (ROUNDS / 2.0));
}

static void *bursts_in_thread(void *unused)
{
    bursts();
    return unused;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        pthread_t thread;
        if (!strcmp(argv[i], "bursts"))
            bursts();
        else if (!strcmp(argv[i], "crowd"))
            crowd();
        else if (!strcmp(argv[i], "fork"))
            go_on_in_child();
        else if (!strcmp(argv[i], "thread"))
            i +=
                pthread_create(&thread, NULL, bursts_in_thread, NULL) || pthread_join(thread, NULL);
        else if (!strcmp(argv[i], "blocktime"))
            call(RTLD_DEFAULT, "kmp_set_blocktime", 100);
        else if (!strcmp(argv[i], "as-ggml"))
            setenv("KMP_BLOCKTIME", "200", 0);
        else
            call(dlopen(argv[i] + 1, *argv[i] == '+' ? RTLD_NOW : RTLD_LAZY), "bursts", 0);
    }
    return 0;
}
