#include "model/interval.h"
#include "support/unit.h"

enum { TICKS = 400, LONGEST = 40 };

/* The oracle marks each tick that an interval holds. */
static void lengths_and_overlaps_equal_the_count_of_ticks(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        int64_t origin = round % 2 ? INT64_C(1736408883732241564) : -100, in_first = 0, in_both = 0;
        bool ticks[2][TICKS] = {{0}};
        rs_union sets[2] = {{0}}, all = {0};
        for (int64_t start = draw(&seed, TICKS); start < TICKS - LONGEST; start += draw(&seed, 30)) {
            int64_t end = start + draw(&seed, LONGEST), which = draw(&seed, 2);
            rs_union_add(&sets[which], origin + start, origin + end);
            rs_union_add(&all, origin + start, origin + end);
            for (int64_t tick = start; tick < end; tick++)
                ticks[which][tick] = true;
        }
        for (int tick = 0; tick < TICKS; tick++) {
            in_first += ticks[0][tick];
            in_both += ticks[0][tick] && ticks[1][tick];
            assert_true(!ticks[0][tick] || (all.first_ns <= origin + tick && origin + tick < all.last_ns));
        }
        assert_int_equal(sets[0].length_ns, in_first);
        assert_int_equal(sets[0].length_ns + sets[1].length_ns - all.length_ns, in_both);
    }
}

int test_intervals(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lengths_and_overlaps_equal_the_count_of_ticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
