#include "analyze/fabric/layout_parts.h"

#include <inttypes.h>

void rs_add_conflict(rs_laying *laying, rs_conflicts *conflicts, rs_origin origin, const char *format, ...)
{
    if (conflicts->count++)
        return;
    va_list args;
    va_start(args, format);
    conflicts->message = rs_arena_vformat(&laying->scratch, format, args);
    va_end(args);
    conflicts->origin = origin;
}

void rs_warn_of_conflicts(rs_laying *laying, const rs_conflicts *conflicts)
{
    if (conflicts->count)
        rs_warn(laying->log, conflicts->origin.path, "line %" PRId64 ": %s%s", conflicts->origin.line,
                conflicts->message,
                conflicts->count > 1
                    ? rs_arena_format(&laying->scratch, " (and %zu more like it)", conflicts->count - 1)
                    : "");
}

static rs_fabric_node loose_node(const char *name, double bytes_per_ns, rs_placed_by source)
{
    return (rs_fabric_node){.name = name,
                            .parent = RS_NO_NODE,
                            .bytes_per_ns = bytes_per_ns,
                            .source = source,
                            .host = RS_NO_RANK,
                            .device = RS_NO_RANK,
                            .super_pod = RS_NO_RANK};
}

uint32_t rs_add_switch(rs_layout *layout, const char *name, rs_placed_by source)
{
    RS_PUSH(layout->nodes, loose_node(name, INFINITY, source));
    return (uint32_t)layout->nodes.count - 1;
}

int32_t rs_add_host(rs_laying *laying)
{
    RS_PUSH(laying->hosts, (rs_layout_host){.keys = {RS_NO_NAME, RS_NO_NAME, RS_NO_NAME}});
    return (int32_t)laying->hosts.count - 1;
}

/* Files can add ranks only where the profile does not record how many there are. */
static uint32_t count_cards(const rs_cluster *cluster, const rs_topology *topology)
{
    int64_t count = rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
    RS_EACH (const rs_group, group, cluster->groups) {
        const rs_rank_list *members = &group->members;
        for (int32_t i = 0; i < members->count;
             i += members->uneven ? 1 : (int32_t)rs_max(members->count - 1, 1))
            count = rs_max(count, rs_rank_list_at(members, i) + 1);
    }
    if (!cluster->world_size)
        RS_EACH (const rs_rank_seat, seat, topology->seats)
            count = rs_max(count, seat->rank + 1);
    return (uint32_t)count;
}

static bool is_unplaced(const rs_laying *l, const rs_fabric_node *card)
{
    return l->topology->card_cables.count ? card->parent == RS_NO_NODE : card->host == RS_NO_RANK;
}

static const char *why_unplaced(rs_laying *l, int32_t rank)
{
    const rs_fabric_node *card = &l->layout->nodes.at[rank];
    if (card->host == RS_NO_RANK)
        return rs_arena_format(&l->scratch, "The host of rank %d is unknown; add a rank table or a hostfile",
                               rank);
    const uint32_t *keys = l->hosts.at[card->host].keys;
    if (keys[RS_NAMED_BY_SEAT] == RS_NO_NAME && keys[RS_NAMED_BY_PROFILE] == RS_NO_NAME &&
        keys[RS_NAMED_BY_HOSTFILE] == RS_NO_NAME)
        return rs_arena_format(
            &l->scratch,
            "The profile gives the host of rank %d no name of its own; add a rank table or "
            "a hostfile",
            rank);
    return rs_arena_format(
        &l->scratch,
        "No cable starts at %s of host \"%s\", where rank %d runs; add one, or an alias if "
        "the files have another name for that host",
        card->device == RS_NO_RANK ? "an unknown device"
                                   : rs_arena_format(&l->scratch, "device %d", card->device),
        card->host_name, rank);
}

