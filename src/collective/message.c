#include "collective/message.h"

#include "base/text.h"

#include <stdio.h>

void rs_vsay(const char *format, va_list args)
{
    rs_arena arena = {0};
    const char *text = rs_arena_vformat(&arena, format, args);
    char *line = rs_arena_format(&arena, "%s\n", rs_text_printable(&arena, rs_str_of(text)));
    for (char *bar = line; (bar = strchr(bar, '|'));)
        *bar = '/';
    fputs(line, stderr);
    rs_arena_free(&arena);
}

void rs_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    rs_vsay(format, args);
    va_end(args);
}

const char *rs_chosen_ranks_text(rs_arena *arena, const bool *chosen, int rank_count)
{
    enum { LONGEST = 80 };
    const char *text = "";
    for (int first = 0; first < rank_count; first++) {
        if (!chosen[first])
            continue;
        if (strlen(text) > LONGEST)
            return rs_arena_format(arena, "%s, ...", text);
        int last = first;
        while (last + 1 < rank_count && chosen[last + 1])
            last++;
        text = rs_arena_format(arena, "%s%s%d", text, *text ? ", " : "", first);
        if (last > first)
            text = rs_arena_format(arena, "%s-%d", text, last);
        first = last;
    }
    return text;
}
