#include "analyze/diagnosis/rank_repairs.h"

#include "analyze/diagnosis/segments.h"

double rs_leg_total(const rs_leg *leg, const float *lengths_ns)
{
    double total_ns = 0;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        total_ns += lengths_ns[m];
    return total_ns;
}

static void lengthen(const rs_chain *chain, size_t index, double change_ns, rs_plan *plan)
{
    const rs_leg *leg = &chain->legs[index];
    double busy_ns = rs_leg_total(leg, chain->busy_ns.at);
    if (busy_ns > 0)
        rs_plan_scale_leg(leg, plan->busy_ns, rs_greater(1 + change_ns / busy_ns, 0));
}

void rs_repair_speed(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    RS_EACH (const rs_excess, excess, suspect->excesses)
        lengthen(inquiry->chain, excess->index, -excess->amount, plan);
}

void rs_repair_idle(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    RS_EACH (const rs_excess, excess, suspect->excesses)
        rs_trim_segments(inquiry, excess->index, inquiry->chain->idle_ns.at, excess->amount, plan->idle_ns);
}

void rs_repair_load(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    size_t steps = inquiry->chain->step_count;
    double *shares_ns = rs_alloc(inquiry->peer_sets.count * steps, sizeof *shares_ns);
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        rs_trim_segments(inquiry, excess->index, inquiry->chain->busy_ns.at, excess->amount, plan->busy_ns);
        shares_ns[inquiry->peer_set[excess->index / steps] * steps + excess->index % steps] +=
            excess->amount / (double)rs_peers_of_leg(inquiry, excess->index)->count;
    }
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        double share_ns = shares_ns[inquiry->peer_set[leg / steps] * steps + leg % steps];
        double busy_ns = share_ns ? rs_leg_total(&inquiry->chain->legs[leg], plan->busy_ns) : 0;
        if (busy_ns > 0)
            rs_plan_scale_leg(&inquiry->chain->legs[leg], plan->busy_ns, 1 + share_ns / busy_ns);
    }
    free(shares_ns);
}

static void borrow(const rs_inquiry *inquiry, const rs_suspect *suspect, const float *measured_ns,
                   float *lengths_ns)
{
    RS_EACH (const rs_excess, excess, suspect->excesses)
        if (!rs_swap_segments(inquiry, excess->index, measured_ns, lengths_ns))
            rs_trim_segments(inquiry, excess->index, measured_ns, excess->amount, lengths_ns);
}

void rs_borrow_computing(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    borrow(inquiry, suspect, inquiry->chain->busy_ns.at, plan->busy_ns);
}

void rs_borrow_idle(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    borrow(inquiry, suspect, inquiry->chain->idle_ns.at, plan->idle_ns);
}
