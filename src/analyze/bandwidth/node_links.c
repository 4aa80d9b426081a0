#include "analyze/bandwidth/node_links.h"

#include "base/names.h"

#include <math.h>

rs_node_links rs_node_links_of(const rs_bench_scan *scan)
{
    rs_node_links links = {0};
    rs_arena scratch = {0};
    rs_names seen = {.arena = &scratch};
    RS_EACH (const rs_scanned_pair, pair, scan->pairs) {
        const int32_t ends[] = {scan->node_of_rank.at[pair->src], scan->node_of_rank.at[pair->dst]};
        uint32_t index = rs_names_add(&seen, RS_KEY(ends));
        if (index >= links.count)
            RS_PUSH(links, (rs_scanned_pair){ends[0], ends[1], NAN, NAN, false, false});
        rs_scanned_pair *link = &links.at[index];
        if (pair->gb_per_s < link->gb_per_s || isnan(link->gb_per_s)) {
            link->gb_per_s = pair->gb_per_s;
            link->reference_gb_per_s = pair->reference_gb_per_s;
        }
        link->slow |= pair->slow;
        link->wrong_data |= pair->wrong_data;
    }
    rs_names_free(&seen);
    rs_arena_free(&scratch);
    return links;
}
