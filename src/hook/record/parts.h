/* What the parts of the recorder share. The wrappers need recorder.h alone. */
#ifndef LULL_HOOK_RECORD_PARTS_H
#define LULL_HOOK_RECORD_PARTS_H

#include "hook/loader/runtime.h"
#include "hook/record/board.h"
#include "hook/record/recorder.h"

/* ---- clock.c ---- */

/* How long the processor's counter must have run before its rate is known. */
#define RECORD_CALIBRATION (100 * LL_US)
void recorder_start_clock(void);

/* ---- process.c ---- */

struct profile_header *recorder_header(void);

/* Due at `next_update`, so that a killed process leaves figures that are nearly current. */
void recorder_update(struct recorder *recorder);

/* ---- sites.c and moments.c ---- */

/* Returns the site's number, or 0. */
uint32_t sites_add(struct recorder *recorder, const struct record *record, int64_t length);
void moments_add(struct recorder *recorder, const struct record *record, uint32_t site);

/* ---- timeline.c ---- */

void timeline_open(void);
void timeline_add(struct recorder *recorder, const struct record *record, int64_t length);

/* ---- log.c ---- */

void log_call(struct recorder *recorder, const struct record *record);
void log_flush(struct recorder *recorder);

/* ---- log_file.c ---- */

/* A new file in `folder`, or standard error if that is NULL. */
void log_file_open(const char *folder);
bool log_file_is_open(void);
void log_file_write(const char *text, size_t size);

#endif
