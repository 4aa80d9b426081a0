/* suspects.h: what differs between the slower run and the quicker, as edits that undo it in the slower. */
#pragma once
#include "analyze/comparison/runs.h"

/* Time to take off one rank or channel of the slower run. */
typedef struct {
    int64_t subject; /* while edits are sorted into suspects: the operator's name, or 0 */
    const char *name;
    uint32_t target;
    double *amounts_ns;      /* in each step; NaN for none */
    double own_ns, other_ns; /* its mean time on both sides */
    double excess_ns, score; /* the mean amount, and the measure by which like edits are alike */
    bool is_sure;            /* noise does not explain it */
} rs_edit;

typedef RS_VEC(rs_edit) rs_edits;

typedef struct {
    rs_cause cause;
    rs_edits edits; /* of channels for a transfer, one for all waiting, else of ranks */
    double excess_ns;
} rs_change_suspect;

typedef struct {
    const rs_compared *slower, *quicker;
    rs_side side;         /* of the slower */
    rs_spent of_channels; /* transfer, or communication where waiting cannot be told from it */
    RS_VEC(rs_change_suspect) suspects;
    uint32_t *channel_of; /* each instance of the slower run. A channel is one kind of operation among one set
                             of ranks */
    size_t channel_count;
    double other_transfer_ns, other_hidden_ns; /* the quicker's per step, summed over the shared ranks */
    rs_arena *arena, scratch;
} rs_case;

/* The wait for absent members that is counted with the transfer. */
static inline double rs_merged_wait(const rs_case *c, double hidden_ns)
{
    return c->of_channels == RS_SPENT_COMMUNICATION ? hidden_ns : 0;
}

/* A smaller part of the step is not worth following. */
#define RS_LEAST_EDIT 0.0005

void rs_suspect_changed_ranks(rs_case *c, const rs_run_changes *changes);
void rs_suspect_changed_transfers(rs_case *c);
/* Takes over `edits`. Unless they are of channels, the cause gets its own times from them. It gets its stage
 * from `ranks`. */
void rs_add_change_suspect(rs_case *c, rs_cause cause, rs_ranks *ranks, rs_edits *edits);

/* The sum of these lengths over each step of a rank; NaN where the step does not count. */
double *rs_lengths_by_step(const rs_compared *run, uint32_t rank, const float *lengths_ns, rs_arena *arena);
/* How many members of an instance the other run has too. */
uint32_t rs_shared_members(const rs_compared *run, const rs_instance *instance, const rs_compared *other);
