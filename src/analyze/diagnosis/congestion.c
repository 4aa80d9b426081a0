#include "analyze/diagnosis/congestion.h"

#include "analyze/fabric/flows_model.h"
#include "base/sort.h"
#include "model/slowed_senders.h"

/* How far below its nominal rate a sound port may stay. */
static const double most_stretch = 1.3;

static uint32_t instance_of(const rs_matching *matching, const rs_flow *flow)
{
    const rs_call *call = &matching->calls.at[flow->call];
    const rs_call *second =
        rs_seat_count(call) > 1
            ? rs_partner_of(matching, &matching->instances.at[call->seats[1].instance], call)
            : NULL;
    return call->seats[second && rs_card_of(matching, second) == flow->dst].instance;
}

/* A flow is held for as long as it was seen to be late, but not for much longer than the queue lasted: the
 * rest has another cause. No port carries its nominal rate, so times are stretched by what the best link
 * shows. */
static double delay_of(const rs_congestion *c, const rs_episode *episode, const rs_episode_flow *part,
                       double carried_bytes_per_ns)
{
    const double tolerance = 1.25, least_share = 0.02;
    const rs_flow *flow = &c->flows.all.at[part->flow];
    double stretch =
        rs_clamp(c->layout.nodes.at[flow->src].bytes_per_ns / carried_bytes_per_ns, 1, most_stretch);
    double queued_ns = episode->backlog_bytes / c->layout.nodes.at[episode->hop / 2].bytes_per_ns;
    double observed_ns = flow->end_ns - flow->start_ns,
           delay_ns = fmin(observed_ns - stretch * part->unhindered_ns, tolerance * stretch * queued_ns);
    return delay_ns > least_share * observed_ns ? delay_ns : 0;
}

/* The members of a collective take turns. Where only some of them were measured, the model's turns of the
 * rest do not fit in between, and seem to collide with them. */
static bool is_half_measured(const rs_congestion *c, const rs_episode *episode)
{
    const rs_flow *first = &c->flows.all.at[episode->flows[0].flow];
    bool is_mixed = false;
    for (uint32_t i = 0; i < episode->flow_count; i++) {
        const rs_flow *flow = &c->flows.all.at[episode->flows[i].flow];
        if (instance_of(c->matching, flow) != instance_of(c->matching, first))
            return false;
        is_mixed |= flow->measured != first->measured;
    }
    return is_mixed;
}

static void hold_flows(rs_congestion *c, double carried_bytes_per_ns)
{
    uint32_t *places = rs_alloc(c->flows.all.count, sizeof *places); /* in `held`, plus one */
    RS_EACH (const rs_episode, episode, c->episodes.all) {
        if (episode->grade == RS_HARMLESS || episode->doubts & RS_DOUBT_CLOCKS ||
            is_half_measured(c, episode))
            continue;
        for (uint32_t i = 0; i < episode->flow_count + episode->victim_flow_count; i++) {
            uint32_t flow = episode->flows[i].flow;
            rs_held_flow held = {episode, flow, instance_of(c->matching, &c->flows.all.at[flow]),
                                 delay_of(c, episode, &episode->flows[i], carried_bytes_per_ns)};
            if (!places[flow] && held.delay_ns > 0) {
                RS_PUSH(c->held, held);
                places[flow] = (uint32_t)c->held.count;
            } else if (places[flow] && held.delay_ns > c->held.at[places[flow] - 1].delay_ns) {
                c->held.at[places[flow] - 1] = held;
            }
        }
    }
    free(places);
}

static int by_instance_sender_and_time(const void *a, const void *b, const void *flows)
{
    const rs_held_flow *x = a, *y = b;
    const rs_flow *first = (const rs_flow *)flows + x->flow, *second = (const rs_flow *)flows + y->flow;
    return x->instance != y->instance  ? RS_ORDER(x->instance, y->instance)
           : first->src != second->src ? RS_ORDER(first->src, second->src)
                                       : RS_ORDER(first->end_ns - x->delay_ns, second->end_ns - y->delay_ns);
}

/* A sender's delays add up where its flows follow each other. An instance waits for its most delayed sender.
 */
static void delay_instances(rs_congestion *c)
{
    const rs_flow *flows = c->flows.all.at;
    double sender_ns = 0, until_ns = 0;
    c->delays_ns = rs_alloc(c->matching->instances.count, sizeof *c->delays_ns);
    RS_SORT(c->held, by_instance_sender_and_time, flows);
    RS_EACH (const rs_held_flow, held, c->held) {
        const rs_flow *flow = &flows[held->flow];
        if (held == c->held.at || held[-1].instance != held->instance ||
            flows[held[-1].flow].src != flow->src) {
            sender_ns = 0;
            until_ns = -INFINITY;
        }
        sender_ns += rs_clamp(flow->end_ns - until_ns, 0, held->delay_ns);
        until_ns = fmax(until_ns, flow->end_ns);
        c->delays_ns[held->instance] = fminf(fmaxf(c->delays_ns[held->instance], (float)sender_ns),
                                             c->matching->instances.at[held->instance].transfer_ns);
    }
}

