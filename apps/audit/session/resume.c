/* Takes a restored session's progress over, from version 1 too. */
#include "session/resume.h"

#include "text/say.h"

#include <string.h>

/* With --format=LM, it took what Windows stores for no LM hash as one more hash. */
uint64_t audit_version_1_checksum(const struct audit_table *table)
{
    if (table->format != &audit_lm)
        return table->checksum;
    struct audit_table old = {.format = &audit_lm};
    struct audit_hash parts[2];
    int status = audit_table_add(&old, 0, "", "", parts, audit_lm.parse(AUDIT_NO_LM, parts));
    for (uint32_t hash = 0; hash < table->hash_count && !status; hash++) {
        audit_table_hash(table, hash, parts);
        status = audit_table_add(&old, 0, "", "", parts, 1);
    }
    uint64_t checksum = status || audit_table_finish(&old) ? table->checksum : old.checksum;
    audit_table_free(&old);
    return checksum;
}

static bool has_same_hashes(const struct audit_saved_job *saved, const struct audit_saved_job *job,
                            const struct audit_hashes *hashes)
{
    const struct audit_table *table = &hashes->tables[audit_format_index(job->format)];
    return saved->hashes_checksum == job->hashes_checksum ||
           (!saved->format && saved->hashes_checksum == audit_version_1_checksum(table));
}

static int refuse(const char *changed)
{
    return audit_fail(ESTALE,
                      "the %s have changed since the session was saved; put them back, or "
                      "start a new search (the pot file keeps what was found)",
                      changed);
}

int audit_session_resume(struct audit_session *self, const struct audit_session *restored,
                         const struct audit_hashes *hashes)
{
    for (size_t i = 0; i < restored->job_count; i++) {
        const struct audit_saved_job *saved = &restored->jobs[i];
        size_t job = 0;
        while (job < self->job_count && !has_same_hashes(saved, &self->jobs[job], hashes))
            job++;
        if (job == self->job_count && (saved->format || !hashes->differs_from_version_1))
            return refuse("hashes");
        if (job == self->job_count)
            audit_say("Note: starting again, for the hashes that the lull-audit which saved the "
                      "session could not read");
        else if (saved->space_checksum != self->jobs[job].space_checksum)
            return refuse("words or statistics");
        else
            self->standings[job] = restored->standings[i];
    }
    memcpy(self->name, restored->name, sizeof self->name);
    memcpy(self->path, restored->path, sizeof self->path);
    return 0;
}
