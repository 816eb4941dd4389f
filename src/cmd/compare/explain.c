/* Profiling both sides of a comparison, to name the calls behind the gap. */
#include "cmd/compare/explain.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/store.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/process.h"
#include "cmd/common/children/scratch.h"

#include <dirent.h>
#include <jansson.h>
#include <lull/lull.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIME_TO_REPORT (600 * LL_S)
enum { LARGEST_REPORT = 64 << 20 };

struct path {
    char text[PATH_MAX + 16];
};

static struct path profile_path(const char *folder, int index)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%d", folder, index + 1);
    return path;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Returns their count, or -1 and sets errno. */
static int count_files(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    if (count >= 0)
        free(entries);
    return count;
}

int explain_prepare_folder(const char *folder)
{
    int status = ll_make_folders(folder, 0777);
    if (status)
        return status;
    int count = count_files(folder);
    if (count < 0)
        return ll_fail(errno, "cannot use the folder %.300s: %s", folder, strerror(errno));
    return count ? ll_fail(EEXIST, "the folder %.300s is not empty", folder) : 0;
}

static int profile(struct comparison *comparison, int index, char *self, const char *folder)
{
    const struct variant *variant = &comparison->variants[index];
    struct path out = profile_path(folder, index);
    char *command[] = {self,     "run", "--quiet", "--wait", "off", "--out",
                       out.text, "--",  "/bin/sh", "-c",     "--",  (char *)variant->command,
                       NULL};
    struct sample sample;
    int status = sample_begin();
    if (status)
        return status;
    status = compare_run_once(comparison, variant, command, NULL, &sample);
    sample_end();
    return status ? ll_fail(-status, "the profiled run of [%d] %s", index + 1, lull_error()) : 0;
}

static int by_size_of_change(const void *a, const void *b)
{
    double x = fabs(((const struct call_change *)a)->change_s);
    double y = fabs(((const struct call_change *)b)->change_s);
    return (x < y) - (x > y);
}

/* Keeps the largest changes either way: time often moves from one call to another. */
static int take_changes(struct variant *variant, json_t *report)
{
    json_t *changes = json_object_get(report, "changes");
    if (!json_is_array(changes))
        return ll_fail(EPROTO, "lull report gave no list of changes");
    struct call_change largest[COMPARE_MOST_CHANGES + 1];
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        struct call_change *change = &largest[count];
        const char *name;
        if (json_unpack(json_array_get(changes, i), "{ss sF sF sF}", "name", &name, "before_s",
                        &change->before_s, "after_s", &change->after_s, "change_s",
                        &change->change_s))
            return ll_fail(EPROTO, "lull report gave a change without its times");
        snprintf(change->name, sizeof change->name, "%s", name);
        qsort(largest, count + 1, sizeof *largest, by_size_of_change);
        count += count < COMPARE_MOST_CHANGES;
    }
    memcpy(variant->changes, largest, count * sizeof *largest);
    variant->change_count = (int)count;
    variant->explained = true;
    return 0;
}

static int read_changes(struct comparison *comparison, int index, char *self, const char *folder)
{
    struct path before = profile_path(folder, 0), after = profile_path(folder, index);
    /* A command that makes no MPI or GPU call leaves no profile. */
    if (!count_files(before.text) || !count_files(after.text)) {
        comparison->variants[index].explained = true;
        return 0;
    }
    char *text = malloc(LARGEST_REPORT);
    if (!text)
        return ll_fail(ENOMEM, "out of memory");
    char *command[] = {self, "report", "--json", "--", before.text, after.text, NULL};
    int status = ll_process_capture(command, text, LARGEST_REPORT, TIME_TO_REPORT);
    json_t *report = json_loads(text, 0, NULL);
    if (!status)
        status = take_changes(&comparison->variants[index], report);
    json_decref(report);
    free(text);
    return status;
}

static int explain_in(struct comparison *comparison, const char *folder)
{
    char self[PATH_MAX];
    int status = ll_path_of_self(self);
    bool have_baseline = false;
    for (int i = 1; !status && i < comparison->count; i++) {
        enum ll_verdict verdict = ll_verdict_of(comparison->variants[i].ratio);
        if (!comparison->variants[i].pairs ||
            (comparison->count > 2 && verdict != LL_FASTER && verdict != LL_SLOWER))
            continue;
        if (!have_baseline)
            status = profile(comparison, 0, self, folder);
        have_baseline = true;
        if (!status)
            status = profile(comparison, i, self, folder);
        if (!status)
            status = read_changes(comparison, i, self, folder);
    }
    return status;
}

int explain_gaps(struct comparison *comparison, const char *folder)
{
    if (folder)
        return explain_in(comparison, folder);
    char scratch[PATH_MAX];
    int status = ll_scratch_make(scratch);
    if (status)
        return status;
    status = explain_in(comparison, scratch);
    ll_scratch_remove(scratch);
    return status;
}
