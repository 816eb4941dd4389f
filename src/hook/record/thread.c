/* Making a runtime's state for a thread. */
#include "hook/record/thread.h"

#include "hook/loader/state.h"
#include "hook/record/place.h"

void *hook_thread_create(const struct hook_runtime *runtime, void *home)
{
    struct hook_thread *thread = hook_state_create(home, runtime->thread_size, NULL);
    if (thread) {
        if (!runtime->names_itself)
            ll_self_uses(runtime->name);
        hook_python_look_for();
        thread->recorder = recorder_of_thread();
    }
    return thread;
}
