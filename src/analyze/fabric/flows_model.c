#include "analyze/fabric/flows_model.h"

#include "analyze/fabric/flows_volumes.h"

typedef struct {
    const rs_matching *matching;
    const rs_layout *layout;
    const bool *is_measured;
    rs_flows *flows;
    rs_volumes volumes;
    rs_seating *seatings; /* of each group, once it is needed */
    bool *is_seated;
    bool *has_sent;        /* each call, in some flow */
    const rs_call **calls; /* of each card, in the instance at hand */
    rs_sends sends;
} model;

typedef struct {
    double start_ns, end_ns;
    bool holds_waiting; /* no partner or like instance tells where the transfer began */
} window;

static uint32_t index_of(const model *m, const rs_call *call)
{
    return (uint32_t)(call - m->matching->calls.at);
}

static double sent_by(const model *m, const rs_call *call)
{
    return call ? m->volumes.sent_bytes[index_of(m, call)] : NAN;
}

/* Whether nothing is left to model: its tasks have told, or it is known to have sent nothing over RDMA. */
static bool is_settled(const model *m, const rs_call *call)
{
    return call && (m->is_measured[index_of(m, call)] || sent_by(m, call) == 0);
}

/* All members share one window, so that the clocks' errors cannot push their rounds into each other. */
static window window_of(const model *m, const rs_instance *instance)
{
    double end_ns = INFINITY;
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(m->matching, instance, i);
        const rs_seat *seat = &call->seats[rs_instance_of(m->matching, call) != instance];
        end_ns = seat->needs == RS_NONE ? rs_lesser(call->end_ns, end_ns) : end_ns;
    }
    return (window){end_ns - instance->transfer_ns, end_ns,
                    instance->absent && !instance->from_tasks && isnan(instance->typical_ns)};
}

/* Adds `m->sends`. They never hold more than the port can carry in their time, as the rest would be offered
 * later than it was seen to arrive. */
static void add_sends(model *m, int32_t src, const rs_call *call, window whole, double before, double after)
{
    if ((uint32_t)src >= m->layout->card_count)
        return;
    m->has_sent[index_of(m, call)] |= src == rs_card_of(m->matching, call) && m->sends.count;
    double rate = m->layout->nodes.at[src].bytes_per_ns, needed_ns = 0, total_bytes = 0;
    RS_EACH (const rs_send, send, m->sends) {
        total_bytes += send->size_bytes;
        needed_ns = fmax(needed_ns, fmax(total_bytes, send->size_bytes / (send->until - send->from)) / rate);
    }
    double outer = 1 - before - after, whole_ns = whole.end_ns - whole.start_ns;
    if (whole.holds_waiting)
        whole_ns = fmin(whole_ns, needed_ns / outer);
    double length_ns = rs_clamp(needed_ns, whole_ns * outer, whole_ns),
           start_ns =
               whole.end_ns - length_ns - (after > 0 ? (whole_ns - length_ns) * after / (before + after) : 0);
    RS_EACH (const rs_send, send, m->sends) {
        rs_flow flow = {start_ns + send->from * length_ns,
                        start_ns + send->until * length_ns,
                        (float)(send->size_bytes * fmin(1, length_ns / needed_ns)),
                        (float)m->matching->clocks[call->rank].error_ns,
                        src,
                        send->dst,
                        index_of(m, call),
                        false};
        if (flow.size_bytes >= 1 && isfinite(flow.size_bytes) && flow.end_ns > flow.start_ns &&
            flow.dst != src && (uint32_t)flow.dst < m->layout->card_count)
            RS_PUSH(m->flows->all, flow);
    }
}

static bool is_on_one_host(const model *m, const rs_instance *instance)
{
    const rs_group *group = rs_group_at(m->matching, instance->group);
    return group && group->cross_host == RS_NO && group->complete;
}

