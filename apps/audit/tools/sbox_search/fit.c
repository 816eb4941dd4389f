/* Gates can meet a goal only if what they read tells every input of `on` from every input of
 * `off`. That is a hitting-set problem, and branching on its shortest clauses finds all its
 * solutions after trying very few sets. */
#include "fit.h"

#include "random.h"

#include <limits.h>

enum {
    MAX_READ = 5,
    NODE_SCORE = 256,
    NOISE = 2 * NODE_SCORE,
    BUDGET = 100,
    SHORT_PERCENT = 40,      /* of the pool, in a clause that is worth keeping */
    IDLE_INPUT_PERCENT = 30, /* of fits that are also tried with a needless input */
};

/* Runs through the numbers of a set's bits. */
#define LL_EACH(bit, set)                                                         \
    for (uint64_t left_ = (set), bit; left_ && (bit = __builtin_ctzll(left_), 1); \
         left_ &= left_ - 1)

struct hunt {
    const struct problem *problem;
    int gates, most_kept;
    int budget; /* sets still to look at */
    int read[MAX_READ];
    int best_score;
    struct fit *best;
};

static bool decides(uint64_t value, struct goal goal)
{
    value &= goal.on | goal.off;
    return (value == goal.on) | (value == goal.off);
}

int fit_node(const struct problem *problem)
{
    int found = 0, chosen = -1;
    LL_EACH (node, problem->pool)
        if (decides(problem->circuit->values[node], problem->goal) &&
            !random_below(problem->random, ++found))
            chosen = node;
    return chosen;
}

