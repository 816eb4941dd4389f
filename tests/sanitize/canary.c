/* Commits the fault that its argument names, to show that a sanitizer's report gets through. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile int number = INT_MAX;
static char *volatile block;

static void *allocate(void *unused)
{
    block = malloc(8);
    return unused;
}

/* In threads, so that no stale copy of a pointer stays on the main stack. */
static void allocate_twice(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, allocate, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    const char *fault = argc == 2 ? argv[1] : "";
    if (!strcmp(fault, "undefined-behavior"))
        number = number + 1;
    else
        allocate_twice(); /* both a race and a leak */
    if (!strcmp(fault, "heap-buffer-overflow"))
        block[8] = 0;
    return 0;
}
