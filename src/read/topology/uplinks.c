/* The uplinks of all files, as one graph without cycles. */
#include "base/sort.h"
#include "read/topology/source.h"

#include <inttypes.h>

static int compare_uplinks(const void *a, const void *b, const void *context)
{
    (void)context;
    const rs_uplink *x = a, *y = b;
    return x->lower != y->lower ? RS_ORDER(x->lower, y->lower) : RS_ORDER(x->cable.source, y->cable.source);
}

/* A switch's uplinks are those of the best kind of file. Two files may tell of the same cables. */
static void choose_uplinks(rs_topology_source *source)
{
    rs_topology *topology = source->into;
    rs_names pairs = {.arena = &source->scratch};
    const char **paths = rs_arena_alloc(&source->scratch, topology->uplinks.count, sizeof *paths);
    size_t kept = 0, conflicts = 0;
    RS_SORT(topology->uplinks, compare_uplinks, NULL);
    RS_EACH (const rs_uplink, uplink, topology->uplinks) {
        const rs_uplink *last = kept ? &topology->uplinks.at[kept - 1] : NULL;
        uint32_t pair[] = {uplink->lower, uplink->cable.upper};
        if (last && last->lower == uplink->lower && last->cable.source != uplink->cable.source) {
            if (rs_names_find(&pairs, RS_KEY(pair)) == RS_NO_NAME && !conflicts++)
                rs_warn(source->log, uplink->cable.origin.path,
                        "line %" PRId64
                        ": switch \"%s\" hangs on \"%s\" here, but on \"%s\" in %s, which is used",
                        uplink->cable.origin.line, topology->switches.at[uplink->lower].name,
                        topology->switches.at[uplink->cable.upper].name,
                        topology->switches.at[last->cable.upper].name,
                        rs_origin_text(&source->scratch, last->cable.origin));
            continue;
        }
        const char **path = &paths[rs_names_add(&pairs, RS_KEY(pair))];
        *path = *path ? *path : uplink->cable.origin.path;
        if (*path == uplink->cable.origin.path)
            topology->uplinks.at[kept++] = *uplink;
    }
    topology->uplinks.count = kept;
    rs_names_free(&pairs);
}

static bool fail_at_uplink(rs_topology_source *source, const rs_uplink *uplink, const char *problem)
{
    const rs_switch *switches = source->into->switches.at;
    source->line = uplink->cable.origin.line;
    return rs_fail_at(source, "the uplink from \"%s\" to \"%s\" %s", switches[uplink->lower].name,
                      switches[uplink->cable.upper].name, problem) ||
           rs_wrap(source->err, "%s", uplink->cable.origin.path);
}

/* Each switch that still waits has one below it that does too, so going down ends in a cycle. */
static bool check_no_cycle(rs_topology_source *source, const uint32_t *waiting)
{
    const rs_topology *topology = source->into;
    const rs_uplink **from_below = rs_arena_alloc(&source->scratch, topology->switches.count, sizeof(void *));
    const rs_uplink *found = NULL;
    RS_EACH (const rs_uplink, uplink, topology->uplinks)
        if (waiting[uplink->lower])
            found = from_below[uplink->cable.upper] = uplink;
    for (size_t i = 0; found && i < topology->switches.count; i++)
        found = from_below[found->lower];
    return !found ||
           fail_at_uplink(source, found,
                          "is part of a cycle; list each cable once, from the lower switch to the upper");
}

bool rs_settle_uplinks(rs_topology_source *source)
{
    rs_topology *topology = source->into;
    choose_uplinks(source);
    size_t count = topology->switches.count, ready_count = 0;
    uint32_t *waiting = rs_arena_alloc(&source->scratch, count, sizeof *waiting);
    uint32_t *ready = rs_arena_alloc(&source->scratch, count, sizeof *ready);
    size_t *first = rs_arena_alloc(&source->scratch, count + 1, sizeof *first);
    RS_EACH (const rs_uplink, uplink, topology->uplinks) {
        waiting[uplink->cable.upper]++;
        first[uplink->lower + 1]++;
    }
    for (uint32_t i = 0; i < count; i++) {
        first[i + 1] += first[i];
        if (!waiting[i])
            ready[ready_count++] = i;
    }
    for (size_t next = 0; next < ready_count; next++) {
        uint32_t lower = ready[next], height = topology->switches.at[lower].height + 1;
        for (size_t i = first[lower]; i < first[lower + 1]; i++) {
            const rs_uplink *uplink = &topology->uplinks.at[i];
            if (height == RS_MOST_SWITCH_LEVELS)
                return fail_at_uplink(source, uplink,
                                      rs_arena_format(&source->scratch,
                                                      "makes more than %d levels of switches",
                                                      RS_MOST_SWITCH_LEVELS));
            rs_switch *upper = &topology->switches.at[uplink->cable.upper];
            upper->height = (uint32_t)rs_max(upper->height, height);
            if (!--waiting[uplink->cable.upper])
                ready[ready_count++] = uplink->cable.upper;
        }
    }
    return check_no_cycle(source, waiting);
}
