#include "analyze/fabric/flows_model.h"

#include "base/sort.h"

/* The rank at a payload's far end, or RS_NO_RANK. The sender's own position checks the order of the members.
 */
static int32_t receiver_of(const rs_matching *matching, const rs_call *call, const rs_payload *payload)
{
    const rs_group *group = rs_group_at(matching, call->group);
    int32_t count = group && group->members.count >= group->least_size ? group->members.count : 0;
    if (count && payload->src < count && payload->dst < count &&
        rs_rank_list_at(&group->members, payload->src) == rs_card_of(matching, call))
        return rs_rank_list_at(&group->members, payload->dst);
    const rs_call *partner = rs_partner_of(matching, rs_instance_of(matching, call), call);
    return partner && rs_seat_count(call) == 1 ? rs_card_of(matching, partner) : RS_NO_RANK;
}

/* A recorded transport beats the layout: RDMA can be forced inside a host or a super-pod. */
static void add_payloads(const rs_matching *matching, const rs_layout *layout, uint32_t index,
                         const rs_sending *sending, rs_flows *flows)
{
    const rs_call *call = &matching->calls.at[index];
    bool is_unplaced = false;
    for (uint32_t i = 0; i < sending->payload_count; i++) {
        const rs_payload *payload = &sending->payloads[i];
        double start_ns = rs_aligned(matching, call->rank, payload->start_ns);
        rs_flow flow = {start_ns,
                        start_ns + fmax(rs_since(payload->start_ns, payload->end_ns), 1),
                        (float)payload->size_bytes,
                        (float)matching->clocks[call->rank].error_ns,
                        rs_card_of(matching, call),
                        receiver_of(matching, call, payload),
                        index,
                        true};
        if ((uint32_t)flow.dst >= layout->card_count || flow.dst == flow.src)
            is_unplaced = true;
        else if (payload->size_bytes > 0)
            RS_PUSH(flows->all, flow);
    }
    flows->unplaced_calls += is_unplaced;
}

static int by_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_flow *)a)->start_ns, ((const rs_flow *)b)->start_ns);
}

void rs_find_flows(const rs_matching *matching, const rs_layout *layout, rs_flows *flows)
{
    *flows = (rs_flows){0};
    bool *is_measured = rs_alloc(matching->calls.count, sizeof *is_measured), all_are = true;
    for (uint32_t i = 0; i < matching->calls.count; i++) {
        const rs_sending *sending = rs_sending_of(matching, &matching->calls.at[i]);
        is_measured[i] = sending && sending->has_tasks;
        all_are &= is_measured[i];
        if (is_measured[i])
            add_payloads(matching, layout, i, sending, flows);
    }
    flows->measured_count = flows->all.count;
    if (!all_are || matching->lacks_ranks)
        rs_model_flows(matching, layout, is_measured, flows);
    RS_SORT(flows->all, by_start, NULL);
    free(is_measured);
}

void rs_flows_free(rs_flows *flows)
{
    RS_FREE(flows->all);
}
