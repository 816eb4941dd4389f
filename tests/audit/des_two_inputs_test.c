/* The S-box circuits for instructions with two inputs. */
#include "des_circuits.h"

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_box_is_right_on_every_input_and_left_half)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
