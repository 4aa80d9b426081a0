#include "cli/archive_options.h"

#include "base/archive.h"
#include "base/decimal.h"

/* In powers of 1024, as the messages show sizes. */
static bool parse_size(rs_str text, int64_t *bytes, rs_error *err)
{
    static const char *const units[] = {"K", "M", "G", "T"};
    rs_str digits = {text.at, strspn(text.at, "0123456789")};
    size_t power = 0;
    for (size_t i = 0; i < RS_COUNT(units); i++)
        if (text.len == digits.len + 1 && rs_str_starts_nocase(rs_str_after(text, digits.len), units[i]))
            power = i + 1;
    uint64_t count;
    if (!rs_unsigned_parse(power ? digits : text, &count) || count > UINT64_C(1) << (60 - 10 * power))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a size such as 500G or 2T", text.at);
    *bytes = (int64_t)(count << 10 * power);
    return true;
}

static bool parse_count(rs_str text, uint64_t most, int64_t *value, rs_error *err)
{
    uint64_t count;
    if (!rs_unsigned_parse(text, &count) || count > most)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a count up to %lld", text.at, (long long)most);
    *value = (int64_t)count;
    return true;
}

bool rs_set_archive_limit(rs_options *options, const char *text, rs_error *err)
{
    enum { SIZE, RATIO, MEMBERS, DEPTH, MOST_DEPTH = 16 };
    static const rs_choice names[] = {
        {SIZE, {"size"}}, {RATIO, {"ratio"}}, {MEMBERS, {"members"}}, {DEPTH, {"depth"}}, {0}};
    const char *equals = strchr(text, '=');
    int limit;
    if (!equals)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a setting such as size=2T", text);
    if (!rs_choose(names, rs_arena_copy(&options->arena, (rs_str){text, (size_t)(equals - text)}), &limit,
                   err))
        return false;
    rs_str value = rs_str_of(equals + 1);
    rs_archive_limits *limits = &rs_limits_of_archives;
    return limit == SIZE ? parse_size(value, &limits->bytes, err)
           : limit == DEPTH
               ? parse_count(value, MOST_DEPTH, &limits->depth, err)
               : parse_count(value, INT32_MAX, limit == RATIO ? &limits->ratio : &limits->members, err);
}
