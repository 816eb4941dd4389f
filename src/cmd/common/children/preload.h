/* Keeping a site's preloaded Lull out of this process's children. */
#ifndef LULL_CMD_COMMON_CHILDREN_PRELOAD_H
#define LULL_CMD_COMMON_CHILDREN_PRELOAD_H

#define LL_HOOK_LIBRARY "liblull-hook.so"

/* Takes any Lull out of LD_PRELOAD. */
void ll_preload_drop_hook(void);

#endif
