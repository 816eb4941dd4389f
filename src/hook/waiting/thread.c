/* The hooks' state for one thread. */
#include "hook/waiting/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

LL_THREAD_LOCAL struct hook_thread *hook_this_thread;
static pthread_key_t key;

static void destroy(void *state)
{
    struct hook_thread *thread = state;
    hook_this_thread = NULL;
    if (thread->recorder)
        recorder_destroy(thread->recorder);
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
    void *memory = NULL;
    if (!posix_memalign(&memory, PAGE, sizeof *hook_this_thread)) {
        hook_this_thread = memset(memory, 0, sizeof *hook_this_thread);
        hook_this_thread->recorder = recorder_create();
    }
    pthread_setspecific(key, hook_this_thread);
    errno = saved;
    return hook_this_thread;
}

void hook_thread_forget(void)
{
    hook_this_thread = NULL;
    pthread_setspecific(key, NULL);
}
