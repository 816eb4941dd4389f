/* A run of the program's own polls that find nothing: see own_loop.h. */
#include "engine/policy/own_loop.h"

enum {
    /* Most runs end soon, or turn out to be work, and examining one takes a microsecond. */
    MISSES_BEFORE_LOOK = 16,
    MISSES_BETWEEN_LOOKS = 256,
    /* Seeing a poll takes 30 ns, which a loop with little work between its polls would feel. */
    POLLS_UNSEEN = 1024,
    POLLS_UNSEEN_BETWEEN_OFFERS = 15,
    /* Most runs are over in a few polls, and seeing one begin and end takes 100 ns. */
    POLLS_UNSEEN_AT_FIRST = 256,
    /* Offers that have not ended the run are unlikely to, so they come this share of its age apart.
     */
    OFFER_SPACING = 8,
};
/* A loop that spends longer between its polls is plainly at work, or sleeps by itself. */
#define WIDEST_SPIN (20 * LL_US)
/* A switch of process takes a few microseconds from a loop that works between its polls. */
#define SHORTEST_TIME_BETWEEN_OFFERS (50 * LL_US)
#define LONGEST_TIME_BETWEEN_OFFERS (1 * LL_MS)

bool ll_own_loop_look_is_due(const struct ll_own_loop *loop)
{
    return loop->misses >=
           (loop->looked_at ? loop->looked_after + MISSES_BETWEEN_LOOKS : MISSES_BEFORE_LOOK);
}

int64_t ll_own_loop_look(struct ll_own_loop *loop, int64_t now)
{
    int64_t polls = (int64_t)(loop->misses - loop->looked_after), time = now - loop->looked_at;
    bool spun = loop->looked_at && time < polls * WIDEST_SPIN;
    loop->looked_at = now;
    loop->looked_after = loop->misses;
    return spun ? time : 0;
}

bool ll_own_loop_offers(struct ll_own_loop *loop, int64_t now)
{
    if (!loop->begun)
        loop->begun = now;
    return now - loop->offered_at >= ll_clamp((now - loop->begun) / OFFER_SPACING,
                                              SHORTEST_TIME_BETWEEN_OFFERS,
                                              LONGEST_TIME_BETWEEN_OFFERS);
}

unsigned ll_own_loop_first_skip(bool offers_core)
{
    return offers_core ? 0 : POLLS_UNSEEN_AT_FIRST;
}

unsigned ll_own_loop_skip(struct ll_own_loop *loop, bool offers_core)
{
    unsigned unseen = offers_core ? POLLS_UNSEEN_BETWEEN_OFFERS : POLLS_UNSEEN;
    loop->misses += unseen;
    return unseen;
}
