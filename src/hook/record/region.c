/* Stretches of a program that it names itself. Lull's Python module finds this by its name. */
#include "hook/record/recorder.h"

HOOK_EXPORT void lull_hook_region(const char *name, int64_t length_ns);

void lull_hook_region(const char *name, int64_t length_ns)
{
    struct recorder *recorder = recorder_of_thread();
    if (recorder)
        recorder_add_region(recorder, name, ll_max(length_ns, 0));
}
