/* The data that a step moves, and the digests of what came back. */
#include "step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNTOUCHED = 0x11111111 };

void *allocate(size_t size)
{
    void *memory = calloc(size + 1, 1);
    if (!memory) {
        perror("player");
        exit(1);
    }
    return memory;
}

static uint64_t mixed(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15 + 1;
    return digest ^ digest >> 29;
}

static MPI_Datatype make_type(enum type type)
{
    MPI_Datatype made;
    switch (type) {
    case W_double:
        return MPI_DOUBLE;
    case W_unsigned:
        return MPI_UNSIGNED;
    case W_byte:
        return MPI_BYTE;
    case W_vector:
        MPI_Type_vector(4, 8, 16, MPI_DOUBLE, &made);
        break;
    default:
        MPI_Type_create_struct(2, (int[]){3, 2}, (MPI_Aint[]){0, 16},
                               (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &made);
    }
    MPI_Type_commit(&made);
    return made;
}

void make_buffers(struct part *part)
{
    int size;
    MPI_Aint start, extent;
    part->type = make_type(part->step.type);
    MPI_Type_size(part->type, &size);
    MPI_Type_get_extent(part->type, &start, &extent);

    /* These calls divide the bytes among the ranks. */
    int shares = part->step.call >= W_gather && part->step.call <= W_alltoall ? part->ranks : 1;
    part->count = (part->step.bytes / shares + size - 1) / size;
    /* One element more, which a truncated message has. */
    size_t doubles = (size_t)(part->count + 1) * extent * shares / sizeof(double) + 1;
    part->size = doubles * sizeof(double);
    part->out = allocate(part->size);
    part->in = memset(allocate(part->size), 0x22, part->size);

    /* Every digit is used, so that a sum in another order has another value. */
    for (size_t i = 0; i < doubles; i++)
        ((double *)part->out)[i] = (double)mixed(mixed(1, part->rank), i) / 0x1p64 - 0.5;
}

void free_buffers(struct part *part)
{
    if (part->step.type >= W_vector)
        MPI_Type_free(&part->type);
    free(part->out);
    free(part->in);
}

void note_data(struct part *part, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, size - at < sizeof word ? size - at : sizeof word);
        part->data = mixed(part->data, word);
    }
}

/* Shows which fields a call leaves alone. */
MPI_Status blank_status(void)
{
    MPI_Status status;
    memset(&status, UNTOUCHED & 0xff, sizeof status);
    return status;
}

/* MPICH's codes hold a place in a ring of messages, so only their classes can be compared. */
static int class_of(int code)
{
    int class = code;
    if (code != UNTOUCHED)
        MPI_Error_class(code, &class);
    return class;
}

/* A sum, because messages from MPI_ANY_SOURCE come in any order. */
void note_status(struct part *part, const MPI_Status *status)
{
    int count = UNTOUCHED;
    if (status->MPI_SOURCE != UNTOUCHED)
        MPI_Get_count(status, part->type, &count);
    uint64_t envelope = mixed(mixed(1, status->MPI_SOURCE), status->MPI_TAG);
    part->statuses += mixed(mixed(envelope, class_of(status->MPI_ERROR)), count);
}

bool succeeded(struct part *part, int code)
{
    if (code != MPI_SUCCESS) {
        part->errors++;
        part->error_class = class_of(code);
    }
    return code == MPI_SUCCESS;
}
