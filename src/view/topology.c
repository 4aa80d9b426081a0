#include "view/topology.h"

static const char *const layout_names[] = {
    [RS_ONE_SWITCH] = "one-switch", [RS_RAIL_LAYOUT] = "rail", [RS_PER_SERVER_LAYOUT] = "per-server"};
static const char *const source_names[] = {[RS_PLACED_BY_CABLES] = "cables",
                                           [RS_PLACED_BY_LLDP] = "lldp",
                                           [RS_PLACED_BY_SLURM] = "slurm",
                                           [RS_PLACED_BY_ASSUMPTION] = "assumed"};

typedef struct {
    size_t hosts, hostless_cards, named_switches, unchecked_uplinks;
    double slowest_gbps, fastest_gbps;
    bool has_source[RS_PLACED_BY_ASSUMPTION + 1];
} census;

static census take_census(const rs_layout *layout)
{
    census seen = {.slowest_gbps = INFINITY};
    RS_EACH (const rs_fabric_node, node, layout->nodes) {
        seen.has_source[node->source] = true;
        if (node->name) {
            seen.named_switches += node->source != RS_PLACED_BY_ASSUMPTION;
            seen.unchecked_uplinks += node->parent != RS_NO_NODE && isinf(node->bytes_per_ns);
            continue;
        }
        seen.hosts = (size_t)rs_max((int64_t)seen.hosts, node->host + 1);
        seen.hostless_cards += node->host == RS_NO_RANK;
        seen.slowest_gbps = fmin(seen.slowest_gbps, node->bytes_per_ns / RS_GBPS);
        seen.fastest_gbps = fmax(seen.fastest_gbps, node->bytes_per_ns / RS_GBPS);
    }
    return seen;
}

static const char *cards_text(const rs_question *q, const rs_layout *layout, const census *seen)
{
    const char *cards =
        layout->card_count == 1 ? RS_WORDS(q, "1 card") : RS_PHRASE(q, "%u cards", layout->card_count);
    if (!seen->hosts)
        return RS_PHRASE(q, "%s on unknown hosts", cards);
    const char *text = seen->hosts == 1 ? RS_PHRASE(q, "%s on 1 host", cards)
                                        : RS_PHRASE(q, "%s on %zu hosts", cards, seen->hosts);
    return seen->hostless_cards ? RS_PHRASE(q, "%s (%zu with no known host)", text, seen->hostless_cards)
                                : text;
}

static const char *assumption_text(const rs_question *q, rs_assumed_layout assumed)
{
    return assumed == RS_RAIL_LAYOUT         ? RS_WORDS(q, "a rail layout is assumed")
           : assumed == RS_PER_SERVER_LAYOUT ? RS_WORDS(q, "a leaf switch for each server is assumed")
                                             : RS_WORDS(q, "one non-blocking switch is assumed");
}

static const char *switches_text(const rs_question *q, const census *seen)
{
    const char *const titles[] = {[RS_PLACED_BY_CABLES] = RS_WORDS(q, "the list of cables"),
                                  [RS_PLACED_BY_LLDP] = "LLDP",
                                  [RS_PLACED_BY_SLURM] = "Slurm"};
    const char *sources = NULL;
    for (size_t source = 0; source < RS_COUNT(titles); source++)
        if (seen->has_source[source])
            sources = sources ? RS_PHRASE(q, "%s together with %s", sources, titles[source]) : titles[source];
    return seen->named_switches == 1 ? RS_PHRASE(q, "1 switch from %s", sources)
                                     : RS_PHRASE(q, "%zu switches from %s", seen->named_switches, sources);
}

static const char *speed_text(const rs_question *q, const rs_layout *layout, const census *seen)
{
    const char *speed = seen->slowest_gbps < seen->fastest_gbps
                            ? rs_arena_format(q->arena, "%g-%g", seen->slowest_gbps, seen->fastest_gbps)
                            : rs_arena_format(q->arena, "%g", seen->fastest_gbps);
    return layout->speed_is_assumed ? RS_PHRASE(q, "ports of %s Gb/s are assumed", speed)
                                    : RS_PHRASE(q, "ports of %s Gb/s", speed);
}

const char *rs_topology_text(const rs_question *question, const rs_layout *layout)
{
    const rs_question *q = question;
    census seen = take_census(layout);
    bool is_partly_assumed =
        !layout->is_assumed && layout->unplaced.count && layout->assumed != RS_ONE_SWITCH;
    const char *const clauses[] = {
        layout->is_assumed ? assumption_text(q, layout->assumed) : switches_text(q, &seen),
        layout->unplaced.count ? RS_PHRASE(q, "%d not placed by the files", layout->unplaced.count) : NULL,
        is_partly_assumed ? RS_PHRASE(q, "for those, %s", assumption_text(q, layout->assumed)) : NULL,
        speed_text(q, layout, &seen),
        seen.unchecked_uplinks ? RS_WORDS(q, "uplinks of unknown speed are not checked") : NULL};
    const char *text = cards_text(q, layout, &seen);
    for (size_t i = 0; i < RS_COUNT(clauses); i++)
        if (clauses[i])
            text = rs_arena_format(q->arena, "%s%s%s", text, q->language == RS_CHINESE ? "；" : "; ",
                                   clauses[i]);
    return text;
}

static void put_node(const rs_layout *layout, uint32_t id, rs_json_writer *out)
{
    const rs_fabric_node *node = &layout->nodes.at[id];
    rs_put_object(out, NULL);
    rs_put_int(out, "id", id);
    rs_put_string(out, "kind", node->name ? "switch" : "card");
    rs_put_string(out, "name", node->name);
    rs_put_index(out, "rank", node->name ? RS_NO_RANK : (int32_t)id);
    rs_put_index(out, "host", node->host);
    rs_put_string(out, "host_name", node->host_name);
    rs_put_index(out, "device", node->device);
    rs_put_string(out, "port", node->port);
    rs_put_index(out, "super_pod", node->super_pod);
    rs_put_int(out, "parent", node->parent == RS_NO_NODE ? RS_UNKNOWN : node->parent);
    rs_put_real(out, "gbps", isinf(node->bytes_per_ns) ? NAN : node->bytes_per_ns / RS_GBPS);
    rs_put_int(out, "cables", node->cables ? node->cables : RS_UNKNOWN);
    rs_put_string(out, "source", source_names[node->source]);
    rs_put_object_end(out);
}

void rs_put_topology(const rs_question *question, const rs_layout *layout, rs_json_writer *out)
{
    rs_put_object(out, "topology");
    rs_put_string(out, "assumed",
                  layout->is_assumed || layout->unplaced.count ? layout_names[layout->assumed] : NULL);
    rs_put_bool(out, "speed_assumed", layout->speed_is_assumed);
    rs_put_ranks(out, "unplaced", &layout->unplaced);
    rs_put_string(out, "description", rs_topology_text(question, layout));
    rs_put_array(out, "nodes");
    for (uint32_t id = 0; id < layout->nodes.count; id++)
        put_node(layout, id, out);
    rs_put_array_end(out);
    rs_put_object_end(out);
}