/* A batch's partner is a guess, and the link matrix knows better. */
static bool matrix_rules_out(model *m, const rs_call *sender, int32_t dst)
{
    if (!(sent_by(m, sender) > 0) || !rs_recorded_sends(&m->volumes, index_of(m, sender), &m->sends))
        return false;
    RS_EACH (const rs_send, send, m->sends)
        if (send->dst == dst)
            return false;
    return true;
}

/* Either call may be NULL, and either card RS_NO_RANK. */
static void model_transfer(model *m, const rs_instance *pair, const rs_call *sender, const rs_call *receiver,
                           int32_t src, int32_t dst)
{
    bool is_placed = (uint32_t)src < m->layout->card_count && (uint32_t)dst < m->layout->card_count;
    double sent_bytes = sent_by(m, sender);
    rs_answer crosses = !is_placed       ? RS_UNCERTAIN
                        : sent_bytes > 0 ? RS_YES
                                         : rs_crosses_switch(m->layout, src, dst);
    if (is_settled(m, sender) || crosses == RS_NO || matrix_rules_out(m, sender, dst))
        return;
    const rs_call *call = sender ? sender : receiver;
    bool prefers_size = isnan(sent_bytes) || (call->kind == RS_COMM_SEND && pair->size_bytes > 0);
    double size_bytes = prefers_size ? pair->size_bytes : sent_bytes;
    if (crosses == RS_UNCERTAIN) {
        m->flows->unplaced_calls += !is_on_one_host(m, pair);
    } else if (isnan(size_bytes)) {
        m->flows->unsized_calls++;
    } else {
        m->sends.count = 0;
        RS_PUSH(m->sends, (rs_send){dst, size_bytes, 0, 1});
        add_sends(m, src, call, window_of(m, pair), 0, 0);
    }
}

/* A batch does not say which way it sends. With one neighbour both ways are taken. With two, only the way
 * along the group is, or else each batch would seem to receive from both sides at once. */
static bool may_send_to(const model *m, const rs_instance *pair, const rs_call *from, const rs_call *to)
{
    if (from->kind == RS_COMM_RECEIVE || to->kind == RS_COMM_SEND)
        return false;
    if (from->kind == RS_COMM_SEND || to->kind == RS_COMM_RECEIVE ||
        (rs_seat_count(from) < 2 && rs_seat_count(to) < 2))
        return true;
    if (sent_by(m, to) == 0 && rs_seat_count(from) < 2)
        return true;
    const rs_group *group = rs_group_at(m->matching, pair->group);
    if (!group)
        return from->rank < to->rank;
    int32_t next = rs_rank_list_find(&group->members, rs_card_of(m->matching, from)) + 1;
    return group->members.count &&
           rs_rank_list_at(&group->members, next % group->members.count) == rs_card_of(m->matching, to);
}

static int32_t peer_of(const model *m, const rs_call *call)
{
    const rs_group *group = rs_group_at(m->matching, call->group);
    int32_t named = rs_call_op(m->matching, call)->peer;
    if (named != RS_NO_RANK || !group || group->members.count != 2 || group->least_size > 2)
        return named;
    return rs_rank_list_at(&group->members,
                           rs_rank_list_at(&group->members, 0) == rs_card_of(m->matching, call));
}

static void model_pair(model *m, const rs_instance *pair)
{
    for (uint32_t i = 0; i < pair->count; i++) {
        const rs_call *call = rs_member(m->matching, pair, i),
                      *partner = rs_partner_of(m->matching, pair, call);
        int32_t own = rs_card_of(m->matching, call),
                peer = partner ? rs_card_of(m->matching, partner) : peer_of(m, call);
        if (partner ? may_send_to(m, pair, call, partner) : call->kind != RS_COMM_RECEIVE)
            model_transfer(m, pair, call, partner, own, peer);
        else if (!partner && (peer == RS_NO_RANK ? m->matching->lacks_ranks
                                                 : !rs_cluster_rank(m->matching->cluster, peer)))
            model_transfer(m, pair, NULL, call, peer, own);
    }
}

