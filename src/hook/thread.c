/* The hooks' state for one thread. */
#include "hook/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

LL_THREAD_LOCAL struct hook_thread *hook_this_thread;
static pthread_key_t key;

static void destroy(void *thread)
{
    hook_this_thread = NULL;
    free(thread);
}

static void create_key(void)
{
    pthread_key_create(&key, destroy);
}

struct hook_thread *hook_thread_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, create_key);
    hook_this_thread = calloc(1, sizeof *hook_this_thread);
    pthread_setspecific(key, hook_this_thread);
    errno = saved;
    return hook_this_thread;
}
