#include "model/topology.h"

#include <inttypes.h>

void rs_topology_free(rs_topology *topology)
{
    RS_FREE(topology->seats);
    RS_FREE(topology->hostfile);
    RS_FREE(topology->aliases);
    RS_FREE(topology->pod_members);
    RS_FREE(topology->switches);
    RS_FREE(topology->card_cables);
    RS_FREE(topology->uplinks);
    rs_arena_free(&topology->arena);
}

const char *rs_origin_text(rs_arena *arena, rs_origin origin)
{
    return rs_arena_format(arena, "%s, line %" PRId64, origin.path, origin.line);
}

rs_str rs_folded_name(rs_arena *arena, const char *name)
{
    rs_str text = rs_str_of(name);
    text.len -= rs_str_ends(text, ".");
    char *folded = rs_arena_copy(arena, text);
    for (size_t i = 0; i < text.len; i++)
        folded[i] = rs_lower(folded[i]);
    return (rs_str){folded, text.len};
}