/* The root is not recorded. It is the last to end where data flows to it, and else the first. */
static int32_t root_of(const model *m, const rs_seating *seating, rs_comm_kind kind)
{
    double sign = kind == RS_COMM_GATHER || kind == RS_COMM_REDUCE ? 1 : -1, best_ns = -INFINITY;
    int32_t root = 0;
    for (size_t seat = 0; seat < seating->cards.count; seat++) {
        const rs_call *call = m->calls[seating->cards.at[seat]];
        if (call && sign * call->end_ns > best_ns) {
            best_ns = sign * call->end_ns;
            root = (int32_t)seat;
        }
    }
    return root;
}

/* Leaves the sends that cross a switch and have a captured end, scaled to what the sender is known to have
 * sent. */
static void keep_crossing(model *m, int32_t src)
{
    double total_bytes = 0, sent_bytes = sent_by(m, m->calls[src]);
    size_t kept = 0;
    RS_EACH (const rs_send, send, m->sends) {
        if (send->dst != src && (m->calls[src] || m->calls[send->dst]) &&
            rs_crosses_switch(m->layout, src, send->dst) == RS_YES) {
            total_bytes += send->size_bytes;
            m->sends.at[kept++] = *send;
        }
    }
    m->sends.count = kept;
    for (size_t i = 0; sent_bytes > 0 && i < kept; i++)
        m->sends.at[i].size_bytes *= sent_bytes / total_bytes;
}

/* A gather's senders do not wait for each other, only for the root. */
static window window_to_root(const rs_call *sender, const rs_call *root)
{
    bool waits = root && root->start_ns > sender->start_ns && root->start_ns < sender->end_ns;
    return (window){waits ? root->start_ns : sender->start_ns, sender->end_ns, !root};
}

static void model_seat(model *m, const rs_instance *instance, rs_pattern pattern, int32_t seat, window common)
{
    const int32_t *cards = pattern.seating->cards.at;
    const rs_call *own = m->calls[cards[seat]], *call = own ? own : rs_member(m->matching, instance, 0);
    const rs_sending *sending = rs_sending_of(m->matching, call);
    pattern.schedule = sending ? sending->schedule : RS_UNTOLD_SCHEDULE;
    pattern.whole_bytes =
        sent_by(m, own) > 0
            ? 1
            : rs_whole_bytes(rs_call_op(m->matching, call), m->matching->cluster->ranks.at[call->rank].format,
                             (int32_t)pattern.seating->cards.count);
    if (isnan(pattern.whole_bytes) || pattern.kind == RS_COMM_OTHER) {
        m->flows->unsized_calls += own != NULL;
        return;
    }
    double before, after;
    bool is_certain = rs_sends_of(&pattern, seat, &m->sends);
    keep_crossing(m, cards[seat]);
    m->flows->assumes_algorithm |= m->sends.count && !is_certain;
    rs_inner_levels(&pattern, &before, &after);
    if (own && pattern.kind == RS_COMM_GATHER)
        common = window_to_root(own, m->calls[cards[pattern.root]]);
    add_sends(m, cards[seat], call, common, before, after);
}

/* The link matrix has the true pairs, but no rounds. Sending to all at once loads each receiver evenly only
 * where the islands are equal. */
static bool model_by_matrix(model *m, const rs_call *call, const rs_pattern *pattern, window common)
{
    double before = 0, after = 0;
    if (!(sent_by(m, call) > 0) || !rs_recorded_sends(&m->volumes, index_of(m, call), &m->sends) ||
        ((m->sends.count > 1 || pattern->kind == RS_COMM_ALL_TO_ALL) && pattern->seating->islands &&
         !pattern->seating->per_island))
        return false;
    if (pattern->kind != RS_COMM_OTHER)
        rs_inner_levels(pattern, &before, &after);
    add_sends(m, rs_card_of(m->matching, call), call, common, before, after);
    return true;
}

