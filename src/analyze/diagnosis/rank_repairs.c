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
