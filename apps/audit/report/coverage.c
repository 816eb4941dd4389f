/* Which of the searches on record have tried each hash. */
#include "report/coverage.h"

#include "session/resume.h"
#include "session/tried.h"
#include "text/json.h"

#include <stdlib.h>
#include <string.h>

struct survey {
    struct audit_coverage *coverage;
    const struct audit_passwords *passwords;
    const char *pot;
    json_t *searches;
    struct audit_tried *tried; /* made when first needed */
    uint64_t old_checksum;     /* likewise */
    bool *is_tried;            /* by hash, in the record at hand */
    bool has_own_reason;       /* from a search of these very hashes */
};

static int add_group(struct audit_coverage *self, struct audit_group group)
{
    if (audit_reserve(&self->groups, &self->group_capacity, self->group_count + 1, sizeof group))
        return -ENOMEM;
    self->groups[self->group_count++] = group;
    return 0;
}

/* Moves a hash on to the group that also has the search in this place. */
static int add_search(struct audit_coverage *self, uint32_t hash, size_t search, bool is_complete)
{
    uint32_t parent = self->group_of[hash], child = self->groups[parent].child;
    if (!child || self->groups[child].search != search) {
        child = self->groups[parent].child = (uint32_t)self->group_count;
        if (add_group(self, (struct audit_group){parent, 0, search,
                                                 is_complete || self->groups[parent].has_complete}))
            return -ENOMEM;
    }
    self->group_of[hash] = child;
    return 0;
}

static bool has_same_checksum(struct survey *self, const json_t *record)
{
    const struct audit_table *table = self->passwords->table;
    uint64_t checksum = audit_json_read_checksum(json_object_get(record, "hashes"));
    if (checksum == table->checksum || json_object_get(record, "tried"))
        return checksum == table->checksum;
    if (!self->old_checksum)
        self->old_checksum = audit_version_1_checksum(table);
    return checksum == self->old_checksum;
}

/* Fills in `is_tried`, and returns 1; or 0 if the search tried none of these hashes. Version 1 kept
 * no set, so its searches count only while the hashes are all as they were. */
static int find_tried(struct survey *self, const json_t *record, bool is_same)
{
    const struct audit_table *table = self->passwords->table;
    const json_t *set = json_object_get(record, "tried");
    if (json_integer_value(json_object_get(json_object_get(record, "search"), "candidates")) <= 0)
        return 0;
    if (!set && is_same)
        memset(self->is_tried, true, table->hash_count);
    if (!set)
        return is_same;
    if (!self->tried && audit_tried_open(table, &self->tried))
        return -ENOMEM;
    audit_tried_read(self->tried, self->pot, audit_json_read_checksum(set), self->is_tried);
    return 1;
}

static json_t *reason_from(const json_t *search, bool is_same)
{
    const char *problem = json_string_value(json_object_get(search, "problem"));
    if (!is_same)
        return json_string("the searches on record were of other hashes");
    if (problem)
        return json_sprintf("its search could not test every hash: %s", problem);
    if (json_integer_value(json_object_get(search, "candidates")) > 0 ||
        json_is_true(json_object_get(search, "found_all")))
        return json_string("the result of its search is no longer in or beside the pot file");
    return json_string(json_is_true(json_object_get(search, "complete"))
                           ? "its search had no candidate to try"
                           : "its search stopped before one candidate was tried on every hash");
}

static int take_record(struct survey *self, const json_t *record)
{
    const struct audit_passwords *passwords = self->passwords;
    json_t *search = json_object_get(record, "search");
    bool is_same = has_same_checksum(self, record);
    bool is_complete = json_is_true(json_object_get(search, "complete"));
    size_t place = json_array_size(self->searches), covered = 0, missed = 0;
    int has_tried = find_tried(self, record, is_same);
    if (has_tried < 0)
        return has_tried;
    for (uint32_t hash = 0; has_tried && hash < passwords->table->hash_count; hash++) {
        if (passwords->of_hash[hash].is_known)
            continue;
        ++*(self->is_tried[hash] ? &covered : &missed);
        if (self->is_tried[hash] && add_search(self->coverage, hash, place, is_complete))
            return -ENOMEM;
    }
    if (!is_same && !covered && !json_is_true(json_object_get(record, "shares_a_file")))
        return 0;
    json_object_set_new(search, "same_hashes", json_boolean(is_same || (covered && !missed)));
    json_array_append(self->searches, search);
    if (is_same || !self->has_own_reason) {
        json_decref(self->coverage->reason);
        self->coverage->reason = reason_from(search, is_same);
        self->has_own_reason = is_same;
    }
    return 0;
}

int audit_coverage_find(struct audit_coverage *coverage, const struct audit_passwords *passwords,
                        const struct audit_files *files, const char *pot, json_t *searches)
{
    const struct audit_table *table = passwords->table;
    *coverage = (struct audit_coverage){calloc(table->hash_count, sizeof *coverage->group_of),
                                        .reason = json_string("no search of it is on record")};
    struct survey self = {coverage, passwords, pot, searches,
                          .is_tried = calloc(table->hash_count, sizeof *self.is_tried)};
    json_t *records = NULL;
    int status = coverage->group_of && self.is_tried ? add_group(coverage, (struct audit_group){0})
                                                     : audit_no_memory();
    if (!status)
        status = audit_history_find(pot, files, table->format, &records);
    for (size_t i = 0; i < json_array_size(records) && !status; i++)
        status = take_record(&self, json_array_get(records, i));
    json_decref(records);
    audit_tried_close(self.tried);
    free(self.is_tried);
    return status;
}

void audit_coverage_free(struct audit_coverage *self)
{
    free(self->group_of);
    free(self->groups);
    json_decref(self->reason);
}

json_t *audit_group_searches(const struct audit_coverage *self, uint32_t group)
{
    json_t *places = json_array();
    for (; group; group = self->groups[group].parent)
        json_array_insert_new(places, 0, json_integer((json_int_t)self->groups[group].search));
    return places;
}
