/* node_links.h: a link scan from node to node, small enough to take in at a glance. */
#pragma once
#include "model/benchmark.h"

typedef RS_VEC(rs_scanned_pair) rs_node_links;

/* A pair for each direction between two nodes, and for each node with itself, with nodes in place of ranks.
 * It has the figures of the slowest link there, and is slow or wrong when any is. The caller frees them. */
rs_node_links rs_node_links_of(const rs_bench_scan *scan);
