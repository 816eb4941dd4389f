/* Waiting for peers, through the wait engine. */
#ifndef LULL_LIB_REMOTE_WAIT_H
#define LULL_LIB_REMOTE_WAIT_H

#include "lib/remote/transport.h"

/* What a poll finds, unless it is a negative errno. MOVING: not done, but there is traffic. */
enum { LL_POLL_IDLE, LL_POLL_MOVING, LL_POLL_DONE };
enum { LL_WAIT_EXPIRED = 1 };

/* Polls until done. Returns 0, LL_WAIT_EXPIRED or the poll's error. */
int ll_remote_wait(struct ll_transport *transport, int (*poll)(void *context), void *context,
                   int64_t timeout);

/* Sleeps until a peer asks something, or `until`. Returns 1 or 0 for those two, or -ENOTSUP at
 * once if the transport has no descriptor. */
int ll_remote_block(struct ll_transport *transport, int64_t until);

#endif
