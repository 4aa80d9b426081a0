/* What `hccn_tool -lldp -g` and `-speed -g` print for one card, saved as <host>/<device>.lldp. */
#include "base/decimal.h"
#include "read/benchmark/lines.h"
#include "read/topology/source.h"

typedef enum { CHASSIS, PORT, SYSTEM_NAME, OTHER } section;

static const char *const headings[OTHER] = {"Chassis ID TLV", "Port ID TLV", "System Name TLV"};

typedef struct {
    rs_str values[OTHER]; /* the first line of each section */
    int64_t chassis_line; /* 0 without that section */
    double bytes_per_ns;
} neighbour;

static bool recognises(const rs_topology_source *source)
{
    for (rs_str rest = source->text, line; rs_take_line(&rest, &line);)
        if (rs_str_like(line, headings[CHASSIS]))
            return true;
    /* A port without a neighbour leaves nothing to go by but the name. */
    return rs_str_ends(rs_str_of(source->path), ".lldp");
}

/* "200000 Mb/s". A port that is down says "Unknown!". */
static bool parse_speed(rs_topology_source *source, rs_str text, double *bytes_per_ns)
{
    enum { MOST_MBPS = 10000000 };
    rs_str unit = text = rs_str_trim(text);
    uint64_t mbps;
    if (!text.len || !rs_is_digit(text.at[0]))
        return true;
    while (unit.len && rs_is_digit(unit.at[0]))
        unit = rs_str_after(unit, 1);
    if (!rs_unsigned_parse((rs_str){text.at, text.len - unit.len}, &mbps) || mbps > MOST_MBPS ||
        !rs_str_like(unit, "Mb/s"))
        return rs_fail_at(source, "\"%.*s\" is not a speed such as 200000 Mb/s", RS_SHOW(text));
    *bytes_per_ns = mbps ? (double)mbps / 1000 * RS_GBPS : NAN;
    return true;
}

static bool read_sections(rs_topology_source *source, neighbour *seen)
{
    section open = OTHER;
    for (rs_str rest = source->text, line; rs_take_line(&rest, &line); source->line++) {
        if (rs_str_starts_nocase(line, "Speed:")) {
            if (!parse_speed(source, rs_str_after(line, strlen("Speed:")), &seen->bytes_per_ns))
                return false;
            open = OTHER;
        } else if (rs_str_ends(line, " TLV")) {
            for (open = 0; open < OTHER && !rs_str_like(line, headings[open]);)
                open++;
            if (open == CHASSIS && seen->chassis_line)
                return rs_fail_at(source, "a second neighbour begins; save each device's output in a file of "
                                          "its own, as <host>/<device>.lldp");
            seen->chassis_line = open == CHASSIS ? source->line : seen->chassis_line;
        } else if (line.len && open != OTHER) {
            /* The kind of an id comes first, as in "MAC: " and "Ifname: ". */
            if (open != SYSTEM_NAME && !rs_skip_past(&line, ": ") && rs_str_ends(line, ":"))
                line.len = 0;
            seen->values[open] = line;
            open = OTHER;
        }
    }
    return true;
}

static bool place_by_path(rs_topology_source *source, rs_card_cable *cable)
{
    rs_str name = rs_path_name(rs_str_of(source->path)), stem = name;
    rs_str folder = rs_path_parent(rs_str_of(source->path)), host = rs_path_name(folder);
    rs_str_split(&name, '.', &stem);
    cable->device = rs_rank_of_text(stem);
    char *real = rs_str_ends(host, ".") ? realpath(rs_arena_copy(&source->scratch, folder), NULL) : NULL;
    cable->host = rs_keep_name(source, real ? rs_path_name(rs_str_of(real)) : host);
    free(real);
    return (cable->host && cable->device != RS_NO_RANK) ||
           rs_fail_at(source,
                      "LLDP output does not say whose it is; save it as <host>/<device>.lldp, such as "
                      "n01/0.lldp");
}

static bool read_lldp(rs_topology_source *source)
{
    neighbour seen = {.bytes_per_ns = NAN};
    if (!read_sections(source, &seen))
        return false;
    if (!seen.chassis_line) {
        RS_PUSH(source->silent_ports, source->path);
        return true;
    }
    source->line = seen.chassis_line;
    const char *chassis = rs_keep_name(source, seen.values[CHASSIS]);
    if (!chassis)
        return rs_fail_at(source, "no id follows \"%s\"; save the output again", headings[CHASSIS]);
    uint32_t number = rs_names_add(&source->chassis, rs_folded_name(&source->scratch, chassis));
    if (number == source->chassis_names.count)
        RS_PUSH(source->chassis_names, NULL);
    if (!source->chassis_names.at[number])
        source->chassis_names.at[number] = rs_keep_name(source, seen.values[SYSTEM_NAME]);
    rs_card_cable cable = {.port = rs_keep_name(source, seen.values[PORT]),
                           .rank = RS_NO_RANK,
                           .cable = {number, 1, seen.bytes_per_ns, RS_PLACED_BY_LLDP, rs_here(source)}};
    if (!place_by_path(source, &cable))
        return false;
    RS_PUSH(source->into->card_cables, cable);
    return true;
}

const rs_topology_format rs_lldp_format = {recognises, read_lldp};

/* The chassis identifies a switch. Other files may know it by that, or by a name that no other has. */
void rs_settle_lldp(rs_topology_source *source)
{
    size_t count = source->chassis_names.count, silent = source->silent_ports.count;
    rs_names names = {.arena = &source->scratch};
    uint32_t *bearers = rs_arena_alloc(&source->scratch, count, sizeof *bearers);
    uint32_t *switches = rs_arena_alloc(&source->scratch, count, sizeof *switches);
    RS_EACH (const char *const, name, source->chassis_names)
        if (*name)
            bearers[rs_names_add(&names, rs_folded_name(&source->scratch, *name))]++;
    for (size_t i = 0; i < count; i++) {
        rs_str id = source->chassis.texts.at[i];
        const char *name = source->chassis_names.at[i];
        if (!name || rs_names_find(&source->switch_keys, id) != RS_NO_NAME)
            name = rs_arena_copy(&source->into->arena, id);
        else if (bearers[rs_names_find(&names, rs_folded_name(&source->scratch, name))] > 1)
            name = rs_arena_format(&source->into->arena, "%s (%.*s)", name, RS_SHOW(id));
        switches[i] = rs_switch_named(source, name);
    }
    RS_EACH (rs_card_cable, card, source->into->card_cables)
        if (card->cable.source == RS_PLACED_BY_LLDP)
            card->cable.upper = switches[card->cable.upper];
    if (silent)
        rs_warn(source->log, source->silent_ports.at[0],
                "it names no neighbour%s; check that the port is up and that its switch sends LLDP",
                silent > 1 ? rs_arena_format(&source->scratch, ", like %zu more", silent - 1) : "");
    rs_names_free(&names);
}
