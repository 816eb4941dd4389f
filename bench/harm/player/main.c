/* An MPI program that plays a list of steps: player FOLDER
 *
 * Reads FOLDER/steps. After each step, a rank adds a line of results to FOLDER/RANK, and rank 0
 * the step's seconds to FOLDER/times. Steps share nothing, so any of them can be dropped. */
#include "step.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void (*const PLAY[])(struct part *) = {
    [W_pingpong] = play_pingpong,
    [W_ring] = play_ring,
    [W_sendrecv] = play_sendrecv,
    [W_replace] = play_sendrecv,
    [W_farm] = play_farm,
    [W_barrier] = barrier,
    [W_bcast] = play_collective,
    [W_reduce] = play_collective,
    [W_allreduce] = play_collective,
    [W_scan] = play_collective,
    [W_gather] = play_collective,
    [W_scatter] = play_collective,
    [W_allgather] = play_collective,
    [W_alltoall] = play_collective,
    [W_split] = play_split,
    [W_fence] = play_fence,
    [W_counter] = play_counter,
    [W_flag] = play_flag,
    [W_busy] = play_busy,
    [W_handoff] = play_handoff,
};

static _Thread_local struct part *playing;
static MPI_Errhandler own_handler;

static void count_own(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    playing->own_handler_calls++;
}

static void count_world(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    playing->world_handler_calls++;
}

static void *play(void *argument)
{
    struct part *part = playing = argument;
    enum call call = part->step.call;
    bool thinks_inside = call == W_split || call >= W_flag;
    for (part->round = 0; part->round < part->step.repeat; part->round++) {
        if (!thinks_inside)
            think(part);
        /* So that a round that moves nothing cannot hide behind the one before. */
        /* Rounds send different data, except in a farm, whose ranks drift apart. */
        part->out[0] += call != W_farm;
        PLAY[call](part);
        note_data(part, part->in, sizeof(double));
    }
    barrier(part);
    return NULL;
}

static bool prepare(struct part *part, const struct step *step)
{
    playing = part;
    part->step = *step;
    MPI_Comm_dup(MPI_COMM_WORLD, &part->comm);
    MPI_Comm_set_errhandler(part->comm,
                            step->handler == W_counts ? own_handler : MPI_ERRORS_RETURN);
    MPI_Comm_rank(part->comm, &part->rank);
    MPI_Comm_size(part->comm, &part->ranks);
    make_buffers(part);
    return open_window(part);
}

static void conclude(struct part *part, FILE *results)
{
    playing = part;
    note_data(part, part->in, part->size);
    note_data(part, part->out, part->size);
    close_window(part);
    free_buffers(part);
    MPI_Comm_free(&part->comm);
    fprintf(results,
            "data=%016" PRIx64 " statuses=%016" PRIx64 " errors=%d class=%d handlers=%d,%d; ",
            part->data, part->statuses, part->errors, part->error_class, part->own_handler_calls,
            part->world_handler_calls);
}

/* Returns the seconds that it took, without making and digesting the data. */
static double play_step(const struct step *step, FILE *results)
{
    int count = step->threads;
    struct part *parts = allocate(count * sizeof *parts);
    pthread_t *threads = allocate(count * sizeof *threads);
    for (int i = 0; i < count; i++)
        if (!prepare(parts + i, step))
            parts[i].step.repeat = 0;

    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    for (int i = 1; i < count; i++)
        if (pthread_create(threads + i, NULL, play, parts + i))
            MPI_Abort(MPI_COMM_WORLD, 1);
    play(parts);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    double seconds = MPI_Wtime() - began;

    for (int i = 0; i < count; i++)
        conclude(parts + i, results);
    fputc('\n', results);
    free(threads);
    free(parts);
    return seconds;
}

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    setvbuf(file, NULL, _IOLBF, 0);
    return file;
}

/* The lowest that will do, because a library takes other paths at each level. */
static int thread_level(FILE *steps)
{
    int level = MPI_THREAD_SINGLE;
    char line[512];
    while (fgets(line, sizeof line, steps)) {
        struct step step = parse_step(line);
        if (step.threads > 1)
            level = MPI_THREAD_MULTIPLE;
        else if (step.call == W_handoff && level == MPI_THREAD_SINGLE)
            level = MPI_THREAD_FUNNELED;
    }
    rewind(steps);
    return level;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: player FOLDER\n", stderr);
        return 2;
    }
    FILE *steps = open_in(argv[1], "steps", "r");
    int level = thread_level(steps), given, rank;
    MPI_Init_thread(NULL, NULL, level, &given);
    if (given < level)
        MPI_Abort(MPI_COMM_WORLD, 1);

    MPI_Errhandler world_handler;
    MPI_Comm_create_errhandler(count_own, &own_handler);
    MPI_Comm_create_errhandler(count_world, &world_handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, world_handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, world_handler);

    char line[512];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(line, sizeof line, "%d", rank);
    FILE *results = open_in(argv[1], line, "w");
    FILE *times = rank ? NULL : open_in(argv[1], "times", "w");
    while (fgets(line, sizeof line, steps)) {
        struct step step = parse_step(line);
        double seconds = play_step(&step, results);
        if (times)
            fprintf(times, "%.9f\n", seconds);
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    return MPI_Finalize();
}
