/* Memory that lasts as long as a thread: see state.h. */
#include "hook/loader/state.h"

#include "base/aside.h"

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

struct request {
    void **home;
    size_t size;
    void (*end)(void *state);
};

static void create(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct request *request = context;
    pthread_once(&once, create_key);
    size_t room = (request->size + sizeof(void *) - 1) & -sizeof(void *);
    void *state;
    if (*request->home || posix_memalign(&state, PAGE, room + sizeof(struct keeping)))
        return; /* A signal handler may just have made it. */
    struct keeping *keeping = (struct keeping *)((char *)memset(state, 0, room) + room);
    *keeping = (struct keeping){pthread_getspecific(key), request->home, request->end};
    pthread_setspecific(key, keeping);
    *request->home = state;
}

void *hook_state_create(void *home, size_t size, void (*end)(void *state))
{
    ll_aside(create, &(struct request){home, size, end});
    return *(void **)home;
}
