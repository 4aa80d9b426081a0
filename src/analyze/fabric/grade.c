#include "analyze/fabric/grade.h"

#include "base/sort.h"

/* By this much, ranks that work in step still differ. */
static const double jitter_ns = 100e3;
static const double least_fill = 0.8;
/* An overlap of ends is short beside the flows themselves. */
static const double handover_share = 0.25;

/* RoCE's largest payload. Packets wait for each other on any link, so less than one is no backlog. */
static const double packet_bytes = 4096;

static const rs_flow *flow_at(const rs_grader *grader, uint32_t index)
{
    return &grader->flows->all.at[index];
}

static const rs_call *call_of(const rs_grader *grader, uint32_t index)
{
    return &grader->matching->calls.at[flow_at(grader, index)->call];
}

static double unhindered_ns(const rs_grader *grader, uint32_t index)
{
    return rs_offered_end(&grader->episodes->offered, index) - flow_at(grader, index)->start_ns;
}

/* As observed. Sharing a port equally can offer a flow for longer than it was seen to take. */
static bool senders_meet(const rs_grader *grader)
{
    const rs_flow *latest = NULL;
    RS_EACH (const uint32_t, index, grader->chosen) {
        const rs_flow *flow = flow_at(grader, *index);
        if (latest && flow->src != latest->src && flow->start_ns < latest->end_ns - RS_TOUCHING_NS)
            return true;
        latest = !latest || flow->end_ns > latest->end_ns ? flow : latest;
    }
    return false;
}

static bool has_one_group(const rs_grader *grader)
{
    RS_EACH (const uint32_t, index, grader->chosen)
        if (call_of(grader, *index)->group != call_of(grader, grader->chosen.at[0])->group)
            return false;
    return true;
}

/* Between any two starts. */
static double start_error_ns(const rs_grader *grader)
{
    double error_ns = 0;
    RS_EACH (const uint32_t, index, grader->chosen)
        if (isfinite(flow_at(grader, *index)->error_ns))
            error_ns = rs_greater(flow_at(grader, *index)->error_ns, error_ns);
    return 2 * error_ns;
}

static bool share_one_clock(const rs_grader *grader)
{
    const rs_clock *clocks = grader->matching->clocks;
    uint32_t root = clocks[call_of(grader, grader->chosen.at[0])->rank].root;
    RS_EACH (const uint32_t, index, grader->chosen)
        if (clocks[call_of(grader, *index)->rank].root != root || isinf(flow_at(grader, *index)->error_ns))
            return false;
    return true;
}

/* One flow's end runs into the next one's start. */
static bool is_handover(const rs_grader *grader, const rs_overload *overload, double slack_ns)
{
    double most_ns = slack_ns;
    RS_EACH (const uint32_t, index, grader->chosen)
        most_ns = rs_lesser(most_ns, handover_share * unhindered_ns(grader, *index));
    return overload->longest_excess_ns <= most_ns;
}

typedef struct {
    int64_t key; /* the sender, and then the call */
} sent_call;

/* Collectives of one group that ask no more time of the hop than of a member's own port. */
static bool is_even_collective(const rs_grader *grader, double capacity)
{
    double bytes = 0, port_ns = 0, longest_port_ns = 0;
    RS_EACH (const uint32_t, index, grader->chosen) {
        rs_comm_kind kind = call_of(grader, *index)->kind;
        if (kind == RS_COMM_SEND || kind == RS_COMM_RECEIVE)
            return false;
        bytes += flow_at(grader, *index)->size_bytes;
    }
    if (!has_one_group(grader))
        return false;
    RS_VEC(sent_call) calls = {0};
    RS_EACH (const uint32_t, index, grader->chosen)
        RS_PUSH(calls,
                (sent_call){(int64_t)flow_at(grader, *index)->src << 32 | flow_at(grader, *index)->call});
    RS_SORT_BY_KEY(calls);
    int64_t last = -1;
    RS_EACH (const sent_call, call, calls) {
        if (call->key == last)
            continue;
        port_ns = last >= 0 && call->key >> 32 == last >> 32 ? port_ns : 0;
        port_ns +=
            grader->call_bytes[(uint32_t)call->key] / grader->layout->nodes.at[call->key >> 32].bytes_per_ns;
        longest_port_ns = rs_greater(longest_port_ns, port_ns);
        last = call->key;
    }
    RS_FREE(calls);
    return bytes / capacity <= RS_HARMLESS_LOAD * longest_port_ns;
}

