/* Comma-separated lists of names, and the filters that libfabric, UCX and Open MPI make of them. */
#ifndef LULL_CMD_COMMON_HOST_NAMES_H
#define LULL_CMD_COMMON_HOST_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { LL_NAME_SIZE = 64, LL_NAMES_SIZE = 512 };

/* Copies the next name and moves `*list` past it. False at the end.
 * A ';' separates too, as in libfabric's "tcp;ofi_rxm". */
bool ll_names_next(const char **list, char name[LL_NAME_SIZE]);

/* Whether a name is in both lists, in any letter case. */
bool ll_names_meet(const char *a, const char *b);

/* Adds `name` unless it is there already or does not fit. */
void ll_names_add(char list[LL_NAMES_SIZE], const char *name);

/* Whether `filter` lets through the thing that goes by any of `aliases`.
 * NULL and "" let everything through, and a leading '^' makes it a list of what to leave out. */
bool ll_filter_admits(const char *filter, const char *aliases);

#endif
