#include "model/interval.h"
#include "support/unit.h"

enum { TICKS = 200 };

/* The oracle marks each tick that an interval holds. */
static rs_intervals random_set(uint64_t *seed, int64_t origin, bool ticks[TICKS])
{
    rs_intervals set = {0};
    for (int64_t left = draw(seed, 30); left > 0; left--) {
        int64_t start = draw(seed, TICKS - 20), end = start + draw(seed, 20);
        RS_PUSH(set, (rs_interval){origin + start, origin + end});
        for (int64_t tick = start; tick < end; tick++)
            ticks[tick] = true;
    }
    rs_intervals_unite(&set);
    return set;
}

static void lengths_and_overlaps_equal_the_count_of_ticks(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        int64_t origin = round % 2 ? INT64_C(1736408883732241564) : -100, in_a = 0, in_both = 0;
        bool a_ticks[TICKS] = {0}, b_ticks[TICKS] = {0};
        rs_intervals a = random_set(&seed, origin, a_ticks), b = random_set(&seed, origin, b_ticks);
        for (int tick = 0; tick < TICKS; tick++) {
            in_a += a_ticks[tick];
            in_both += a_ticks[tick] && b_ticks[tick];
        }
        assert_int_equal(rs_intervals_length(&a), in_a);
        assert_int_equal(rs_intervals_overlap(&a, &b), in_both);
        assert_int_equal(rs_intervals_overlap(&b, &a), in_both);
        for (size_t i = 1; i < a.count; i++)
            assert_true(a.at[i - 1].end_ns < a.at[i].start_ns);
        RS_FREE(a);
        RS_FREE(b);
    }
}

int test_intervals(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lengths_and_overlaps_equal_the_count_of_ticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