static double observed_fill(const rs_grader *grader, const rs_overload *overload, double capacity)
{
    double bytes = 0;
    RS_EACH (const uint32_t, index, grader->chosen) {
        const rs_flow *flow = flow_at(grader, *index);
        double within_ns =
            rs_lesser(flow->end_ns, overload->end_ns) - rs_greater(flow->start_ns, overload->start_ns);
        if (within_ns > 0)
            bytes += flow->size_bytes * within_ns / (flow->end_ns - flow->start_ns);
    }
    return bytes / (capacity * (overload->end_ns - overload->start_ns));
}

static double carried_share(const rs_grader *grader, double capacity)
{
    double bytes = 0, end_ns = -INFINITY;
    RS_EACH (const uint32_t, index, grader->chosen) {
        bytes += flow_at(grader, *index)->size_bytes;
        end_ns = rs_greater(flow_at(grader, *index)->end_ns, end_ns);
    }
    return bytes / (capacity * (end_ns - flow_at(grader, grader->chosen.at[0])->start_ns));
}

rs_episode rs_episode_of_chosen(rs_grader *grader, uint32_t hop, bool at_card, double start_ns, double end_ns)
{
    rs_episode_flow *flows = rs_arena_alloc(grader->arena, grader->chosen.count, sizeof *flows);
    uint32_t opener = grader->chosen.at[0];
    grader->ranks.count = 0;
    for (size_t i = 0; i < grader->chosen.count; i++) {
        uint32_t index = grader->chosen.at[i];
        flows[i] = (rs_episode_flow){index, (float)unhindered_ns(grader, index)};
        opener = flow_at(grader, index)->start_ns <= start_ns + 1 ? index : opener;
        RS_PUSH(grader->ranks, flow_at(grader, index)->src);
    }
    rs_ranks_make_set(&grader->ranks);
    return (rs_episode){.kind = at_card                 ? RS_NPU_INCAST
                                : has_one_group(grader) ? RS_SWITCH_ONE_GROUP
                                                        : RS_SWITCH_MULTI_GROUP,
                        .hop = hop,
                        .step = call_of(grader, opener)->step,
                        .start_ns = start_ns,
                        .end_ns = end_ns,
                        .senders = rs_rank_list_of(grader->arena, &grader->ranks),
                        .flows = flows,
                        .flow_count = (uint32_t)grader->chosen.count};
}

/* Signals and other single packets that merely pass by do not make their ranks senders. */
static void choose_flows(rs_grader *grader, uint32_t hop, const rs_overload *overload)
{
    rs_indexes *chosen = &grader->chosen;
    size_t kept = chosen->count = 0;
    rs_offered_between(&grader->episodes->offered, hop, overload->start_ns, overload->excess_end_ns, chosen);
    RS_EACH (const uint32_t, index, *chosen)
        if (flow_at(grader, *index)->size_bytes > packet_bytes)
            chosen->at[kept++] = *index;
    chosen->count = kept;
}

void rs_grade_overload(rs_grader *grader, uint32_t hop, const rs_overload *overload)
{
    if (overload->backlog_bytes <= packet_bytes)
        return;
    choose_flows(grader, hop, overload);
    if (!senders_meet(grader))
        return;
    /* Traffic that would fit, but whose senders are out of step by some time, queues for at most that time.
     */
    double capacity = rs_hop_node(grader->layout, hop)->bytes_per_ns;
    double queued_ns = overload->backlog_bytes / capacity, error_ns = start_error_ns(grader);
    if (queued_ns <= jitter_ns + error_ns &&
        (is_handover(grader, overload, jitter_ns + error_ns) || is_even_collective(grader, capacity)))
        return;

    rs_episode episode = rs_episode_of_chosen(grader, hop, hop / 2 < grader->layout->card_count,
                                              overload->start_ns, overload->end_ns);
    episode.load = overload->load;
    episode.backlog_bytes = overload->backlog_bytes;
    episode.ingress_bytes = overload->ingress_bytes;
    episode.grade = rs_grade_under(&episode, grader->episodes->settings.xoff_bytes);
    episode.pause_ns = episode.grade == RS_ABSORBED ? 0 : NAN;
    episode.fill = observed_fill(grader, overload, capacity);
    episode.carried = carried_share(grader, capacity);
    episode.doubts = (queued_ns <= error_ns || !share_one_clock(grader) ? RS_DOUBT_CLOCKS : 0u) |
                     (episode.fill < least_fill ? RS_DOUBT_FILL : 0u);
    episode.uncertain = episode.doubts;
    RS_PUSH(grader->episodes->all, episode);
    RS_EACH (const uint32_t, index, grader->chosen)
        grader->overloads[*index] = true;
}
