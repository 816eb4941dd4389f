/* Memory that lasts as long as a thread: see state.h. */
#include "hook/loader/state.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A state starts a page, so that a call touches only one. */
enum { PAGE = 4096 };

/* Follows its state. */
struct keeping {
    struct keeping *next;
    void **home;
    void (*end)(void *state);
};

static pthread_key_t key;

static void end_thread(void *first)
{
    for (struct keeping *keeping = first, *next; keeping; keeping = next) {
        void *state = *keeping->home;
        *keeping->home = NULL;
        if (keeping->end)
            keeping->end(state);
        next = keeping->next;
        free(state);
    }
}

/* Nothing is freed, as the fork may have come from within a call that uses it. */
static void forget_in_child(void)
{
    for (struct keeping *keeping = pthread_getspecific(key); keeping; keeping = keeping->next)
        *keeping->home = NULL;
    pthread_setspecific(key, NULL);
}

static void create_key(void)
{
    pthread_key_create(&key, end_thread);
    pthread_atfork(NULL, NULL, forget_in_child);
}

void *hook_state_create(void *home, size_t size, void (*end)(void *state))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, create_key);
    size_t room = (size + sizeof(void *) - 1) & -sizeof(void *);
    void *state = NULL;
    if (!posix_memalign(&state, PAGE, room + sizeof(struct keeping))) {
        struct keeping *keeping = (struct keeping *)((char *)memset(state, 0, size) + room);
        *keeping = (struct keeping){pthread_getspecific(key), home, end};
        pthread_setspecific(key, keeping);
        *keeping->home = state;
    }
    errno = saved;
    return state;
}
