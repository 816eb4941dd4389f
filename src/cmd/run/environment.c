/* The variables that put a command, and everything that it starts, under Lull. */
#include "cmd/run/environment.h"

#include "base/error.h"
#include "cmd/common/children/paths.h"
#include "engine/job/job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOOK_LIBRARY "liblull-hook.so"

enum end { FRONT, BACK };

/* Adds `item` to a list in a variable, unless it is there already. */
static int add(const char *variable, const char *separator, const char *item, enum end end)
{
    const char *old = getenv(variable);
    old = old ? old : "";
    size_t length = strlen(item);
    for (const char *at = old; (at = strstr(at, item)); at++)
        if ((at == old || at[-1] == *separator) && (!at[length] || at[length] == *separator))
            return 0;
    char *joined;
    if (asprintf(&joined, "%s%s%s", end == FRONT ? item : old, *old ? separator : "",
                 end == FRONT ? old : item) < 0)
        return ll_fail(ENOMEM, "no memory to set %s", variable);
    int status = setenv(variable, joined, 1) ? ll_fail(ENOMEM, "no memory to set %s", variable) : 0;
    free(joined);
    return status;
}

/* This list is the one that --tune files fill: unlike mca_base_env_list, it does not forbid the
 * user's own -x. */
static int forward_by_open_mpi_4(const char *variable)
{
    const char *list = "OMPI_MCA_mca_base_env_list_internal", *value = getenv(variable);
    const char *delimiter = getenv("OMPI_MCA_mca_base_env_list_delimiter");
    delimiter = delimiter ? delimiter : ";";
    if (!value || !strchr(value, '=') || strstr(value, delimiter))
        return add(list, delimiter, variable, BACK);
    /* Given a name alone, it would take such a value for an assignment of its own. */
    char *assignment;
    if (asprintf(&assignment, "%s=%s", variable, value) < 0)
        return ll_fail(ENOMEM, "no memory to set %s", list);
    int status = add(list, delimiter, assignment, BACK);
    free(assignment);
    return status;
}

/* Version 5 ignores that list, and has PMIx gather the variables. It would honour
 * mca_base_env_list, but that breaks version 4, and loses values with an '=' in them. */
static int forward_by_open_mpi_5(const char *variable)
{
    const char *list = "PMIX_MCA_pmdl_ompi_include_envars";
    setenv(list, "OMPI_*,OPAL_*", 0); /* PMIx's default, which the list replaces */
    return add(list, ",", variable, BACK);
}

/* Open MPI passes to other hosts only the variables that it is told to. */
static int forward(const char *variable)
{
    int status = forward_by_open_mpi_4(variable);
    return status ? status : forward_by_open_mpi_5(variable);
}

static int preload(void)
{
    char path[PATH_MAX];
    int status = ll_path_of_part(HOOK_LIBRARY, path);
    if (status)
        return status;
    /* The loader splits LD_PRELOAD at blanks and colons, and knows no quoting. */
    if (strpbrk(path, " :")) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return ll_fail(errno, "cannot open %s: %s", path, strerror(errno));
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
    }
    /* Last, so that another preloaded tool still sees the program's own calls. */
    status = add("LD_PRELOAD", ":", path, BACK);
#ifdef LL_SANITIZER_RUNTIME /* An instrumented hook needs its runtime ahead of libc. */
    status = status ? status : add("LD_PRELOAD", ":", LL_SANITIZER_RUNTIME, FRONT);
#endif
    /* AddressSanitizer refuses to start behind any preloaded library unless told this. */
    status = status ? status : add("ASAN_OPTIONS", ":", "verify_asan_link_order=0", BACK);
    status = status ? status : forward("ASAN_OPTIONS");
    return status ? status : forward("LD_PRELOAD");
}

int ll_environment_prepare(const struct ll_settings *settings, const char *job_address)
{
    int status = preload();
    for (int id = 0; !status && id < LL_SETTING_COUNT; id++) {
        const char *variable = ll_setting_table[id].variable;
        struct ll_label label = ll_setting_label(id, settings->value[id]);
        setenv(variable,
               ll_setting_table[id].type == LL_TYPE_TEXT ? ll_setting_text(id) : label.text, 1);
        status = forward(variable);
    }
    if (!status && job_address) {
        setenv(LL_JOB_VARIABLE, job_address, 1);
        status = forward(LL_JOB_VARIABLE);
    }
    return status;
}
