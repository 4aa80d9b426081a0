/* Slurm's topology.conf. */
#include "read/benchmark/lines.h"
#include "read/topology/source.h"

typedef enum { SWITCH_NAME, NODES, SWITCHES, LINK_SPEED, BLOCK_NAME, BLOCK_SIZES, KEY_COUNT } key;

static const char *const key_names[KEY_COUNT] = {"SwitchName", "Nodes",     "Switches",
                                                 "LinkSpeed",  "BlockName", "BlockSizes"};

typedef struct {
    rs_topology_source *source;
    rs_str values[KEY_COUNT]; /* of the current entry; `at` is NULL for a key that it lacks */
    rs_name_list names;
    rs_names defined; /* the numbers of this file's switches */
} slurm;

static bool recognises(const rs_topology_source *source)
{
    for (rs_str rest = source->text, line; rs_take_line(&rest, &line);)
        if ((rs_str_starts_nocase(line, "SwitchName") || rs_str_starts_nocase(line, "BlockName")) &&
            rs_str_contains(line, "="))
            return true;
    return false;
}

static bool take_settings(slurm *s, rs_str line)
{
    while ((line = rs_str_trim(line)).len) {
        rs_str name, rest = line;
        rs_str_split(&rest, '=', &name);
        key which = 0;
        while (which < KEY_COUNT && !rs_str_like(name, key_names[which]))
            which++;
        if (which == KEY_COUNT || name.len == line.len)
            return rs_fail_at(s->source,
                              "\"%.*s\" is not SwitchName=, Nodes=, Switches= or LinkSpeed=", RS_SHOW(name));
        if (s->values[which].at)
            return rs_fail_at(s->source, "%s= is given twice", key_names[which]);
        rs_str value = rs_take_word(&rest);
        if (value.len > 1 && rs_str_starts(value, "\"") && rs_str_ends(value, "\""))
            value = (rs_str){value.at + 1, value.len - 2};
        if (!value.len || rs_str_contains(value, "=") || memchr(value.at, '\0', value.len))
            return rs_fail_at(s->source, "%s= has no value", key_names[which]);
        s->values[which] = value;
        line = rest;
    }
    return true;
}

static bool add_switch(slurm *s)
{
    rs_topology_source *source = s->source;
    const char *name = rs_keep_name(source, s->values[SWITCH_NAME]);
    rs_cable cable = {rs_switch_named(source, name), 0, NAN, RS_PLACED_BY_SLURM, rs_here(source)};
    if (!rs_names_add_new(&s->defined, RS_KEY(cable.upper)))
        return rs_fail_at(source, "switch \"%s\" is defined twice; join the two lines", name);
    if (!s->values[NODES].at && !s->values[SWITCHES].at)
        return rs_fail_at(source, "switch \"%s\" has neither Nodes= nor Switches=", name);
    s->names.count = 0;
    if (!rs_expand_names(source, s->values[NODES], &s->names))
        return false;
    size_t hosts = s->names.count;
    if (!rs_expand_names(source, s->values[SWITCHES], &s->names))
        return false;
    for (size_t i = 0; i < s->names.count; i++) {
        if (i < hosts)
            RS_PUSH(source->into->card_cables,
                    (rs_card_cable){s->names.at[i], NULL, RS_NO_RANK, RS_NO_RANK, cable});
        else
            RS_PUSH(source->into->uplinks, (rs_uplink){rs_switch_named(source, s->names.at[i]), cable});
    }
    return true;
}

static bool end_entry(slurm *s)
{
    bool names_members = s->values[NODES].at || s->values[SWITCHES].at;
    bool ok = s->values[SWITCH_NAME].at ? add_switch(s)
                                        : !names_members || s->values[BLOCK_NAME].at ||
                                              rs_fail_at(s->source, "the line has no SwitchName=");
    memset(s->values, 0, sizeof s->values);
    return ok;
}

static bool check_defined(slurm *s, size_t first_uplink)
{
    const rs_topology *topology = s->source->into;
    for (size_t i = first_uplink; i < topology->uplinks.count; i++) {
        const rs_uplink *uplink = &topology->uplinks.at[i];
        s->source->line = uplink->cable.origin.line;
        if (rs_names_find(&s->defined, RS_KEY(uplink->lower)) == RS_NO_NAME)
            return rs_fail_at(s->source, "switch \"%s\" has no SwitchName= line of its own",
                              topology->switches.at[uplink->lower].name);
    }
    return true;
}

static bool read_slurm(rs_topology_source *source)
{
    slurm s = {.source = source, .defined.arena = &source->scratch};
    size_t first_uplink = source->into->uplinks.count;
    bool ok = true;
    for (rs_str rest = source->text, line; ok && rs_take_line(&rest, &line); source->line++) {
        line = rs_without_comment(line);
        bool continues = rs_str_ends(line, "\\");
        line.len -= continues;
        ok = take_settings(&s, line) && ((continues && rest.len) || end_entry(&s));
    }
    ok = ok && check_defined(&s, first_uplink);
    if (ok && !s.defined.texts.count)
        rs_warn(source->log, source->path, "it lists blocks and no switch, so it places no card");
    RS_FREE(s.names);
    rs_names_free(&s.defined);
    return ok;
}

const rs_topology_format rs_slurm_format = {recognises, read_slurm};
