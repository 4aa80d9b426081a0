/* message.h: what a benchmark program says on stderr. */
#pragma once
#include "base/arena.h"

/* One line in one write, so that ranks do not cut into each other. A '|' becomes a '/', since scripts take it
 * for a row of the table. Any thread may call it. */
void rs_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void rs_vsay(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* "0-3, 7" for the ranks that are `chosen`, cut short when it is long. */
const char *rs_chosen_ranks_text(rs_arena *arena, const bool *chosen, int rank_count);
