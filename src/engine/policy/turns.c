/* What the timing of a library's turns says: see turns.h. */
#include "engine/policy/turns.h"

/* A large message moves through shared memory a piece per turn, and nobody tells Lull. A turn is
 * slow if it takes this much more than a few times the quickest. */
#define TIME_FOR_A_PIECE (2 * LL_US)
enum { SLOW_FACTOR = 4 };
/* One slow turn may be an interrupt; these many, each soon after the last, are work. */
enum { SLOW_TURNS_FOR_WORK = 4 };
#define SLOW_TURN_MEMORY (200 * LL_US)
/* One turn is work by itself if it takes this much more, and ranks share cores: slow turns are then
 * far apart, and a rank may do all that it can in the first after a sleep. That turn is also slow
 * for want of a warm cache, the more so the longer the sleep. */
#define TIME_FOR_MANY_PIECES (15 * LL_US)
enum { SLEEP_PER_COLD_TIME = 50 };

bool ll_turns_show_work(struct ll_turns *turns, int64_t now)
{
    int64_t took = now - turns->left_at;
    if (!turns->left_at)
        return false;
    if (!turns->slept && (!turns->quickest || took < turns->quickest))
        turns->quickest = took;
    int64_t more = took - SLOW_FACTOR * turns->quickest;
    if (turns->crowded && turns->greedy &&
        more >= TIME_FOR_MANY_PIECES + turns->slept / SLEEP_PER_COLD_TIME)
        return true;
    if (more < TIME_FOR_A_PIECE || turns->slept)
        return false;
    if (now - took - turns->slow_since > SLOW_TURN_MEMORY)
        turns->slow = 0;
    turns->slow_since = now;
    return ++turns->slow >= SLOW_TURNS_FOR_WORK;
}
