/* rows.h: turns a draft into lanes in their order, with rows in which no two spans overlap. */
#pragma once
#include "read/timeline/draft.h"

/* The draft's strings are those of `events`. It is freed. */
void rs_lay_out_rows(rs_draft *draft, int threads, rs_events *events);
