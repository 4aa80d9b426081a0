#include "analyze/fabric/flows_volumes.h"

#include "analyze/fabric/flows.h"
#include "base/names.h"
#include "base/sort.h"

static int64_t key_of(uint32_t step, uint32_t group)
{
    return (int64_t)step << 32 | group;
}

static int by_key_and_peer(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_rdma_link *x = a, *y = b;
    return x->key != y->key ? RS_ORDER(x->key, y->key) : RS_ORDER(x->dst, y->dst);
}

/* One step of one group on one rank. */
typedef struct {
    double rdma_bytes;              /* by the link matrix */
    double size_bytes, transfer_ns; /* of the calls that may send */
    bool has_links, has_packets;
} cell;

typedef struct {
    rs_names keys;
    RS_VEC(cell) all;
} cells;

static cell *cell_at(cells *of, uint32_t step, uint32_t group)
{
    int64_t key = key_of(step, group);
    uint32_t number = rs_names_add(&of->keys, RS_KEY(key));
    if (number >= of->all.count)
        RS_PUSH(of->all, (cell){0});
    return &of->all.at[number];
}

static void add_links(rs_volumes *volumes, const rs_rank *rank, cells *found)
{
    size_t first = volumes->links.count, kept = first;
    RS_EACH (const rs_link, link, rank->links) {
        const rs_membership *membership = rs_rank_group(rank, link->group_id);
        uint32_t step = rs_step_index(volumes->matching->cluster, link->step);
        if (!link->transport || !membership || step == RS_NONE || link->size_bytes <= 0)
            continue;
        cell *own = cell_at(found, step, membership->group);
        own->has_links = true;
        if (!rs_is_rdma(link->transport))
            continue;
        own->rdma_bytes += (double)link->size_bytes;
        RS_PUSH(volumes->links,
                (rs_rdma_link){key_of(step, membership->group), link->in_group ? RS_NO_RANK : link->dst,
                               (double)link->size_bytes});
    }
    rs_rdma_link *links = volumes->links.at;
    if (volumes->links.count > first)
        rs_sort(links + first, volumes->links.count - first, sizeof *links, by_key_and_peer, NULL);
    for (size_t i = first; i < volumes->links.count; i++) {
        if (kept > first && !by_key_and_peer(&links[kept - 1], &links[i], NULL))
            links[kept - 1].size_bytes += links[i].size_bytes;
        else
            links[kept++] = links[i];
    }
    volumes->links.count = kept;
}

static rs_transit_volume volume_of(const rs_rank *rank, const rs_comm_op *op)
{
    const rs_transit_volume *kept = rank->volumes.count ? RS_FIND_SPAN(rank->volumes, op) : NULL;
    const rs_transit *transit = rank->transits.count ? RS_FIND_SPAN(rank->transits, op) : NULL;
    return kept ? *kept : transit ? rs_volume_of(transit) : (rs_transit_volume){.rdma_bytes = NAN};
}

/* Packets tell each call's bytes. Else the matrix's total is shared by size, or by the time in transfer. */
static void share_among_calls(rs_volumes *volumes, uint32_t rank, cells *found)
{
    const rs_matching *matching = volumes->matching;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = matching->first_call[rank]; i < matching->first_call[rank + 1]; i++) {
            const rs_call *call = &matching->calls.at[i];
            const rs_comm_op *op = rs_call_op(matching, call);
            cell *own = cell_at(found, call->step, call->group);
            bool sends = call->kind != RS_COMM_RECEIVE && call->kind != RS_COMM_BARRIER;
            double size_bytes = sends ? rs_real(op->size_bytes) : 0,
                   transfer_ns = sends ? rs_instance_of(matching, call)->transfer_ns : 0;
            float *sent = &volumes->sent_bytes[i];
            if (!pass) {
                rs_transit_volume volume = volume_of(&matching->cluster->ranks.at[rank], op);
                *sent = volume.rdma_bytes;
                own->has_packets |= volume.has_packets;
                own->size_bytes += size_bytes;
                own->transfer_ns += transfer_ns;
            } else if (!own->has_packets) {
                double share =
                    own->size_bytes > 0 ? size_bytes / own->size_bytes : transfer_ns / own->transfer_ns;
                *sent = !own->has_links ? NAN : own->rdma_bytes > 0 ? (float)(own->rdma_bytes * share) : 0;
            }
        }
    }
}

rs_volumes rs_volumes_of(const rs_matching *matching)
{
    const rs_cluster *cluster = matching->cluster;
    rs_volumes volumes = {matching, rs_alloc(matching->calls.count, sizeof *volumes.sent_bytes),
                          .first_link = rs_alloc(cluster->ranks.count + 1, sizeof *volumes.first_link)};
    for (uint32_t rank = 0; rank < cluster->ranks.count; rank++) {
        rs_arena scratch = {0};
        cells found = {.keys.arena = &scratch};
        add_links(&volumes, &cluster->ranks.at[rank], &found);
        volumes.first_link[rank + 1] = volumes.links.count;
        share_among_calls(&volumes, rank, &found);
        RS_FREE(found.all);
        rs_names_free(&found.keys);
        rs_arena_free(&scratch);
    }
    return volumes;
}

bool rs_recorded_sends(const rs_volumes *volumes, uint32_t index, rs_sends *sends)
{
    const rs_call *call = &volumes->matching->calls.at[index];
    size_t count = volumes->first_link[call->rank + 1] - volumes->first_link[call->rank];
    sends->count = 0;
    if (!count)
        return false;
    const rs_rdma_link *links = &volumes->links.at[volumes->first_link[call->rank]];
    int64_t key = key_of(call->step, call->group);
    size_t first = rs_count_up_to(links, count, sizeof *links, key - 1),
           last = rs_count_up_to(links, count, sizeof *links, key);
    if (first == last || last - first > RS_MOST_SENDS || links[first].dst == RS_NO_RANK)
        return false;
    double total_bytes = 0;
    for (size_t i = first; i < last; i++)
        total_bytes += links[i].size_bytes;
    for (size_t i = first; i < last; i++)
        RS_PUSH(*sends, (rs_send){links[i].dst,
                                  volumes->sent_bytes[index] * links[i].size_bytes / total_bytes, 0, 1});
    return true;
}

void rs_volumes_free(rs_volumes *volumes)
{
    free(volumes->sent_bytes);
    RS_FREE(volumes->links);
    free(volumes->first_link);
}