static uint64_t cell_of(unsigned entry, uint64_t a, uint64_t b, uint64_t c)
{
    return (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
}

uint8_t fit_table(struct goal goal, uint64_t a, uint64_t b, uint64_t c, uint64_t *random)
{
    unsigned table = 0, spare = random_bits(random), used = (a ? 4 : 0) | (b ? 2 : 0) | (c ? 1 : 0);
    for (unsigned entry = 0; entry < 8; entry++) {
        unsigned like = entry & used;
        uint64_t cell = cell_of(like, a, b, c);
        bool is_one = cell & goal.on, is_free = !(cell & goal.off);
        table |= (is_one | (is_free & spare >> like)) << entry;
    }
    return table;
}

static void transpose(uint64_t rows[64])
{
    uint64_t low = 0xffffffff;
#pragma GCC unroll 6
    for (int step = 32; step; step /= 2, low ^= low << step)
        for (int base = 0; base < 64; base += 2 * step)
            for (int i = base; i < base + step; i++) {
                uint64_t moved = (rows[i] >> step ^ rows[i + step]) & low;
                rows[i] ^= moved << step;
                rows[i + step] ^= moved;
            }
}

void fit_prepare(struct problem *problem)
{
    uint64_t *columns = problem->columns, off[64], all[32 * 32 + 1];
    for (int node = 0; node < 64; node++)
        columns[node] = problem->pool >> node & 1 ? problem->circuit->values[node] : 0;
    transpose(columns);

    int off_count = 0, count = 0,
        longest = __builtin_popcountll(problem->pool) * SHORT_PERCENT / 100;
    LL_EACH (input, problem->goal.off)
        off[off_count++] = columns[input];
    LL_EACH (input, problem->goal.on)
        for (int i = 0; i < off_count; i++) {
            all[count] = columns[input] ^ off[i];
            count += __builtin_popcountll(all[count]) <= longest;
        }

    /* Keeps the shortest, in order. */
    int starts[MAX_NODES + 2] = {0};
    for (int i = 0; i < count; i++)
        starts[__builtin_popcountll(all[i]) + 1]++;
    for (int length = 1; length <= longest; length++)
        starts[length] += starts[length - 1];
    for (int i = 0; i < count; i++) {
        int at = starts[__builtin_popcountll(all[i])]++;
        if (at < MAX_CLAUSES)
            problem->clauses[at] = all[i];
    }
    problem->clause_count = count < MAX_CLAUSES ? count : MAX_CLAUSES;
}

/* The parts of the goal that these nodes leave undecided. Returns how many there are. */
static int split_goal(const struct problem *problem, const int *nodes, int count,
                      struct goal *parts)
{
    int part_count = 1;
    parts[0] = problem->goal;
    for (int i = 0; i < count; i++) {
        struct goal halves[(1 << MAX_READ) + 1];
        uint64_t value = problem->circuit->values[nodes[i]];
        int kept = 0;
        for (int half = 0; half < 2 * part_count; half++, value = ~value) {
            struct goal part = {parts[half / 2].on & value, parts[half / 2].off & value};
            halves[kept] = part;
            kept += (part.on != 0) & (part.off != 0);
        }
        for (part_count = 0; part_count < kept; part_count++)
            parts[part_count] = halves[part_count];
    }
    return part_count;
}

static struct gate make_gate(const struct problem *problem, struct goal goal, const int *nodes,
                             int count)
{
    struct gate gate;
    uint64_t values[3];
    for (int i = 0; i < 3; i++) {
        gate.in[i] = nodes[i < count ? i : 0];
        values[i] = i < count ? problem->circuit->values[nodes[i]] : 0;
    }
    gate.table = fit_table(goal, values[0], values[1], values[2], problem->random);
    return gate;
}

/* The inner gate must decide each part that the outer one's other inputs leave, either way up. */
static bool make_two_gates(const struct problem *problem, const int outer[2], const int inner[3],
                           struct fit *fit)
{
    const uint64_t *values = problem->circuit->values;
    struct goal parts[4], spread[4] = {{0}};
    int count = split_goal(problem, outer, 2, parts);
    if (!count)
        return false;
    for (unsigned entry = 0; entry < 8; entry++) {
        uint64_t cell = cell_of(entry, values[inner[0]], values[inner[1]], values[inner[2]]);
        for (int i = 0; i < count; i++) {
            spread[i].on |= cell & parts[i].on ? cell : 0;
            spread[i].off |= cell & parts[i].off ? cell : 0;
        }
    }
    unsigned start = random_bits(problem->random);
    for (unsigned tried = 0; tried < 1u << (count - 1); tried++) {
        struct goal goal = {0};
        for (int i = 0; i < count; i++) {
            bool turned = (tried ^ start) >> i & 1;
            goal.on |= turned ? spread[i].off : spread[i].on;
            goal.off |= turned ? spread[i].on : spread[i].off;
        }
        if (goal.on & goal.off)
            continue;
        fit->inner = make_gate(problem, goal, inner, 3);
        fit->outer = (struct gate){{outer[0], outer[1]},
                                   fit_table(problem->goal, values[outer[0]], values[outer[1]],
                                             gate_value(&fit->inner, values), problem->random)};
        return true;
    }
    return false;
}

/* Tries each way to share five nodes between two gates; one node may stand twice among them. */
static bool share_out(const struct problem *problem, const int read[MAX_READ], struct fit *fit)
{
    static const uint8_t ways[10][5] = {
        {0, 1, 2, 3, 4}, {0, 2, 1, 3, 4}, {0, 3, 1, 2, 4}, {0, 4, 1, 2, 3}, {1, 2, 0, 3, 4},
        {1, 3, 0, 2, 4}, {1, 4, 0, 2, 3}, {2, 3, 0, 1, 4}, {2, 4, 0, 1, 3}, {3, 4, 0, 1, 2}};
    int start = random_below(problem->random, 10);
    for (int tried = 0; tried < 10; tried++) {
        int nodes[MAX_READ];
        for (int i = 0; i < MAX_READ; i++)
            nodes[i] = read[ways[(start + tried) % 10][i]];
        if (make_two_gates(problem, nodes, nodes + 2, fit))
            return true;
    }
    return false;
}

static bool make_fit(const struct hunt *hunt, int count)
{
    const struct problem *problem = hunt->problem;
    if (hunt->gates == 1) {
        hunt->best->outer = make_gate(problem, problem->goal, hunt->read, count);
        return true;
    }
    int read[MAX_READ], start = random_below(problem->random, count);
    for (int tried = 0; tried < (count < MAX_READ ? count : 1); tried++) {
        for (int i = 0; i < MAX_READ; i++)
            read[i] = hunt->read[i < count ? i : (start + tried + i) % count];
        if (share_out(problem, read, hunt->best))
            return true;
    }
    return false;
}

/* Takes the nodes read so far if they score best yet and do meet the goal. */
static void consider(struct hunt *hunt, int count, uint64_t kept)
{
    int score =
        __builtin_popcountll(kept) * NODE_SCORE + random_below(hunt->problem->random, NOISE);
    struct goal parts[1 << MAX_READ];
    hunt->budget--;
    if (score < hunt->best_score && !split_goal(hunt->problem, hunt->read, count, parts) &&
        make_fit(hunt, count))
        hunt->best_score = score;
}

/* For when the short clauses are all met: one that is not, or all ones if the goal is met. */
static uint64_t missed_clause(const struct hunt *hunt, int count)
{
    const uint64_t *columns = hunt->problem->columns;
    struct goal parts[1 << MAX_READ];
    if (!split_goal(hunt->problem, hunt->read, count, parts))
        return UINT64_MAX;
    return columns[__builtin_ctzll(parts->on)] ^ columns[__builtin_ctzll(parts->off)];
}

static uint64_t rotate_right(uint64_t bits, unsigned by)
{
    return bits >> by | bits << (-by & 63);
}

/* `clauses` are those that the first `count` nodes read do not meet. */
static void extend(struct hunt *hunt, int count, uint64_t kept, uint64_t allowed,
                   const uint64_t *clauses, int clause_count)
{
    const struct problem *problem = hunt->problem;
    int room = 2 * hunt->gates + 1 - count;
    uint64_t options = clause_count ? clauses[0] : missed_clause(hunt, count);
    if (options == UINT64_MAX) {
        consider(hunt, count, kept);
        if (room > 1 || random_below(problem->random, 100) >= IDLE_INPUT_PERCENT)
            return;
        options = 1ull << random_below(problem->random, problem->circuit->count);
    }
    unsigned turn = random_below(problem->random, problem->circuit->count);
    LL_EACH (bit, rotate_right(options & allowed, turn)) {
        int node = hunt->read[count] = (bit + turn) % 64;
        uint64_t now_kept = kept | problem->keeps[node];
        allowed &= ~(1ull << node);
        if (__builtin_popcountll(now_kept) > hunt->most_kept || hunt->budget < 0)
            continue;
        if (room == 1) {
            consider(hunt, count + 1, now_kept);
            continue;
        }
        uint64_t rest[MAX_CLAUSES + 1];
        int rest_count = 0;
        if (room == 2) {
            /* The last node must meet them all, so they count as one. */
            rest[0] = allowed;
            for (int i = 1; i < clause_count && rest[0]; i += 4)
                for (int j = i; j < i + 4 && j < clause_count; j++)
                    rest[0] &= clauses[j] | -(clauses[j] >> node & 1);
            if (!rest[0])
                continue;
            rest_count = rest[0] != allowed;
        } else {
            for (int i = 1; i < clause_count; i++) {
                rest[rest_count] = clauses[i];
                rest_count += !(clauses[i] >> node & 1);
            }
        }
        extend(hunt, count + 1, now_kept, allowed, rest, rest_count);
    }
}

bool fit_gates(const struct problem *problem, int gates, int most_kept, struct fit *fit)
{
    if (!problem->goal.on || !problem->goal.off)
        return false; /* a constant would do, and no node need be read */
    struct hunt hunt = {problem, gates, most_kept, BUDGET, {0}, INT_MAX, fit};
    extend(&hunt, 0, 0, problem->pool, problem->clauses, problem->clause_count);
    return hunt.best_score < INT_MAX;
}
