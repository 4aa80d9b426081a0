/* Follows a fault's cost from rank to rank. A victim's calls are shorter once the fault is repaired; the rank
 * that it waited for most leads one hop back towards the culprit. */
#include "analyze/diagnosis/inquiry.h"

enum { MOST_HOPS = 3 };

typedef struct {
    double lost_ns; /* per step */
    uint32_t worst; /* the instance in which it lost most */
    int32_t hops;   /* 0 for a culprit */
} loss;

static void count_hops(const rs_inquiry *inquiry, loss *losses, uint32_t rank)
{
    const rs_matching *matching = inquiry->chain->matching;
    int32_t hops = 1;
    for (uint32_t at = rank; hops < MOST_HOPS && losses[at].worst != RS_NONE; hops++) {
        const rs_instance *instance = &matching->instances.at[losses[at].worst];
        uint32_t awaited = matching->calls.at[instance->last].rank;
        if (awaited == at || instance->is_tie || instance->hidden_ns > 0 || !losses[awaited].hops)
            break;
        at = awaited;
    }
    losses[rank].hops = hops;
}

static loss *losses_of(const rs_inquiry *inquiry, const rs_suspect *suspect, const float *lost_ns)
{
    const rs_matching *matching = inquiry->chain->matching;
    loss *losses = rs_alloc(inquiry->chain->rank_count, sizeof *losses);
    for (uint32_t rank = 0; rank < inquiry->chain->rank_count; rank++) {
        uint32_t worst = RS_NONE;
        double from_ns = 0, until_ns = 0; /* the last loss, taken to lie at its call's end */
        for (uint32_t i = matching->first_call[rank]; i < matching->first_call[rank + 1]; i++) {
            if (!inquiry->selected[matching->calls.at[i].step])
                continue;
            /* Calls that run at once lose the same time. */
            double end_ns = matching->calls.at[i].end_ns,
                   shared_ns = fmax(fmin(end_ns, until_ns) - fmax(end_ns - lost_ns[i], from_ns), 0);
            losses[rank].lost_ns += (lost_ns[i] - shared_ns) / (double)inquiry->diagnosis->step_count;
            if (lost_ns[i] > shared_ns) {
                from_ns = end_ns - lost_ns[i];
                until_ns = end_ns;
            }
            worst = worst == RS_NONE || lost_ns[i] > lost_ns[worst] ? i : worst;
        }
        losses[rank].worst = worst == RS_NONE ? RS_NONE : matching->calls.at[worst].seats[0].instance;
        losses[rank].hops = !rs_ranks_contain(&suspect->culprits, inquiry->cluster->ranks.at[rank].id);
    }
    for (uint32_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        if (losses[rank].hops)
            count_hops(inquiry, losses, rank);
    return losses;
}

void rs_trace_victims(const rs_inquiry *inquiry, rs_suspect *suspect, const float *lost_ns)
{
    const double least_part = 0.25;
    rs_finding *finding = &suspect->finding;
    loss *losses = losses_of(inquiry, suspect, lost_ns);
    rs_ranks victims = {0}, ring = {0};
    for (int32_t hops = 1; hops <= MOST_HOPS; hops++) {
        rs_evidence spread = {RS_SHOWN_BY_SPREAD, 0, NAN, .number = hops,
                              .follows_victims = victims.count || suspect->keeps_hidden_waits};
        ring.count = 0;
        for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++) {
            const loss *own = &losses[rank];
            if (own->hops != hops || own->worst == RS_NONE || own->lost_ns <= least_part * finding->gain_ns)
                continue;
            RS_PUSH(ring, inquiry->cluster->ranks.at[rank].id);
            RS_PUSH(victims, inquiry->cluster->ranks.at[rank].id);
            spread.measured += own->lost_ns;
            spread.subject =
                rs_add_role(inquiry->arena, spread.subject,
                            rs_group_role(inquiry, inquiry->chain->matching->instances.at[own->worst].group));
        }
        spread.ranks = rs_rank_list_of(inquiry->arena, &ring);
        spread.measured /= (double)ring.count;
        if (ring.count && (hops > 1 || !suspect->keeps_hidden_waits))
            RS_PUSH(finding->evidence, spread);
    }
    rs_ranks_make_set(&victims);
    finding->victims = rs_rank_list_of(inquiry->arena, &victims);
    RS_FREE(victims);
    RS_FREE(ring);
    free(losses);
}
