/* Tunes the tile of a matrix transpose on the CPU with <lull/tune.h>. */
#include <lull/tune.h>
#include <lull/wait.h>
#include <stdio.h>
#include <string.h>

enum { N = 1024, SIZES = 9 };
static float in[N][N], out[N][N];

static void transpose(int rows, int columns)
{
    for (int top = 0; top < N; top += rows)
        for (int left = 0; left < N; left += columns)
            for (int y = top; y < top + rows; y++)
                for (int x = left; x < left + columns; x++)
                    out[x][y] = in[y][x];
}

static int fits_cache(void *context, const double *point)
{
    (void)context;
    return point[0] * point[1] <= 16384;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    (void)context;
    memset(out, 0, sizeof out);
    int64_t start = lull_now();
    transpose((int)point[0], (int)point[1]);
    sample->time_ms = (double)(lull_now() - start) / 1e6;
    if (out[N - 1][0] != in[0][N - 1])
        sample->outcome = LULL_WRONG_OUTPUT;
    return 0;
}

int main(void)
{
    const double sizes[SIZES] = {1, 2, 4, 8, 16, 32, 64, 128, 256};
    const struct lull_tune_options options = {
        .size = sizeof options, .measure = measure, .evaluations = 30};
    struct lull_space *space;
    struct lull_tuning *tuning = NULL;
    in[0][N - 1] = 1;

    int failed = lull_space_create(&space) ||
                 lull_space_add_parameter(space, LULL_NUMBERS, sizes, SIZES) ||
                 lull_space_add_parameter(space, LULL_NUMBERS, sizes, SIZES);
    if (!failed) {
        lull_space_constrain(space, fits_cache, NULL);
        failed = lull_tune(space, &options, &tuning) != 0;
    }
    if (failed) {
        fprintf(stderr, "%s\n", lull_error());
    } else {
        const struct lull_tune_trial *best = lull_tuning_best(tuning);
        printf("%g by %g takes %.3f ms\n", best->point[0], best->point[1], best->race_ms);
    }
    lull_tuning_destroy(tuning);
    lull_space_destroy(space);
    return failed;
}
