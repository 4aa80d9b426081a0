#include "analyze/communication/speeds.h"

#include "base/sort.h"

rs_company rs_company_of(const rs_matching *matching, const rs_call *call)
{
    const double hardly = 0.1, mostly = 0.5;
    const rs_op_context *context =
        RS_FIND_SPAN(matching->cluster->ranks.at[call->rank].kernels.contexts, rs_call_op(matching, call));
    if (!context || isnan(call->wait_ns))
        return RS_COMPANY_UNKNOWN;
    double transfer_ns = rs_call_length(call) - call->wait_ns, busy_ns = (double)context->busy_during_ns;
    if (busy_ns <= hardly * transfer_ns || (double)context->quiet_before_ns >= (1 - hardly) * transfer_ns)
        return RS_ALONE;
    /* The kernels may have filled the waiting first. */
    return busy_ns - call->wait_ns >= mostly * transfer_ns ? RS_BESIDE_COMPUTING : RS_IN_BETWEEN;
}

rs_conditions rs_conditions_of(const rs_call *call, rs_company company, const rs_piece *piece)
{
    enum { COPY_ALIGNMENT = 512 };
    if (!piece->transport)
        return (rs_conditions){(int64_t)call->group * RS_COMM_KINDS + call->kind, company, false,
                               piece->size_bytes};
    bool is_unaligned = piece->size_bytes > COPY_ALIGNMENT && piece->size_bytes % COPY_ALIGNMENT &&
                        strcmp(piece->transport, "RDMA") != 0;
    return (rs_conditions){(int64_t)rs_group_id(rs_str_of(piece->transport)), company, is_unaligned,
                           piece->size_bytes};
}

static int by_all_but_size(const rs_conditions *x, const rs_conditions *y)
{
    return x->route != y->route       ? RS_ORDER(x->route, y->route)
           : x->company != y->company ? RS_ORDER(x->company, y->company)
                                      : RS_ORDER(x->is_unaligned, y->is_unaligned);
}

static int by_conditions(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_conditions *x = a, *y = b;
    int order = by_all_but_size(x, y);
    return order ? order : RS_ORDER(x->size_bytes, y->size_bytes);
}

static void learn_large(rs_speeds *speeds)
{
    speeds->of_large.count = speeds->scratch.count = 0;
    RS_EACH (const rs_speed, speed, speeds->seen) {
        if (speed->conditions.size_bytes >= RS_LARGE_BYTES)
            rs_sample(&speeds->scratch, speed->bytes_per_ns);
        if (speed < RS_LAST(speeds->seen) && speed[1].conditions.route == speed->conditions.route)
            continue;
        RS_PUSH(speeds->of_large, (rs_route_speed){speed->conditions.route, rs_median(&speeds->scratch)});
        speeds->scratch.count = 0;
    }
}

void rs_speeds_learn(rs_speeds *speeds, const rs_traffic *traffic, uint32_t rank)
{
    const rs_matching *matching = traffic->matching;
    rs_pieces pieces = {0};
    speeds->seen.count = 0;
    for (uint32_t i = matching->first_call[rank]; i < matching->first_call[rank + 1]; i++) {
        const rs_call *call = &matching->calls.at[i];
        rs_company company = rs_company_of(matching, call);
        rs_pieces_of(traffic, call, &pieces);
        RS_EACH (const rs_piece, piece, pieces)
            RS_PUSH(speeds->seen, (rs_speed){rs_conditions_of(call, company, piece),
                                             (double)piece->size_bytes * piece->count / piece->time_ns});
    }
    RS_SORT(speeds->seen, by_conditions, NULL);
    learn_large(speeds);
    RS_FREE(pieces);
}

double rs_speed_under(rs_speeds *speeds, rs_conditions conditions)
{
    enum { MOST_SAMPLES = 15 };
    /* Far smaller pieces are slower, and would hide any loss. */
    int64_t least_bytes = rs_min(conditions.size_bytes / 2, RS_LARGE_BYTES);
    conditions.size_bytes += conditions.size_bytes / 10;
    size_t end =
        rs_count_before(speeds->seen.at, speeds->seen.count, sizeof(rs_speed), &conditions, by_conditions);
    speeds->scratch.count = 0;
    for (; end && speeds->scratch.count < MOST_SAMPLES; end--) {
        const rs_speed *speed = &speeds->seen.at[end - 1];
        if (by_all_but_size(&speed->conditions, &conditions) || speed->conditions.size_bytes < least_bytes)
            break;
        least_bytes = rs_max(least_bytes, speed->conditions.size_bytes / 2);
        rs_sample(&speeds->scratch, speed->bytes_per_ns);
    }
    return rs_median(&speeds->scratch);
}

double rs_speed_of_large(const rs_speeds *speeds, int64_t route)
{
    const rs_route_speed *found = RS_FIND_KEY(speeds->of_large, route);
    return found ? found->bytes_per_ns : NAN;
}

void rs_speeds_free(rs_speeds *speeds)
{
    RS_FREE(speeds->seen);
    RS_FREE(speeds->of_large);
    RS_FREE(speeds->scratch);
}
