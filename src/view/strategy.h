/* strategy.h: the settled strategy as text and JSON, and the groups that a given one implies. */
#pragma once
#include "view/document.h"

/* One line: the sizes, the order, and how far they can be trusted. */
const char *rs_strategy_line(const rs_question *question);
/* A parallel size; null for 0, which stands for unknown. */
static inline void rs_put_size(rs_json_writer *out, const char *key, int32_t size)
{
    rs_put_int(out, key, size ? size : RS_UNKNOWN);
}

/* The member "strategy"; null when none is known. */
void rs_put_strategy(rs_json_writer *out, const rs_settled_strategy *settled, rs_arena *arena);
/* Fills `cluster`, which the caller frees, with no ranks and with the groups that `given` implies. */
bool rs_imply_groups(const rs_strategy *given, rs_cluster *cluster, rs_error *err);
