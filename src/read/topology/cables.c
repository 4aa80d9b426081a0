#include "read/topology/cables.h"

enum { ONE = 1000, MOST_CABLES = 4096, FASTEST_GBPS = 10000 };

const rs_column rs_link_columns[RS_LINK_FIELDS] = {[RS_LINK_KIND] = {{"kind"}, .required = true},
                                                   [RS_LINK_NODE] = {{"node"}, .required = true},
                                                   [RS_LINK_SWITCH] = {{"switch"}},
                                                   [RS_LINK_PORT] = {{"port"}},
                                                   [RS_LINK_ALIAS] = {{"alias"}},
                                                   [RS_LINK_DEVICE] = {{"device"}},
                                                   [RS_LINK_RANK] = {{"rank"}},
                                                   [RS_LINK_GBPS] = {{"gbps"}, .decimal = true},
                                                   [RS_LINK_COUNT] = {{"count"}}};

/* Leaves `*value` as it is when the row has none. */
static bool take_whole(rs_topology_source *source, const rs_link_row *row, size_t field, int32_t least,
                       int32_t most, int32_t *value)
{
    int64_t number = row->numbers[field];
    if (!row->has_number[field])
        return true;
    if (number % ONE || number / ONE < least || number / ONE > most)
        return rs_fail_at(source, "%s is %g, which is not a whole number from %d to %d",
                          rs_link_columns[field].names[0], (double)number / ONE, least, most);
    *value = (int32_t)(number / ONE);
    return true;
}

static bool take_cable(rs_topology_source *source, const rs_link_row *row, rs_cable *cable)
{
    double gbps = row->has_number[RS_LINK_GBPS] ? (double)row->numbers[RS_LINK_GBPS] / ONE : NAN;
    *cable = (rs_cable){.count = 1, .source = RS_PLACED_BY_CABLES, .origin = rs_here(source)};
    if (!row->texts[RS_LINK_SWITCH])
        return rs_fail_at(source, "the %s of \"%s\" has no switch", row->texts[RS_LINK_KIND],
                          row->texts[RS_LINK_NODE]);
    if (gbps <= 0 || gbps > FASTEST_GBPS)
        return rs_fail_at(source,
                          "gbps is %g; give one cable's Gb/s, above 0 and up to %d, or leave it empty", gbps,
                          FASTEST_GBPS);
    if (!take_whole(source, row, RS_LINK_COUNT, 1, MOST_CABLES, &cable->count))
        return false;
    cable->upper = rs_switch_named(source, row->texts[RS_LINK_SWITCH]);
    cable->bytes_per_ns = gbps * RS_GBPS * cable->count;
    return true;
}

static bool add_card(rs_topology_source *source, const rs_link_row *row)
{
    rs_card_cable card = {row->texts[RS_LINK_NODE], row->texts[RS_LINK_PORT], .device = RS_NO_RANK,
                          .rank = RS_NO_RANK};
    if (!take_whole(source, row, RS_LINK_DEVICE, 0, RS_MOST_RANKS - 1, &card.device) ||
        !take_whole(source, row, RS_LINK_RANK, 0, RS_MOST_RANKS - 1, &card.rank) ||
        !take_cable(source, row, &card.cable))
        return false;
    RS_PUSH(source->into->card_cables, card);
    if (card.rank != RS_NO_RANK)
        RS_PUSH(source->into->seats,
                (rs_rank_seat){card.host, card.rank, card.device, true, rs_here(source)});
    return true;
}

static bool add_uplink(rs_topology_source *source, const rs_link_row *row)
{
    rs_uplink uplink = {.lower = rs_switch_named(source, row->texts[RS_LINK_NODE])};
    if (!take_cable(source, row, &uplink.cable))
        return false;
    RS_PUSH(source->into->uplinks, uplink);
    return true;
}

bool rs_add_link_row(rs_topology_source *source, const rs_link_row *row)
{
    rs_str kind = rs_str_of(row->texts[RS_LINK_KIND] ? row->texts[RS_LINK_KIND] : "");
    const char *node = row->texts[RS_LINK_NODE], *alias = row->texts[RS_LINK_ALIAS];
    bool is_card = rs_str_like(kind, "nic"), is_uplink = rs_str_like(kind, "uplink");
    if (!is_card && !is_uplink && !rs_str_like(kind, "alias"))
        return rs_fail_at(source, "the kind is \"%.*s\", and not nic, uplink or alias", RS_SHOW(kind));
    if (!node)
        return rs_fail_at(source, "the %s has no node", kind.at);
    if (is_uplink)
        return add_uplink(source, row);
    if (alias)
        RS_PUSH(source->into->aliases, (rs_host_alias){node, alias});
    return is_card ? add_card(source, row)
                   : alias || rs_fail_at(source, "give the other name of \"%s\" under \"alias\"", node);
}
