/* Slurm's notation for lists of names. */
#include "base/decimal.h"
#include "read/topology/source.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_NAME = 255, MOST_DIGITS = 18, MOST_EXPANDED_MIB = 32 };

typedef struct {
    rs_topology_source *source;
    rs_str pattern;
    rs_name_list *names;
    char name[LONGEST_NAME + MOST_DIGITS + 1];
} expansion;

static bool parse_range(rs_str range, uint64_t *first, uint64_t *last, int *width)
{
    rs_str low = range, high = range;
    if (rs_str_contains(range, "-"))
        rs_str_split(&high, '-', &low);
    *width = (int)low.len;
    return low.len <= MOST_DIGITS && high.len <= MOST_DIGITS && rs_unsigned_parse(low, first) &&
           rs_unsigned_parse(high, last) && *first <= *last;
}

static bool add_name(expansion *e, size_t length)
{
    if (++e->source->expanded_names > RS_MOST_RANKS)
        return rs_fail_at(e->source, "with \"%.*s\" the lists hold more than %d names; check its ranges",
                          RS_SHOW(e->pattern), RS_MOST_RANKS);
    e->source->expanded_bytes += length;
    if (e->source->expanded_bytes > (size_t)MOST_EXPANDED_MIB << 20)
        return rs_fail_at(e->source,
                          "with \"%.*s\" the lists hold more than %d MiB of names; check its ranges",
                          RS_SHOW(e->pattern), MOST_EXPANDED_MIB);
    RS_PUSH(*e->names, rs_keep_name(e->source, (rs_str){e->name, length}));
    return true;
}

/* Each level adds a digit to the name, whose length therefore bounds the depth. */
static bool expand(expansion *e, size_t length, rs_str rest) // NOLINT(misc-no-recursion)
{
    for (; rest.len && rest.at[0] != '[' && rest.at[0] != ']' && length <= LONGEST_NAME;
         rest = rs_str_after(rest, 1))
        e->name[length++] = rest.at[0];
    if (length > LONGEST_NAME)
        return rs_fail_at(e->source, "\"%.*s\" gives a name of more than %d bytes", RS_SHOW(e->pattern),
                          LONGEST_NAME);
    if (!rest.len)
        return add_name(e, length);
    const char *closing = memchr(rest.at, ']', rest.len);
    if (!closing || closing <= rest.at + 1)
        return rs_fail_at(e->source, "the brackets of \"%.*s\" do not enclose a range such as [01-04]",
                          RS_SHOW(e->pattern));
    rs_str ranges = {rest.at + 1, (size_t)(closing - rest.at) - 1}, range;
    rest = rs_str_after(rest, ranges.len + 2);
    while (rs_str_split(&ranges, ',', &range)) {
        uint64_t first, last;
        int width;
        if (!parse_range(range, &first, &last, &width))
            return rs_fail_at(e->source,
                              "\"%.*s\" in \"%.*s\" is not a number or a rising range such as 01-04",
                              RS_SHOW(range), RS_SHOW(e->pattern));
        for (uint64_t number = first; number <= last; number++) {
            int digits = snprintf(e->name + length, sizeof e->name - length, "%0*" PRIu64, width, number);
            if (!expand(e, length + (size_t)digits, rest))
                return false;
        }
    }
    return true;
}

bool rs_expand_names(rs_topology_source *source, rs_str list, rs_name_list *names)
{
    expansion e = {.source = source, .names = names};
    while (list.len) {
        size_t length = 0;
        for (bool in_brackets = false; length < list.len && (in_brackets || list.at[length] != ','); length++)
            in_brackets = list.at[length] == '[' || (in_brackets && list.at[length] != ']');
        e.pattern = (rs_str){list.at, length};
        if (length && !expand(&e, 0, e.pattern))
            return false;
        list = rs_str_after(list, length + (length < list.len));
    }
    return true;
}
