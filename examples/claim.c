/* Counts the primes below a limit on all ranks, which claim numbers as fast as each can test them.
 * Run it alone, or as `mpiexec -n 4 example-claim`. */
#include <lull/claim.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

/* Rank 0's region holds the range, and then the answer. */
enum { LIMIT = 2000000, PRIMES = LULL_CLAIM_BYTES, REGION_BYTES = PRIMES + sizeof(uint64_t) };

static bool is_prime(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static int count_primes(struct lull_remote *remote)
{
    struct lull_claim_options range = {.size = sizeof range, .first = 2, .count = LIMIT - 2};
    struct lull_claimer *claimer;
    struct lull_piece piece;
    int status = lull_claimer_create(remote, &range, &claimer);
    while (!status && (status = lull_claim(claimer, &piece)) > 0) {
        uint64_t primes = 0;
        for (uint64_t i = 0; i < piece.count; i++)
            primes += is_prime(piece.first + i);
        status = lull_remote_update64(remote, LULL_ADD, 0, PRIMES, primes);
    }
    lull_claimer_destroy(claimer);
    return status ? status : lull_remote_barrier(remote);
}

int main(void)
{
    struct lull_remote_options options = {
        .size = sizeof options, .region_bytes = REGION_BYTES, .flags = LULL_REMOTE_SERVE};
    struct lull_remote *remote;
    if (lull_remote_open(&options, &remote) || count_primes(remote)) {
        fprintf(stderr, "%s\n", lull_error());
        return 1;
    }
    const uint64_t *words = lull_remote_region(remote);
    if (lull_remote_rank(remote) == 0)
        printf("%" PRIu64 " primes below %d; ranks: %d\n", words[PRIMES / sizeof *words], LIMIT,
               lull_remote_ranks(remote));
    return lull_remote_close(remote) ? 1 : 0;
}