static void report_unplaced(rs_laying *l)
{
    enum { LONGEST_LIST = 80 };
    rs_ranks unplaced = {0};
    for (uint32_t rank = 0; rank < l->layout->card_count; rank++)
        if (is_unplaced(l, &l->layout->nodes.at[rank]))
            RS_PUSH(unplaced, (int32_t)rank);
    l->layout->unplaced = rs_rank_list_of(l->arena, &unplaced);
    if (unplaced.count)
        rs_warn(l->log, NULL, "the topology does not place rank%s %s. %s", rs_plural(unplaced.count),
                rs_rank_list_text(&l->scratch, &l->layout->unplaced, LONGEST_LIST),
                why_unplaced(l, unplaced.at[0]));
    RS_FREE(unplaced);
}

/* Each card's rail: its device, or its place on the host where the devices do not tell the cards apart. */
static int32_t *find_rails(rs_laying *l)
{
    const rs_layout *layout = l->layout;
    int32_t *rails = rs_arena_alloc(&l->scratch, layout->card_count, sizeof *rails);
    int32_t *filled = rs_arena_alloc(&l->scratch, l->hosts.count, sizeof *filled);
    bool *by_place = rs_arena_alloc(&l->scratch, l->hosts.count, sizeof *by_place);
    rs_names taken = {.arena = &l->scratch};
    for (const rs_fabric_node *card = layout->nodes.at; card < layout->nodes.at + layout->card_count;
         card++) {
        int32_t seat[] = {card->host, card->device};
        if (card->host != RS_NO_RANK)
            by_place[card->host] |= card->device == RS_NO_RANK || !rs_names_add_new(&taken, RS_KEY(seat));
    }
    for (uint32_t rank = 0; rank < layout->card_count; rank++) {
        const rs_fabric_node *card = &layout->nodes.at[rank];
        rails[rank] = card->host != RS_NO_RANK && by_place[card->host] ? filled[card->host]++ : card->device;
    }
    rs_names_free(&taken);
    return rails;
}

static void assume_leaves(rs_laying *l)
{
    rs_layout *layout = l->layout;
    const int32_t *rails = layout->assumed == RS_RAIL_LAYOUT ? find_rails(l) : NULL;
    rs_names leaves = {.arena = &l->scratch};
    uint32_t first_leaf = (uint32_t)layout->nodes.count;
    for (uint32_t rank = 0; rank < layout->card_count; rank++) {
        const rs_fabric_node card = layout->nodes.at[rank];
        int32_t key = rails ? rails[rank] : card.host;
        if (card.parent != RS_NO_NODE || key == RS_NO_RANK)
            continue;
        uint32_t leaf = first_leaf + rs_names_add(&leaves, RS_KEY(key));
        if (leaf == layout->nodes.count)
            rs_add_switch(layout, rs_arena_format(l->arena, "%s-%d", rails ? "rail" : "leaf", key),
                          RS_PLACED_BY_ASSUMPTION);
        layout->nodes.at[rank].parent = leaf;
    }
    rs_names_free(&leaves);
}

/* Whatever has no parent hangs on the top, which is assumed unless there is exactly one. */
static void join_at_top(rs_layout *layout)
{
    uint32_t top = RS_NO_NODE, tops = 0;
    for (uint32_t node = layout->card_count; node < layout->nodes.count; node++) {
        if (layout->nodes.at[node].parent == RS_NO_NODE) {
            top = node;
            tops++;
        }
    }
    if (tops != 1)
        top = rs_add_switch(layout, tops ? "spine" : "switch", RS_PLACED_BY_ASSUMPTION);
    for (uint32_t node = 0; node < layout->nodes.count; node++)
        if (node != top && layout->nodes.at[node].parent == RS_NO_NODE)
            layout->nodes.at[node].parent = top;
    RS_EACH (rs_fabric_node, node, layout->nodes)
        for (uint32_t above = node->parent; above != RS_NO_NODE; above = layout->nodes.at[above].parent)
            node->depth++;
}

