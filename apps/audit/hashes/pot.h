/* The pot file: a line of hash:password for each hash found, as John the Ripper keeps it.
 * Any number of runs may share one. */
#ifndef AUDIT_HASHES_POT_H
#define AUDIT_HASHES_POT_H

#include "hashes/table.h"

#include <sys/types.h>

/* Gets each password of a hash in the table. */
typedef int audit_pot_visitor(void *context, uint32_t hash, const char *password, size_t size);

/* A file that does not exist is empty. */
int audit_pot_read(const char *path, const struct audit_table *table, audit_pot_visitor *visit,
                   void *context);

struct audit_pot {
    const char *path;
    const struct audit_table *table;
    int fd;
    off_t seen; /* the lines before this have been read */
    struct audit_arena waiting;
    bool is_unsynced;
};

int audit_pot_open(struct audit_pot *pot, const char *path, const struct audit_table *table);
void audit_pot_close(struct audit_pot *pot);

/* Visits the lines that are new since the last call. */
int audit_pot_follow(struct audit_pot *pot, audit_pot_visitor *visit, void *context);

/* Lines wait in memory for a flush, and are safe from a loss of power after a sync. */
int audit_pot_add(struct audit_pot *pot, uint32_t hash, const char *password, size_t size);
int audit_pot_flush(struct audit_pot *pot);
int audit_pot_sync(struct audit_pot *pot);

#endif
