/* The built-in statistics: rules of thumb, not counts. People write a pronounceable word, may
 * begin it with a capital, and put digits and marks at its end.
 * Stored positions depend on every number here. */
#include "candidates/statistics.h"
#include "support/array.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LOWER "aeionrlstmcdhubkygpjvfwzxq"
#define UPPER "AEIONRLSTMCDHUBKYGPJVFWZXQ"
#define DIGITS "1203985476"
#define MARKS "!.@_-*#$ ?&+%/,=;:)('\"<>[]^~`\\{}|"

/* Each kind is listed likeliest first. */
static const struct {
    const char *name, *characters;
} sets[] = {
    {"ASCII", LOWER DIGITS UPPER MARKS},
    {"LM_ASCII", UPPER DIGITS MARKS},
    {"Alnum", LOWER DIGITS UPPER},
    {"Alpha", LOWER UPPER},
    {"LowerNum", LOWER DIGITS},
    {"UpperNum", UPPER DIGITS},
    {"LowerSpace", LOWER " "},
    {"Lower", LOWER},
    {"Upper", UPPER},
    {"Digits", DIGITS},
};

const char *audit_statistics_name(size_t index)
{
    return index < AUDIT_COUNT(sets) ? sets[index].name : NULL;
}

static double by_rank(const char *kind, int character, double flatness)
{
    return flatness / (flatness + (double)(strchr(kind, character) - kind));
}

static double letter_weight(int letter, int place)
{
    double weight = by_rank(LOWER, letter, 5);
    bool is_vowel = strchr("aeiou", letter);
    if (place == 0 && is_vowel)
        return weight / 3;
    return place == 1 && is_vowel ? weight * 2 : weight;
}

static double weight_of(int character, int place, int length, bool has_lower)
{
    int from_end = length - 1 - place;
    if (islower(character))
        return letter_weight(character, place);
    if (isupper(character))
        return letter_weight(tolower(character), place) * (!has_lower ? 1 : place ? 0.03 : 0.2);
    if (isdigit(character))
        return by_rank(DIGITS, character, 4) * (from_end < 2 ? 1.5 : from_end < 4 ? 0.6 : 0.3);
    return by_rank(MARKS, character, 1) * (from_end ? 0.02 : 0.2);
}

static void fill(const char *characters, struct audit_statistics *statistics)
{
    static const double lengths[] = {0.01, 0.02, 0.05, 0.3, 2, 4, 22, 18, 24, 12, 8, 4, 3};
    bool has_lower = strchr(characters, 'a');
    statistics->count = (uint32_t)strlen(characters);
    for (uint32_t i = 0; i < statistics->count; i++)
        statistics->characters[i] = (uint32_t)characters[i];
    for (int length = 0; length <= AUDIT_STATISTICS_LENGTH; length++) {
        statistics->lengths[length] = length < (int)AUDIT_COUNT(lengths)
                                          ? lengths[length]
                                          : statistics->lengths[length - 1] / 2;
        for (int place = 0; place < length; place++)
            for (uint32_t i = 0; i < statistics->count; i++)
                statistics->weights[length][place][i] =
                    weight_of(characters[i], place, length, has_lower);
    }
}

bool audit_statistics_built_in(const char *name, struct audit_statistics *statistics)
{
    for (size_t i = 0; i < AUDIT_COUNT(sets); i++)
        if (!strcasecmp(name, sets[i].name)) {
            fill(sets[i].characters, statistics);
            return true;
        }
    return false;
}
