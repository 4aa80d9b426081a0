/* waiting.h: waiting against transfer, added up by group and by rank. Sums are over the selected steps. */
#pragma once
#include "analyze/matching/matching.h"
#include "analyze/selection.h"

/* One rank's communication, in one group or in all. A rank that was not captured has only its lateness. */
typedef struct {
    int32_t rank;
    int64_t call_count;
    double wait_ns, transfer_ns; /* of the calls whose waiting is known; NaN when none's is */
    double unmatched_ns;         /* the rest */
    int64_t last_count;          /* how often it arrived last */
    double late_ns;              /* how long the first to arrive then waited for it */
    double overhead_ns;          /* neither waiting nor transfer; NaN unless tasks tell */
} rs_waiting;

typedef RS_VEC(rs_waiting) rs_waitings;

typedef struct {
    const rs_group *group; /* NULL for the operations that name none */
    rs_waitings members;   /* by rank */
    rs_waiting mean;   /* over the captured members; its rank and lateness are those of the latest member */
    double size_bytes; /* of a member's messages, or else of what its links moved; NaN when unknown */
    bool size_is_of_links;
} rs_group_waiting;

typedef struct {
    RS_VEC(rs_group_waiting) groups; /* those that ran operations */
    rs_waitings ranks;
} rs_waiting_totals;

/* Of a rank whose calls are all unmatched, nothing tells whether it was late. */
static inline bool rs_lateness_is_known(const rs_waiting *figures)
{
    return figures->last_count || !isnan(figures->wait_ns) || !figures->call_count;
}

/* One call's figures, without its rank and lateness. */
rs_waiting rs_split_call(const rs_matching *matching, const rs_call *call);
/* The transfer of the instance as a whole; NaN when its waiting is unknown. */
double rs_instance_transfer(const rs_matching *matching, const rs_instance *instance);
/* The ranks' sums over these instances, whatever their groups. */
rs_waitings rs_sum_ranks(const rs_matching *matching, const rs_indexes *instances);
/* The calls that count towards these instances, ascending. A batch with two neighbours counts to its first.
 */
rs_indexes rs_calls_of(const rs_matching *matching, const rs_indexes *instances);

/* `groups` has a flag for each of the cluster's groups and one for what names none, or is NULL for all
 * operations. */
void rs_sum_waiting(const rs_matching *matching, const rs_selection *selection, const bool *groups,
                    rs_waiting_totals *totals);
void rs_waiting_totals_free(rs_waiting_totals *totals);
bool rs_selects_instance(const rs_matching *matching, const rs_selection *selection, const bool *groups,
                         const rs_instance *instance);
/* The id of the rank that arrived last, and how long after the first; RS_NO_RANK for a tie or when unknown.
 */
int32_t rs_last_arrival(const rs_matching *matching, const rs_instance *instance, double *late_ns);