static double usual_speed(double carried_bytes_per_ns)
{
    /* Slower ports are rare in such clusters, whereas small messages that fill no port are not. */
    const double slowest_gbps = 100, commonest_gbps = 200, timing_error = 1.05;
    if (!isfinite(carried_bytes_per_ns))
        return commonest_gbps * RS_GBPS;
    double speed = slowest_gbps * RS_GBPS;
    while (speed * timing_error < carried_bytes_per_ns)
        speed *= 2;
    return speed;
}

static void settle_speeds(rs_layout *layout, double given_bytes_per_ns, double usual_bytes_per_ns)
{
    for (rs_fabric_node *card = layout->nodes.at; card < layout->nodes.at + layout->card_count; card++) {
        card->cables = (int32_t)rs_max(card->cables, 1);
        if (given_bytes_per_ns > 0) {
            card->bytes_per_ns = given_bytes_per_ns * card->cables;
        } else if (isnan(card->bytes_per_ns)) {
            card->bytes_per_ns = usual_bytes_per_ns;
            layout->speed_is_assumed = true;
        }
    }
}

void rs_lay_out(const rs_cluster *cluster, const rs_fabric_inputs *inputs, double carried_bytes_per_ns,
                rs_arena *arena, rs_log *log, rs_layout *layout)
{
    static const rs_fabric_inputs nothing;
    inputs = inputs ? inputs : &nothing;
    rs_laying l = {
        .cluster = cluster, .topology = &inputs->topology, .layout = layout, .arena = arena, .log = log};
    *layout = (rs_layout){.card_count = count_cards(cluster, l.topology), .assumed = inputs->assumed};
    for (uint32_t rank = 0; rank < layout->card_count; rank++)
        RS_PUSH(layout->nodes, loose_node(NULL, NAN, RS_PLACED_BY_ASSUMPTION));
    rs_host_names_gather(&l.names, l.topology, cluster);
    rs_seat_cards(&l);
    rs_cable_cards(&l);
    layout->is_assumed = layout->nodes.count == layout->card_count;
    if (l.topology->file_count)
        report_unplaced(&l);
    if (layout->assumed != RS_ONE_SWITCH)
        assume_leaves(&l);
    join_at_top(layout);
    settle_speeds(layout, inputs->port_bytes_per_ns, usual_speed(carried_bytes_per_ns));
    RS_FREE(l.hosts);
    rs_host_names_free(&l.names);
    rs_arena_free(&l.scratch);
}

void rs_layout_free(rs_layout *layout)
{
    RS_FREE(layout->nodes);
}

rs_answer rs_crosses_switch(const rs_layout *layout, int32_t from, int32_t to)
{
    if ((uint32_t)from >= layout->card_count || (uint32_t)to >= layout->card_count)
        return RS_UNCERTAIN;
    const rs_fabric_node *a = &layout->nodes.at[from], *b = &layout->nodes.at[to];
    if (from == to || (a->super_pod != RS_NO_RANK && a->super_pod == b->super_pod))
        return RS_NO;
    return a->host == RS_NO_RANK || b->host == RS_NO_RANK ? RS_UNCERTAIN
           : a->host == b->host                           ? RS_NO
                                                          : RS_YES;
}

size_t rs_route(const rs_layout *layout, int32_t from, int32_t to, uint32_t hops[RS_MOST_HOPS])
{
    const rs_fabric_node *nodes = layout->nodes.at;
    uint32_t descent[RS_MOST_HOPS / 2];
    size_t count = 0, downs = 0;
    for (uint32_t up = (uint32_t)from, down = (uint32_t)to; up != down;) {
        if (nodes[up].depth >= nodes[down].depth) {
            hops[count++] = rs_hop_up(up);
            up = nodes[up].parent;
        } else {
            descent[downs++] = rs_hop_down(down);
            down = nodes[down].parent;
        }
    }
    while (downs)
        hops[count++] = descent[--downs];
    return count;
}
