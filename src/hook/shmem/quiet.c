/* Quiets, which a program may call after every single access.
 *
 * Even a wrapper that only jumps then takes 2% of the rate. So after a long run of quiets that did
 * not wait, their caller reaches the library directly. Should one of those wait after all, it
 * spins, and all later ones are hooked again, for good. */
#include "hook/shmem/shmem.h"

#include "hook/imports.h"

#include <errno.h>
#include <pthread.h>

enum { PROMPT_QUIETS_TO_BYPASS = 65536 };

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static const struct hook_call *_Atomic bypassed; /* the latest, or NULL while all are hooked */
static bool has_stalled;

static void bypass(struct hook_call *row, const void *caller)
{
    pthread_mutex_lock(&changing);
    if (!has_stalled) {
        hook_bypass(row, caller);
        bypassed = row;
    }
    pthread_mutex_unlock(&changing);
}

word osh_quiet(struct osh_thread *thread, struct hook_call *row, word argument, const void *caller)
{
    thread->call = row;
    thread->turns_taken = 0;
    word result = ((word(*)(word))row->real)(argument);
    thread->call = NULL;
    if (thread->waiting)
        osh_end_wait(thread);
    thread->prompt_quiets = thread->turns_taken ? 0 : thread->prompt_quiets + 1;
    if (thread->prompt_quiets == PROMPT_QUIETS_TO_BYPASS)
        bypass(row, caller);
    return result;
}

void osh_saw_stall(void)
{
    if (!bypassed)
        return;
    int saved = errno;
    pthread_mutex_lock(&changing);
    if (!has_stalled)
        osh_redirect_imports(bypassed->real);
    has_stalled = true;
    bypassed = NULL;
    pthread_mutex_unlock(&changing);
    errno = saved;
}
