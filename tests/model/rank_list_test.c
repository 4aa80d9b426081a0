#include "model/rank_list.h"
#include "support/unit.h"

static void a_list_gives_back_its_ranks(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        rs_arena arena = {0};
        rs_ranks ranks = {0};
        int64_t stride = 1 + draw(&seed, 4), rank = draw(&seed, 5);
        for (int64_t left = draw(&seed, 9); left > 0; left--, rank += stride + (draw(&seed, 8) == 0))
            RS_PUSH(ranks, (int32_t)rank);
        rs_rank_list list = rs_rank_list_of(&arena, &ranks);
        assert_int_equal(list.count, ranks.count);
        int32_t position = 0;
        for (int32_t candidate = 0; candidate < 60; candidate++) {
            bool member = rs_ranks_contain(&ranks, candidate);
            assert_int_equal(rs_rank_list_find(&list, candidate), member ? position : RS_NO_RANK);
            if (member)
                assert_int_equal(rs_rank_list_at(&list, position++), candidate);
        }
        assert_int_equal(position, list.count);
        RS_FREE(ranks);
        rs_arena_free(&arena);
    }
}

static void a_list_reads_as_ranges(void **state)
{
    (void)state;
    rs_arena arena = {0};
    static const int32_t uneven[] = {0, 1, 2, 3, 8, 10, 11};
    assert_string_equal(rs_rank_list_text(&arena, &(rs_rank_list){7, 0, 0, uneven}, 80), "0-3, 8, 10-11");
    assert_string_equal(rs_rank_list_text(&arena, &(rs_rank_list){7, 0, 0, uneven}, 4), "0-3, 8, ...");
    assert_string_equal(rs_rank_list_text(&arena, &(rs_rank_list){16, 0, 8, NULL}, 80), "0, 8, ..., 120");
    assert_string_equal(rs_rank_list_text(&arena, &(rs_rank_list){0}, 80), "");
    rs_arena_free(&arena);
}

int test_rank_lists(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_list_gives_back_its_ranks),
                                       cmocka_unit_test(a_list_reads_as_ranges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
