/* sbox-search: looks for small circuits for the S-boxes of DES. See apps/audit/docs/speed.md. */
#include "emit.h"
#include "formula.h"
#include "search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USAGE = 2, MAX_SECONDS = 1000000 };

static struct population population;

static int usage(void)
{
    fprintf(stderr,
            "usage: sbox-search improve STATE INPUTS SECONDS THREADS\n"
            "       sbox-search merge STATE OTHER_STATE\n"
            "       sbox-search emit STATE\n"
            "INPUTS, those of one instruction, is 2 or 3. SECONDS is 0 to %d, THREADS 1 to %d.\n",
            MAX_SECONDS, MAX_THREADS);
    return USAGE;
}

static bool read_number(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return end != text && !*end && value >= least && value <= most;
}

static int improve(const char *path, char **numbers)
{
    int inputs, seconds, threads, total = 0;
    if (!read_number(numbers[0], 2, 3, &inputs) ||
        !read_number(numbers[1], 0, MAX_SECONDS, &seconds) ||
        !read_number(numbers[2], 1, MAX_THREADS, &threads))
        return usage();
    /* Writing first shows a bad path before the time is spent. */
    if (!(access(path, F_OK) || population_read(&population, path)) ||
        !population_write(&population, path))
        return EXIT_FAILURE;
    enum machine machine = inputs == 3 ? THREE_INPUTS : TWO_INPUTS;
    search(&population, machine, seconds, threads);
    for (int box = 0; box < BOXES; box++) {
        int cost = circuit_cost(population_best(&population, machine, box));
        printf("%d %c ", cost, box < BOXES - 1 ? '+' : '=');
        total += cost;
    }
    printf("%d\n", total);
    return population_write(&population, path) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int merge(const char *path, const char *other)
{
    bool merged = population_read(&population, path) && population_read(&population, other) &&
                  population_write(&population, path);
    return merged ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int emit_best(const char *path)
{
    if (!population_read(&population, path))
        return EXIT_FAILURE;
    for (int machine = 0; machine < MACHINES; machine++)
        for (int box = 0; box < BOXES; box++)
            if (!population_best(&population, machine, box)) {
                fprintf(stderr, "sbox-search: %s has no circuit of %d inputs for box %d\n", path,
                        machine_inputs(machine), box + 1);
                return EXIT_FAILURE;
            }
    emit(&population, stdout);
    return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int count, char **words)
{
    formula_start();
    if (count == 6 && !strcmp(words[1], "improve"))
        return improve(words[2], words + 3);
    if (count == 4 && !strcmp(words[1], "merge"))
        return merge(words[2], words[3]);
    if (count == 3 && !strcmp(words[1], "emit"))
        return emit_best(words[2]);
    return usage();
}
