#include "analyze/fabric/sweep.h"

#include "base/sort.h"

/* Rates are floats, so equal ones may add up to a little more than their port's. */
static const double rounding = 1e-5;

typedef struct rs_rate_change {
    int64_t time_ns;
    float bytes_per_ns; /* negative at an end */
    uint32_t ingress;
} rate_change;

typedef struct rs_ingress {
    double bytes_per_ns;
    int32_t flows;
} ingress;

typedef struct {
    double capacity, offered; /* bytes per nanosecond */
    int32_t flows, cables;    /* that are sending */
    double backlog_bytes, excess_ns;
    rs_overload open; /* while there is a backlog */
} hop_state;

static void list_changes(rs_sweep *sweep, uint32_t hop)
{
    const rs_offered *offered = sweep->offered;
    sweep->changes.count = 0;
    for (size_t p = offered->first_passage[hop]; p < offered->first_passage[hop + 1]; p++) {
        const rs_passage *passage = &offered->passages[p];
        uint32_t from = passage->ingress == RS_NONE ? hop : passage->ingress;
        for (uint32_t i = offered->last_span[passage->flow]; i != RS_NONE; i = offered->spans.at[i].earlier) {
            const rs_offered_span *span = &offered->spans.at[i];
            if (span->bytes_per_ns > 0) {
                RS_PUSH(sweep->changes, (rate_change){span->start_ns, span->bytes_per_ns, from});
                RS_PUSH(sweep->changes, (rate_change){span->end_ns, -span->bytes_per_ns, from});
            }
        }
    }
    RS_SORT_BY_KEY(sweep->changes);
}

static void apply(rs_sweep *sweep, hop_state *state, const rate_change *change)
{
    const rs_fabric_node *cable = rs_hop_node(sweep->offered->layout, change->ingress);
    ingress *from = &sweep->ingresses[change->ingress];
    int32_t step = change->bytes_per_ns > 0 ? 1 : -1;
    state->offered -= rs_lesser(from->bytes_per_ns, cable->bytes_per_ns);
    state->cables -= rs_cables_used(sweep->offered->layout, change->ingress, from->flows);
    from->flows += step;
    state->flows += step;
    from->bytes_per_ns = from->flows ? from->bytes_per_ns + change->bytes_per_ns : 0;
    state->cables += rs_cables_used(sweep->offered->layout, change->ingress, from->flows);
    state->offered = state->flows ? state->offered + rs_lesser(from->bytes_per_ns, cable->bytes_per_ns) : 0;
}

static void fill(hop_state *state, double start_ns, double end_ns)
{
    rs_overload *open = &state->open;
    double load = state->offered / state->capacity;
    if (state->backlog_bytes == 0)
        *open = (rs_overload){.start_ns = start_ns};
    state->backlog_bytes += (state->offered - state->capacity) * (end_ns - start_ns);
    state->excess_ns = load > RS_HARMLESS_LOAD ? state->excess_ns + end_ns - start_ns : 0;
    open->excess_end_ns = end_ns;
    open->longest_excess_ns = rs_greater(open->longest_excess_ns, state->excess_ns);
    open->load = rs_greater(open->load, load);
    open->backlog_bytes = rs_greater(open->backlog_bytes, state->backlog_bytes);
    open->ingress_bytes = rs_greater(open->ingress_bytes, state->backlog_bytes / state->cables);
}

static void drain(rs_sweep *sweep, hop_state *state, double start_ns, double end_ns)
{
    double spare = state->capacity - state->offered;
    state->excess_ns = 0;
    if (state->backlog_bytes == 0 || spare <= state->capacity * rounding)
        return;
    state->open.end_ns = start_ns + state->backlog_bytes / spare;
    /* What is gone within a nanosecond does not join two overloads. */
    if (state->open.end_ns > end_ns + 1) {
        state->backlog_bytes -= spare * (end_ns - start_ns);
        return;
    }
    state->backlog_bytes = 0;
    if (state->open.load > RS_HARMLESS_LOAD)
        RS_PUSH(sweep->overloads, state->open);
}

void rs_sweep_hop(rs_sweep *sweep, uint32_t hop)
{
    if (!sweep->ingresses)
        sweep->ingresses = rs_alloc(sweep->offered->hop_count, sizeof *sweep->ingresses);
    sweep->overloads.count = sweep->most_flows = 0;
    list_changes(sweep, hop);
    hop_state state = {.capacity = rs_hop_node(sweep->offered->layout, hop)->bytes_per_ns};
    for (size_t i = 0, count = sweep->changes.count; i < count;) {
        int64_t now_ns = sweep->changes.at[i].time_ns;
        for (; i < count && sweep->changes.at[i].time_ns == now_ns; i++)
            apply(sweep, &state, &sweep->changes.at[i]);
        double next_ns = i < count ? (double)sweep->changes.at[i].time_ns : INFINITY;
        sweep->most_flows = (uint32_t)rs_max(sweep->most_flows, state.flows);
        if (sweep->steps)
            RS_PUSH(*sweep->steps, (rs_load_step){(double)now_ns, state.offered});
        if (state.offered > state.capacity * (1 + rounding))
            fill(&state, (double)now_ns, next_ns);
        else
            drain(sweep, &state, (double)now_ns, next_ns);
    }
}

void rs_sweep_free(rs_sweep *sweep)
{
    RS_FREE(sweep->overloads);
    RS_FREE(sweep->changes);
    free(sweep->ingresses);
}
