/* The S-box circuits for instructions with three inputs. */
#include <stdint.h>

static uint64_t look_up(unsigned table, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t out = 0;
    for (int lane = 0; lane < 64; lane++) {
        unsigned entry = 4 * (a >> lane & 1) + 2 * (b >> lane & 1) + (c >> lane & 1);
        out |= (uint64_t)(table >> entry & 1) << lane;
    }
    return out;
}

#define DES_GATE look_up
#include "des_circuits.h"

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_box_is_right_on_every_input_and_left_half)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
