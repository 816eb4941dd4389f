/* Reads a file of counts, and smooths them so that nothing is ruled out. */
#include "candidates/statistics.h"

#include "support/error.h"
#include "text/json.h"

#include <string.h>

enum { LENGTH = AUDIT_STATISTICS_LENGTH };

/* What a length that was never seen counts as, and how many words' worth of the characters'
 * overall shares each place gets. Stored positions depend on both. */
#define UNSEEN_LENGTH 0.01
#define SMOOTHING 2.0

static bool read_characters(const json_t *list, struct audit_statistics *statistics)
{
    size_t count = json_array_size(list);
    if (!count || count > AUDIT_STATISTICS_CHARACTERS)
        return false;
    statistics->count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        json_int_t character = json_integer_value(json_array_get(list, i));
        if (character <= 0 || character >= AUDIT_NO_CHARACTER)
            return false;
        statistics->characters[i] = (uint32_t)character;
    }
    return true;
}

static bool read_count(const json_t *value, double *count)
{
    *count = (double)json_integer_value(value);
    return json_is_integer(value) && *count >= 0;
}

static bool read_length(const json_t *entry, struct audit_statistics *statistics, double *totals)
{
    const json_t *places = json_object_get(entry, "places");
    size_t length = json_array_size(places);
    if (length > LENGTH ||
        !read_count(json_object_get(entry, "words"), &statistics->lengths[length]))
        return false;
    for (size_t place = 0; place < length; place++)
        for (size_t i = 0; i < statistics->count; i++) {
            double *count = &statistics->weights[length][place][i];
            if (!read_count(json_array_get(json_array_get(places, place), i), count))
                return false;
            totals[i] += *count;
        }
    return true;
}

static void smooth(struct audit_statistics *statistics, const double *totals)
{
    double all = 0;
    for (size_t i = 0; i < statistics->count; i++)
        all += totals[i] + 1;
    for (size_t length = 0; length <= LENGTH; length++) {
        statistics->lengths[length] += UNSEEN_LENGTH;
        for (size_t place = 0; place < length; place++)
            for (size_t i = 0; i < statistics->count; i++)
                statistics->weights[length][place][i] += SMOOTHING * (totals[i] + 1) / all;
    }
}

static bool read_counts(const json_t *root, struct audit_statistics *statistics)
{
    const json_t *lengths = json_object_get(root, "lengths");
    double totals[AUDIT_STATISTICS_CHARACTERS] = {0};
    bool valid =
        json_is_array(lengths) && read_characters(json_object_get(root, "characters"), statistics);
    for (size_t i = 0; valid && i < json_array_size(lengths); i++)
        valid = read_length(json_array_get(lengths, i), statistics, totals);
    if (valid)
        smooth(statistics, totals);
    return valid;
}

int audit_statistics_read(const char *path, struct audit_statistics *statistics)
{
    memset(statistics, 0, sizeof *statistics);
    json_t *root;
    int status = audit_json_load(path, &root);
    if (status == -ENOENT)
        return audit_fail(EINVAL,
                          "'%s' is neither a file from --make-charset nor a name that "
                          "--list=inc-modes shows",
                          path);
    if (status)
        return status;
    json_int_t version = json_integer_value(json_object_get(root, "format"));
    bool valid = version == 1 && read_counts(root, statistics);
    json_decref(root);
    if (version > 1)
        return audit_fail(EINVAL, "%s is from a newer lull-audit", path);
    return valid ? 0 : audit_fail(EINVAL, "%s is damaged, or not from --make-charset", path);
}
