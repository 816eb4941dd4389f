/* The auditor's JSON files. The input is tried as a session, which must save as it was read and
 * give its options again; as a list of searches; and as statistics, whose weights are positive. */
#include "candidates/statistics.h"
#include "cli/options.h"
#include "support.h"

#include <math.h>

/* Reads a session's arguments as options, and saves those into `saved`. */
static int pass_through_options(const struct audit_session *session, struct audit_session *saved)
{
    struct audit_options options;
    audit_options_init(&options);
    int status = audit_options_read(&options, session->arguments, session->argument_count,
                                    AUDIT_ALL_OPTIONS);
    REQUIRE(status || !audit_options_save(&options, saved));
    audit_options_free(&options);
    return status;
}

static void require_same_arguments(const struct audit_session *a, const struct audit_session *b)
{
    REQUIRE(a->argument_count == b->argument_count);
    for (size_t i = 0; i < a->argument_count; i++)
        REQUIRE(!strcmp(a->arguments[i], b->arguments[i]));
}

static void check_options(const struct audit_session *session)
{
    struct audit_session once = {0}, twice = {0};
    if (!pass_through_options(session, &once)) {
        REQUIRE(!pass_through_options(&once, &twice));
        require_same_arguments(&once, &twice);
    }
    audit_session_close(&once);
    audit_session_close(&twice);
}

static void check_saving(const struct audit_session *session)
{
    struct audit_session again = {0};
    char line[AUDIT_STATUS_SIZE], line_again[AUDIT_STATUS_SIZE];
    REQUIRE(!audit_session_write(session));
    REQUIRE(!audit_session_locate(&again, session->path) && !audit_session_read(&again));
    require_same_arguments(session, &again);
    REQUIRE(!strcmp(again.directory, session->directory));
    REQUIRE(again.job_count == session->job_count &&
            !memcmp(again.jobs, session->jobs, sizeof again.jobs));
    struct audit_standing first = audit_session_standing(session),
                          second = audit_session_standing(&again);
    REQUIRE(first.mark.position == second.mark.position);
    audit_standing_line(&first, line);
    audit_standing_line(&second, line_again);
    REQUIRE(!strcmp(line, line_again) && !strstr(line, "nan") && !strstr(line, " -"));
    audit_session_close(&again);
}

static void try_session(const char *path)
{
    struct audit_session session = {0};
    REQUIRE(!audit_session_locate(&session, path));
    if (audit_session_read(&session)) {
        REQUIRE(strstr(audit_error(), path));
    } else {
        check_options(&session);
        check_saving(&session);
    }
    audit_session_close(&session);
}

static void try_searches(char *path)
{
    const struct audit_files files = {(const char *[]){"hashes"}, 1};
    json_t *records;
    *strrchr(path, '.') = '\0';
    audit_history_find(path, &files, &audit_nt, &records);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *search = json_object_get(json_array_get(records, i), "search");
        REQUIRE(json_is_object(json_object_get(search, "options")));
    }
    json_decref(records);
    free(path);
}

static void try_statistics(const char *path)
{
    static struct audit_statistics statistics;
    if (audit_statistics_read(path, &statistics))
        return;
    for (int length = 0; length <= AUDIT_STATISTICS_LENGTH; length++)
        for (int place = 0; place < length; place++)
            for (uint32_t i = 0; i < statistics.count; i++) {
                double weight = statistics.weights[length][place][i];
                REQUIRE(weight > 0 && isfinite(weight) && statistics.lengths[length] > 0);
            }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_session(fuzz_file("session.rec", data, size));
    try_searches(strdup(fuzz_file("pot.searches", data, size)));
    /* Clearing the statistics takes longer than all the rest. */
    if (memmem(data, size, "lengths", strlen("lengths")))
        try_statistics(fuzz_file("charset", data, size));
    return 0;
}
