/* Whether the dynamic loader will preload anything into a program. */
#ifndef LULL_CMD_RUN_INSPECT_H
#define LULL_CMD_RUN_INSPECT_H

/* Why it will not, as in "is statically linked"; NULL if it will or if that cannot be told. */
const char *ll_why_unhookable(const char *path);

#endif
