/* layout_names.h: which of the names in the topology files and in the profile mean one host. Case does not
 * count, aliases do, and a short name equals a full one unless it occurs in several domains. */
#pragma once
#include "base/names.h"
#include "model/cluster.h"
#include "model/topology.h"

/* It must not move. */
typedef struct {
    rs_arena arena;
    rs_names spellings;
    RS_VEC(uint32_t) same_as; /* a forest over the spellings */
} rs_host_names;

void rs_host_names_gather(rs_host_names *names, const rs_topology *topology, const rs_cluster *cluster);
/* Below `same_as.count`, and equal for the names of one host. RS_NO_NAME for NULL and for a strange name. */
uint32_t rs_host_key(rs_host_names *names, const char *name);
void rs_host_names_free(rs_host_names *names);

/* The root of `item` in a forest of parents, whose paths it shortens. */
static inline uint32_t rs_forest_root(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}
