/* Checks the circuits that DES_GATE selects against the standard's tables, on all 64 inputs. */
#ifndef LULL_TESTS_AUDIT_DES_CIRCUITS_H
#define LULL_TESTS_AUDIT_DES_CIRCUITS_H

#include "formats/des/tables.h"
#include "unit.h"

typedef uint64_t des_plane;
#define DES_FUNCTION static
#include "formats/des/circuits.h"

static void check_box(int box, void (*circuit)(const des_plane *in, des_plane *left))
{
    static const uint8_t boxes[8][64] = DES_S, shuffle[32] = DES_P;
    des_plane in[6] = {0}, left[32], expected[32];
    for (int i = 0; i < 6; i++)
        for (int bits = 0; bits < 64; bits++)
            in[i] |= (des_plane)(bits >> (5 - i) & 1) << bits;

    for (int before = 0; before < 16; before++) {
        for (int i = 0; i < 32; i++) {
            int output = shuffle[i] - 1;
            left[i] = expected[i] = -(des_plane)(before >> output % 4 & 1);
            for (int bits = 0; bits < 64 && output / 4 == box; bits++)
                expected[i] ^= (des_plane)(boxes[box][DES_S_INDEX(bits)] >> (3 - output % 4) & 1)
                               << bits;
        }
        circuit(in, left);
        assert_memory_equal(left, expected, sizeof left);
    }
}

TEST(each_box_is_right_on_every_input_and_left_half)
{
    void (*const circuits[])(const des_plane *, des_plane *) = {
        des_box1, des_box2, des_box3, des_box4, des_box5, des_box6, des_box7, des_box8};
    for (int box = 0; box < 8; box++)
        check_box(box, circuits[box]);
}

#endif
