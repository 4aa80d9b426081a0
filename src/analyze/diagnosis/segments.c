#include "analyze/diagnosis/segments.h"

enum { MOST_PEERS = 7 };

void rs_sound_peers(const rs_inquiry *inquiry, size_t leg, size_t most, rs_indexes *legs)
{
    const rs_indexes *peers = rs_peers_of_leg(inquiry, leg);
    size_t steps = inquiry->chain->step_count, rank = leg / steps;
    /* A large stride samples many hosts, and being prime visits every peer. */
    for (size_t i = 0, found = 0; i < peers->count && found < most; i++) {
        size_t other = peers->at[(rank + i * 1048583) % peers->count] * steps + leg % steps;
        if (other != leg && !inquiry->abnormal[other] && rs_is_comparable(inquiry, other)) {
            RS_PUSH(*legs, (uint32_t)other);
            found++;
        }
    }
}

/* The caller frees the sums. */
static double *sum_slots(const rs_chain *chain, const rs_leg *leg, const float *lengths_ns)
{
    double *sums_ns = rs_alloc(leg->call_count + 1, sizeof *sums_ns);
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        sums_ns[chain->marks.at[m].slot] += lengths_ns[m];
    return sums_ns;
}

/* Each slot's median over up to `most` sound peers with as many calls; NULL when there is none. */
static double *usual_slots(const rs_inquiry *inquiry, size_t leg, const float *lengths_ns, size_t most)
{
    const rs_chain *chain = inquiry->chain;
    uint32_t calls = chain->legs[leg].call_count;
    rs_indexes peers = {0};
    double *sums_ns[MOST_PEERS], values[MOST_PEERS];
    size_t count = 0;
    rs_sound_peers(inquiry, leg, MOST_PEERS, &peers);
    RS_EACH (const uint32_t, peer, peers)
        if (count < most && chain->legs[*peer].mark_count && chain->legs[*peer].call_count == calls)
            sums_ns[count++] = sum_slots(chain, &chain->legs[*peer], lengths_ns);
    RS_FREE(peers);
    for (uint32_t slot = 0; count && slot <= calls; slot++) {
        for (size_t p = 0; p < count; p++)
            values[p] = sums_ns[p][slot];
        sums_ns[0][slot] = rs_median(&(rs_samples){values, count, MOST_PEERS});
    }
    for (size_t p = 1; p < count; p++)
        free(sums_ns[p]);
    return count ? sums_ns[0] : NULL;
}

static void scale_slots(const rs_chain *chain, const rs_leg *leg, const double *factors, float *lengths_ns)
{
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        lengths_ns[m] *= (float)factors[chain->marks.at[m].slot];
}

void rs_trim_segments(const rs_inquiry *inquiry, size_t index, const float *measured_ns, double excess_ns,
                      float *lengths_ns)
{
    const rs_leg *leg = &inquiry->chain->legs[index];
    double *own = sum_slots(inquiry->chain, leg, measured_ns),
           *usual = usual_slots(inquiry, index, measured_ns, MOST_PEERS);
    double surplus_ns = 0;
    for (uint32_t slot = 0; slot <= leg->call_count; slot++)
        surplus_ns += rs_greater(own[slot] - (usual ? usual[slot] : 0), 0);
    for (uint32_t slot = 0; slot <= leg->call_count; slot++) {
        double over_ns = own[slot] - (usual ? usual[slot] : 0);
        own[slot] = over_ns > 0 ? rs_greater(1 - over_ns * excess_ns / surplus_ns / own[slot], 0) : 1;
    }
    scale_slots(inquiry->chain, leg, own, lengths_ns);
    free(own);
    free(usual);
}

bool rs_swap_segments(const rs_inquiry *inquiry, size_t index, const float *measured_ns, float *lengths_ns)
{
    const rs_leg *leg = &inquiry->chain->legs[index];
    double *own = sum_slots(inquiry->chain, leg, measured_ns),
           *peer = usual_slots(inquiry, index, measured_ns, 1);
    bool found = peer != NULL;
    for (uint32_t slot = 0; slot <= leg->call_count; slot++)
        own[slot] = found && own[slot] > 0 ? peer[slot] / own[slot] : 1;
    scale_slots(inquiry->chain, leg, own, lengths_ns);
    free(own);
    free(peer);
    return found;
}

static rs_evidence gap_at(const rs_inquiry *inquiry, const rs_leg *leg, uint32_t slot, double own_ns,
                          double usual_ns)
{
    rs_evidence gap = {RS_SHOWN_BY_GAP, own_ns, usual_ns, .number = (int32_t)slot + 1};
    if (slot < leg->call_count) {
        const rs_call *call = &inquiry->chain->matching->calls.at[leg->first_call + slot];
        gap.subject = rs_comm_kind_name(call->kind) ? rs_comm_kind_name(call->kind) : "communication";
        gap.detail = rs_group_role(inquiry, rs_instance_of(inquiry->chain->matching, call)->group);
    }
    return gap;
}

double rs_show_gaps(const rs_inquiry *inquiry, const rs_indexes *legs, rs_finding *finding)
{
    enum { ENOUGH_LEGS = 16, MOST_SHOWN = 3, LEAST_PART = 5 };
    const rs_chain *chain = inquiry->chain;
    const rs_leg *first = &chain->legs[legs->at[0]];
    double(*means_ns)[2] = rs_alloc(first->call_count + 1, sizeof *means_ns), used = 0, longest_ns = 0;
    for (size_t i = 0; i < legs->count && i < ENOUGH_LEGS; i++) {
        const rs_leg *leg = &chain->legs[legs->at[i]];
        if (leg->call_count != first->call_count ||
            !(rs_rank_of_leg(inquiry, legs->at[i])->parts & RS_PART_KERNELS))
            continue;
        double *own = sum_slots(chain, leg, chain->idle_ns.at),
               *usual = usual_slots(inquiry, legs->at[i], chain->idle_ns.at, MOST_PEERS);
        for (uint32_t slot = 0; usual && slot <= leg->call_count; slot++) {
            means_ns[slot][0] += own[slot];
            means_ns[slot][1] += usual[slot];
        }
        used += usual != NULL;
        free(own);
        free(usual);
    }
    for (int shown = 0; used != 0 && shown < MOST_SHOWN; shown++) {
        uint32_t worst = 0;
        for (uint32_t slot = 0; slot <= first->call_count; slot++)
            if (means_ns[slot][0] - means_ns[slot][1] > means_ns[worst][0] - means_ns[worst][1])
                worst = slot;
        double excess_ns = (means_ns[worst][0] - means_ns[worst][1]) / used;
        if (excess_ns * LEAST_PART <= longest_ns)
            break;
        longest_ns = fmax(longest_ns, excess_ns);
        RS_PUSH(finding->evidence,
                gap_at(inquiry, first, worst, means_ns[worst][0] / used, means_ns[worst][1] / used));
        means_ns[worst][0] = 0;
    }
    free(means_ns);
    return longest_ns;
}
