#include "base/text.h"
#include "support/unit.h"

static void every_character_survives_encoding(void **state)
{
    (void)state;
    for (uint32_t code = 0; code <= 0x10ffff; code++) {
        char bytes[4];
        rs_str text = {bytes, rs_utf8_encode(code, bytes)};
        assert_int_equal(rs_utf8_take(&text), code >= 0xd800 && code <= 0xdfff ? RS_REPLACEMENT : code);
        assert_int_equal(text.len, 0);
    }
}

static void printable_text_cannot_steer_a_terminal(void **state)
{
    (void)state;
    rs_arena arena = {0};
    assert_string_equal(rs_text_printable(&arena, RS_STR("a\033[2J\n\xc2\x9b\xff\xc0\x80卡")),
                        "a\uFFFD[2J \uFFFD\uFFFD\uFFFD\uFFFD卡");
    rs_arena_free(&arena);
}

static void chinese_takes_two_columns(void **state)
{
    (void)state;
    assert_int_equal(rs_text_width(RS_STR("卡 0")), 4);
    assert_true(rs_str_is(rs_text_prefix(RS_STR("卡序号"), 5), "卡序"));
}

int test_text(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_character_survives_encoding),
                                       cmocka_unit_test(printable_text_cannot_steer_a_terminal),
                                       cmocka_unit_test(chinese_takes_two_columns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
