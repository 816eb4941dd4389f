/* The hashes that are still sought. Any thread may use it. */
#ifndef AUDIT_HASHES_GOAL_H
#define AUDIT_HASHES_GOAL_H

#include "hashes/table.h"

struct audit_goal;

int audit_goal_create(const struct audit_table *table, struct audit_goal **goal);
void audit_goal_destroy(struct audit_goal *goal);

/* Returns false if the hash had been dropped before. */
bool audit_goal_drop(struct audit_goal *goal, uint32_t hash);

uint32_t audit_goal_hashes(const struct audit_goal *goal);
uint32_t audit_goal_salts(const struct audit_goal *goal);

/* The salt's targets, among which some may have been dropped; NULL once all have.
 * Valid for as long as the goal. */
const struct audit_targets *audit_goal_targets(struct audit_goal *goal, uint32_t salt);

#endif
