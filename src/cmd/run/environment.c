/* The variables that put a command, and everything that it starts, under Lull. */
#include "cmd/run/environment.h"

#include "base/error.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/preload.h"
#include "engine/job/launcher.h"
#include "engine/job/ledger/part.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    int status = ll_path_of_part(LL_HOOK_LIBRARY, path);
    if (status)
        return status;
    /* The loader splits LD_PRELOAD at blanks and colons, and knows no quoting. */
    if (strpbrk(path, " :")) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return ll_fail(errno, "cannot open %s: %s", path, strerror(errno));
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
    }
    ll_preload_drop_hook(); /* The site's may be another release. */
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

static int pass_on(const char *variable, const char *value)
{
    return setenv(variable, value, 1) ? ll_fail(ENOMEM, "no memory to set %s", variable)
                                      : forward(variable);
}

/* Every process reads the files again, for the rules that name it, and a variable would beat those.
 * But other hosts may lack the user's file, so what no rule of the user's changes goes along. */
static int pass_on_settings(const struct ll_config *config)
{
    int status = 0;
    for (int id = 0; !status && id < LL_SETTING_COUNT; id++) {
        const struct ll_setting *setting = &ll_setting_table[id];
        struct ll_label label = ll_setting_label(id, config->settings.value[id]);
        if (config->source[id] > LL_FROM_USER ||
            (config->source[id] == LL_FROM_USER && !config->in_users_rule[id]))
            status = pass_on(setting->variable,
                             setting->type == LL_TYPE_TEXT ? ll_setting_text(id) : label.text);
    }
    return status;
}

/* A pipe has been read to its end, and its name may be one of the program's own descriptors. */
static int pass_on_file(const char *variable, const char *path)
{
    char real[PATH_MAX];
    struct stat file;
    if (!path || !*path)
        return 0;
    bool plain = realpath(path, real) && stat(real, &file) == 0 && S_ISREG(file.st_mode);
    return pass_on(variable, plain ? real : "/dev/null");
}

static int pass_on_job(const struct ll_job_handle *handle)
{
    const struct ll_account *account = &handle->job->account;
    char launch[24];
    snprintf(launch, sizeof launch, "%" PRIx64, account->launch);
    int status = pass_on(LL_JOB_VARIABLE, handle->address);
    status = status ? status : pass_on(LL_LAUNCH_VARIABLE, launch);
    return status || !*account->hosts_folder ? status
                                             : pass_on(LL_HOSTS_VARIABLE, account->hosts_folder);
}

int ll_environment_prepare(const struct ll_config *config, const struct ll_job_handle *job)
{
    int status = preload();
    status = status ? status : pass_on_settings(config);
    status = status ? status : pass_on_file(LL_CONFIG_VARIABLE, config->chosen_file);
    status = status ? status : pass_on_file(LL_SITE_VARIABLE, getenv(LL_SITE_VARIABLE));
    return status || !job ? status : pass_on_job(job);
}
