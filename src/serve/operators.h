/* operators.h: operator tables, read and ordered on demand and kept in the profile's cache. */
#pragma once
#include "serve/profile.h"
#include "view/operator_table.h"

typedef struct {
    rs_operator_table table;
    rs_log log;
    struct rs_kept_rank *rank; /* which the rows point into */
} rs_kept_table;

/* NULL on failure. Pass it to rs_cache_release. */
rs_kept_table *rs_profile_operators(rs_profile *profile, const rs_rank *rank, const rs_selection *selection,
                                    const rs_operator_query *query, rs_error *err);