static rs_held_link *link_at(const rs_congestion *c, const rs_link *link, uint32_t step, uint32_t group)
{
    uint32_t key[] = {(uint32_t)link->src, (uint32_t)link->dst, step, group};
    uint32_t number = c->links.count && !link->in_group && rs_is_rdma(link->transport)
                          ? rs_names_find(&c->link_keys, RS_KEY(key))
                          : RS_NO_NAME;
    return number == RS_NO_NAME ? NULL : &c->links.at[number];
}

static rs_held_link *link_of(rs_congestion *c, const rs_held_flow *held)
{
    const rs_flow *flow = &c->flows.all.at[held->flow];
    const rs_call *call = &c->matching->calls.at[flow->call];
    uint32_t key[] = {(uint32_t)flow->src, (uint32_t)flow->dst, call->step, call->group},
             number = rs_names_add(&c->link_keys, RS_KEY(key));
    if (number >= c->links.count)
        RS_PUSH(c->links, (rs_held_link){0});
    return &c->links.at[number];
}

static void delay_links(rs_congestion *c)
{
    const rs_cluster *cluster = c->matching->cluster;
    RS_EACH (const rs_held_flow, held, c->held)
        link_of(c, held)->delay_ns += held->delay_ns;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        RS_EACH (const rs_link, link, rank->links) {
            const rs_membership *membership = rs_rank_group(rank, link->group_id);
            rs_held_link *held =
                membership ? link_at(c, link, rs_step_index(cluster, link->step), membership->group) : NULL;
            if (held && link->time_ns > 0 && link->size_bytes > 0) {
                held->time_ns += (double)link->time_ns;
                held->size_bytes += (double)link->size_bytes;
            }
        }
    }
}

/* A modelled flow fills its operation's transfer, also where it was through early. Its link's time tells. */
static void check_against_links(rs_congestion *c, double carried_bytes_per_ns)
{
    const double far_slower = 1.15;
    size_t kept = 0;
    RS_EACH (rs_held_flow, held, c->held) {
        const rs_held_link *link = link_of(c, held);
        double speed = fmax(carried_bytes_per_ns,
                            c->layout.nodes.at[c->flows.all.at[held->flow].src].bytes_per_ns / most_stretch);
        double least_ns = link->size_bytes / speed;
        if (!c->flows.all.at[held->flow].measured && link->time_ns > 0)
            held->delay_ns *= link->time_ns > far_slower * least_ns
                                  ? fmin((link->time_ns - least_ns) / link->delay_ns, 1)
                                  : 0;
        if (held->delay_ns > 0)
            c->held.at[kept++] = *held;
    }
    c->held.count = kept;
    RS_EACH (rs_held_link, link, c->links)
        link->delay_ns = 0;
    RS_EACH (const rs_held_flow, held, c->held)
        link_of(c, held)->delay_ns += held->delay_ns;
}

/* The profiler lists a link once for each kind of operation, and those share the delay. */
double rs_link_delay_ns(const rs_congestion *congestion, const rs_link *link, uint32_t step, uint32_t group)
{
    const rs_held_link *held = link_at(congestion, link, step, group);
    return held && held->time_ns > 0 ? (double)link->time_ns * fmin(held->delay_ns / held->time_ns, 1) : 0;
}

/* Only the tasks of slowed senders are sure to have been read. The others' are left aside, so that the
 * verdict is the same however much was read. */
static void find_flows(rs_congestion *c)
{
    rs_matching matching = *c->matching;
    rs_cluster cluster = *matching.cluster;
    rs_ranks slowed = rs_slowed_senders(&cluster);
    cluster.ranks.at = rs_alloc(cluster.ranks.count, sizeof *cluster.ranks.at);
    for (size_t i = 0; i < cluster.ranks.count; i++) {
        rs_rank *rank = &cluster.ranks.at[i];
        *rank = matching.cluster->ranks.at[i];
        if (!rs_ranks_contain(&slowed, rank->id))
            rank->sendings.count = rank->transits.count = rank->volumes.count = 0;
    }
    matching.cluster = &cluster;
    rs_find_flows(&matching, &c->layout, &c->flows);
    c->slowed_count = slowed.count;
    free(cluster.ranks.at);
    RS_FREE(slowed);
}

void rs_find_congestion(const rs_matching *matching, const rs_fabric_inputs *inputs, rs_arena *arena,
                        rs_log *log, rs_congestion *congestion)
{
    static const rs_fabric_inputs nothing;
    rs_carried carried = rs_carried_by_ports(matching->cluster);
    inputs = inputs ? inputs : &nothing;
    *congestion = (rs_congestion){matching, .link_keys.arena = arena};
    rs_lay_out(matching->cluster, inputs, carried.together, arena, log, &congestion->layout);
    find_flows(congestion);
    if (!congestion->flows.all.count)
        return;
    rs_find_episodes(matching, &congestion->layout, &congestion->flows, inputs, false, arena,
                     &congestion->episodes);
    hold_flows(congestion, carried.alone);
    if (!congestion->held.count)
        return;
    delay_links(congestion);
    check_against_links(congestion, carried.alone);
    delay_instances(congestion);
}

void rs_congestion_free(rs_congestion *congestion)
{
    rs_episodes_free(&congestion->episodes);
    rs_flows_free(&congestion->flows);
    rs_layout_free(&congestion->layout);
    RS_FREE(congestion->held);
    free(congestion->delays_ns);
    rs_names_free(&congestion->link_keys);
    RS_FREE(congestion->links);
}
