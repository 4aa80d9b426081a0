#include "analyze/fabric/layout_names.h"

static uint32_t add_spelling(rs_host_names *names, rs_str spelling)
{
    uint32_t number = rs_names_add(&names->spellings, spelling);
    if (number == names->same_as.count)
        RS_PUSH(names->same_as, number);
    return number;
}

static uint32_t add(rs_host_names *names, const char *name)
{
    return add_spelling(names, rs_folded_name(&names->arena, name));
}

static void join(rs_host_names *names, uint32_t a, uint32_t b)
{
    uint32_t root = rs_forest_root(names->same_as.at, b);
    names->same_as.at[rs_forest_root(names->same_as.at, a)] = root;
}

/* The spelling that is this one without its domain, or RS_NO_NAME. An address has no domain. */
static uint32_t short_form(const rs_host_names *names, uint32_t number)
{
    rs_str name = names->spellings.texts.at[number];
    const char *dot = memchr(name.at, '.', name.len);
    return dot && !rs_is_digit(name.at[name.len - 1])
               ? rs_names_find(&names->spellings, (rs_str){name.at, (size_t)(dot - name.at)})
               : RS_NO_NAME;
}

static void join_short_with_full(rs_host_names *names)
{
    uint32_t *domains = rs_arena_alloc(&names->arena, names->same_as.count, sizeof *domains);
    for (uint32_t full = 0; full < names->same_as.count; full++)
        if (short_form(names, full) != RS_NO_NAME)
            domains[short_form(names, full)]++;
    for (uint32_t full = 0; full < names->same_as.count; full++) {
        uint32_t brief = short_form(names, full);
        if (brief != RS_NO_NAME && domains[brief] == 1)
            join(names, full, brief);
    }
}

void rs_host_names_gather(rs_host_names *names, const rs_topology *topology, const rs_cluster *cluster)
{
    *names = (rs_host_names){.spellings.arena = &names->arena};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rank->host_name)
            add(names, rank->host_name);
    RS_EACH (const rs_rank_seat, seat, topology->seats)
        add(names, seat->host);
    RS_EACH (const rs_host_slots, line, topology->hostfile)
        add(names, line->host);
    RS_EACH (const rs_pod_member, member, topology->pod_members)
        add(names, member->host);
    RS_EACH (const rs_card_cable, cable, topology->card_cables)
        add(names, cable->host);
    RS_EACH (const rs_host_alias, alias, topology->aliases) {
        uint32_t host = add(names, alias->host);
        join(names, add(names, alias->alias), host);
    }
    join_short_with_full(names);
}

uint32_t rs_host_key(rs_host_names *names, const char *name)
{
    uint32_t number =
        name ? rs_names_find(&names->spellings, rs_folded_name(&names->arena, name)) : RS_NO_NAME;
    return number == RS_NO_NAME ? number : rs_forest_root(names->same_as.at, number);
}

void rs_host_names_free(rs_host_names *names)
{
    RS_FREE(names->same_as);
    rs_names_free(&names->spellings);
    rs_arena_free(&names->arena);
}
