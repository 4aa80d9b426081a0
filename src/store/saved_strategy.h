/* saved_strategy.h: the strategy that the user typed for a profile, kept in the user's state folder.
 * docs/server.md has the format. */
#pragma once
#include "base/log.h"
#include "base/real_paths.h"
#include "model/strategy.h"

typedef struct {
    const char *file; /* NULL when none is saved */
    rs_strategy strategy;
} rs_saved_strategy;

/* A file that cannot be used is a warning, and counts as none. `file` lasts as long as the log. */
rs_saved_strategy rs_saved_strategy_load(const rs_real_paths *profile, rs_log *log);
/* `sizes` and `order`, which may be NULL, are as for rs_strategy_parse. Gives the file, in `arena`; NULL on
 * failure. */
const char *rs_saved_strategy_store(const rs_real_paths *profile, const char *sizes, const char *order,
                                    rs_arena *arena, rs_error *err);
/* Succeeds too when none is saved. */
bool rs_saved_strategy_forget(const rs_real_paths *profile, rs_error *err);
