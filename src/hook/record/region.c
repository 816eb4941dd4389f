/* Stretches of a program that it names itself. Lull's Python module finds this by its name. */
#include "hook/record/recorder.h"
#include "hook/waiting/thread.h"

HOOK_EXPORT void lull_hook_region(const char *name, int64_t length_ns);

void lull_hook_region(const char *name, int64_t length_ns)
{
    struct hook_thread *thread = hook_thread();
    if (thread && thread->recorder)
        recorder_add_region(thread->recorder, name, ll_max(length_ns, 0));
}
