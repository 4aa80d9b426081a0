#include "base/names.h"
#include "base/sort.h"
#include "support/unit.h"

typedef struct {
    int64_t key, arrival;
} item;

static void sorting_is_stable_and_searching_counts(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 500; round++) {
        RS_VEC(item) items = {0};
        int64_t count = draw(&seed, 200), key = draw(&seed, 60), up_to = 0, sum = 0;
        for (int64_t i = 0; i < count; i++) {
            RS_PUSH(items, (item){round % 2 ? draw(&seed, 50) : i / 4 + draw(&seed, 3), i});
            up_to += RS_LAST(items)->key <= key;
        }
        RS_SORT_BY_KEY(items);
        RS_EACH (const item, next, items) {
            assert_true(next == items.at || next[-1].key < next->key ||
                        (next[-1].key == next->key && next[-1].arrival < next->arrival));
            sum += next->arrival;
        }
        assert_int_equal(sum, count * (count - 1) / 2);
        assert_int_equal(RS_COUNT_UP_TO(items, key), up_to);
        RS_FREE(items);
    }
}

static void names_are_numbered_in_order_of_arrival(void **state)
{
    (void)state;
    rs_arena arena = {0};
    rs_names pool = {.arena = &arena};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < 10000; i++)
            assert_int_equal(rs_names_add(&pool, rs_str_of(rs_arena_format(&arena, "kernel_%u", i))), i);
    assert_int_equal(rs_names_find(&pool, RS_STR("kernel_77")), 77);
    assert_int_equal(rs_names_find(&pool, RS_STR("kernel_")), RS_NO_NAME);
    assert_string_equal(rs_intern(&pool, RS_STR("kernel_5")), "kernel_5");
    rs_names_free(&pool);
    rs_arena_free(&arena);
}

int test_containers(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorting_is_stable_and_searching_counts),
                                       cmocka_unit_test(names_are_numbered_in_order_of_arrival)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
