/* A block's keys as the kernel reads them: launch.h has the layout. */
#ifndef AUDIT_FORMATS_DES_ROWS_H
#define AUDIT_FORMATS_DES_ROWS_H

#include "formats/des/launch.h"
#include "formats/des/places.h"

struct des_rows {
    struct des_place places[DES_PLACES];
    uint32_t first_row[DES_PLACES];
    size_t words_at, bytes;
};

/* Fails if the block has too many words. The plan points into the block. */
int audit_des_plan_rows(const struct audit_block *block, struct des_rows *rows);
void audit_des_fill_rows(const struct audit_block *block, const struct des_rows *rows,
                         void *memory);

/* Fills in all that tells a launch how to find the keys from candidate `first` on. */
void audit_des_aim_launch(const struct audit_block *block, const struct des_rows *rows,
                          uint64_t first, struct des_launch *launch);

#endif
