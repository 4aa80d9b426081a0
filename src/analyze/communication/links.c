#include "analyze/communication/links.h"

#include "base/sort.h"

#include <math.h>

static int by_ends_and_transport(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_link_total *x = a, *y = b;
    /* As unsigned, an unknown peer comes last. */
    if (x->dst != y->dst)
        return RS_ORDER((uint32_t)x->dst, (uint32_t)y->dst);
    if (x->group != y->group || x->position != y->position)
        return x->group != y->group ? RS_ORDER((uintptr_t)x->group, (uintptr_t)y->group)
                                    : RS_ORDER(x->position, y->position);
    return strcmp(x->transport ? x->transport : "", y->transport ? y->transport : "");
}

static void list_links(const rs_cluster *cluster, const rs_rank *rank, const rs_selection *selection,
                       const bool *groups, rs_link_totals *links)
{
    RS_EACH (const rs_link, link, rank->links) {
        const rs_group *group = rs_cluster_group(cluster, rank, link->group_id);
        int32_t dst = link->in_group ? RS_NO_RANK : link->dst;
        if (!rs_selects_step(selection, link->step) ||
            !(rs_selects_rank(selection, link->src) || rs_selects_rank(selection, dst)) ||
            (groups && !groups[group ? (size_t)(group - cluster->groups.at) : cluster->groups.count]))
            continue;
        bool inferred = group && group->source == RS_MEMBERS_INFERRED && !rs_cluster_rank(cluster, dst);
        RS_PUSH(*links, (rs_link_total){link->src, dst, link->transport, link->in_group ? group : NULL,
                                        link->in_group ? link->dst : RS_NO_RANK, inferred, link->size_bytes,
                                        link->time_ns});
    }
}

void rs_sum_links(const rs_cluster *cluster, const rs_selection *selection, const bool *groups,
                  rs_link_totals *totals)
{
    rs_link_totals links = {0};
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        links.count = 0;
        list_links(cluster, rank, selection, groups, &links);
        RS_SORT(links, by_ends_and_transport, NULL);
        RS_EACH (const rs_link_total, link, links) {
            if (link == links.at || by_ends_and_transport(link - 1, link, NULL) != 0) {
                RS_PUSH(*totals, *link);
                continue;
            }
            rs_link_total *total = RS_LAST(*totals);
            total->size_bytes = rs_add(total->size_bytes, link->size_bytes);
            total->time_ns = rs_add(total->time_ns, link->time_ns);
            total->inferred |= link->inferred;
        }
    }
    RS_FREE(links);
}

double rs_link_gb_per_s(const rs_link_total *link)
{
    return rs_known(link->size_bytes) && link->time_ns > 0 ? (double)link->size_bytes / (double)link->time_ns
                                                           : NAN;
}