static void model_collective(model *m, const rs_instance *instance, const rs_seating *seating)
{
    /* Where few members were captured, going through all would cost more than it shows. */
    enum { MOST_SEATS_PER_CALL = 64 };
    window common = window_of(m, instance);
    rs_pattern pattern = {seating, rs_member(m->matching, instance, 0)->kind, RS_UNTOLD_SCHEDULE, NAN, 0};
    bool models_absent = seating->cards.count <= (size_t)instance->count * MOST_SEATS_PER_CALL,
         uses_rdma = false;
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(m->matching, instance, i);
        if (seating->islands > 1)
            m->calls[rs_card_of(m->matching, call)] = call;
        else if (!is_settled(m, call) && !model_by_matrix(m, call, &pattern, common))
            m->flows->unplaced_calls += !seating->islands && !is_on_one_host(m, instance);
        uses_rdma |= sent_by(m, call) != 0;
    }
    if (seating->islands <= 1)
        return;
    pattern.root = rs_comm_has_root(pattern.kind) ? root_of(m, seating, pattern.kind) : 0;
    for (size_t seat = 0; seat < seating->cards.count; seat++) {
        const rs_call *call = m->calls[seating->cards.at[seat]];
        if (call ? !is_settled(m, call) && !model_by_matrix(m, call, &pattern, common)
                 : models_absent && uses_rdma)
            model_seat(m, instance, pattern, (int32_t)seat, common);
    }
    for (uint32_t i = 0; i < instance->count; i++)
        m->calls[rs_card_of(m->matching, rs_member(m->matching, instance, i))] = NULL;
}

static void model_instance(model *m, const rs_instance *instance)
{
    const rs_group *group = rs_group_at(m->matching, instance->group);
    if (instance->is_pair) {
        model_pair(m, instance);
    } else if (group && group->members.count >= group->least_size) {
        if (!m->is_seated[instance->group])
            m->seatings[instance->group] = rs_seat_members(m->layout, &group->members);
        m->is_seated[instance->group] = true;
        model_collective(m, instance, &m->seatings[instance->group]);
    } else {
        rs_ranks cards = {0};
        for (uint32_t i = 0; !instance->absent && i < instance->count; i++)
            RS_PUSH(cards, rs_card_of(m->matching, rs_member(m->matching, instance, i)));
        rs_seating seating =
            rs_seat_members(m->layout, &(rs_rank_list){(int32_t)cards.count, 0, 0, cards.at});
        model_collective(m, instance, &seating);
        RS_FREE(seating.cards);
        RS_FREE(cards);
    }
}

/* Sends whose bytes are on record, although no pair that they were matched into carries them. */
static void model_unpaired_sends(model *m)
{
    RS_EACH (const rs_call, call, m->matching->calls) {
        uint32_t index = index_of(m, call);
        if (!rs_comm_is_point_to_point(call->kind) || m->has_sent[index] || is_settled(m, call) ||
            !(sent_by(m, call) > 0) || !rs_recorded_sends(&m->volumes, index, &m->sends))
            continue;
        window own = {call->end_ns - call->seats[0].transfer_ns, call->end_ns, false};
        add_sends(m, rs_card_of(m->matching, call), call, own, 0, 0);
    }
}

void rs_model_flows(const rs_matching *matching, const rs_layout *layout, const bool *is_measured,
                    rs_flows *flows)
{
    size_t groups = matching->cluster->groups.count;
    model m = {matching,
               layout,
               is_measured,
               flows,
               rs_volumes_of(matching),
               rs_alloc(groups, sizeof *m.seatings),
               rs_alloc(groups, sizeof *m.is_seated),
               rs_alloc(matching->calls.count, sizeof *m.has_sent),
               rs_alloc(layout->card_count, sizeof(const rs_call *)),
               {0}};
    RS_EACH (const rs_instance, instance, matching->instances)
        if (rs_member(matching, instance, 0)->kind != RS_COMM_BARRIER)
            model_instance(&m, instance);
    model_unpaired_sends(&m);
    for (size_t g = 0; g < groups; g++)
        RS_FREE(m.seatings[g].cards);
    rs_volumes_free(&m.volumes);
    free(m.seatings);
    free(m.is_seated);
    free(m.has_sent);
    free((void *)m.calls);
    RS_FREE(m.sends);
}
