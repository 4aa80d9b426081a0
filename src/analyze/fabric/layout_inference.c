/* What the numbers of ranks and devices tell of hosts. */
#include "analyze/fabric/layout_parts.h"

typedef struct {
    int32_t first_device;
    bool has_others, has_repeats;
} host_devices;

/* Counts each rank's `turns`: how many ranks before it have its host and device. */
static const host_devices *survey_devices(rs_laying *l, int32_t *turns)
{
    int64_t host_count = 0;
    RS_EACH (const rs_rank, rank, l->cluster->ranks)
        host_count = rs_max(host_count, rank->host + 1);
    host_devices *hosts = rs_arena_alloc(&l->scratch, (size_t)host_count, sizeof *hosts);
    int32_t *users = rs_arena_alloc(&l->scratch, l->cluster->ranks.count, sizeof *users);
    rs_names seats = {.arena = &l->scratch};
    for (int64_t host = 0; host < host_count; host++)
        hosts[host].first_device = RS_NO_RANK;
    RS_EACH (const rs_rank, rank, l->cluster->ranks) {
        if (rank->host == RS_NO_RANK || rank->device == RS_NO_RANK || rank->format != RS_FORMAT_KINETO)
            continue;
        host_devices *host = &hosts[rank->host];
        int32_t seat[] = {rank->host, rank->device};
        turns[rank->id] = users[rs_names_add(&seats, RS_KEY(seat))]++;
        host->first_device = host->first_device == RS_NO_RANK ? rank->device : host->first_device;
        host->has_others |= rank->device != host->first_device;
        host->has_repeats |= turns[rank->id] > 0;
    }
    rs_names_free(&seats);
    return hosts;
}

/* A PyTorch trace knows its host by name alone. NCCL lets no two ranks share a device, so a name whose
 * devices repeat is of several hosts; unless all are the same, as when each rank sees only its own. */
const int32_t *rs_recorded_hosts(rs_laying *l)
{
    uint32_t count = l->layout->card_count;
    int32_t *recorded = rs_arena_alloc(&l->scratch, count, sizeof *recorded);
    int32_t *turns = rs_arena_alloc(&l->scratch, count, sizeof *turns);
    const host_devices *devices = survey_devices(l, turns);
    const char *shared_name = NULL;
    rs_names hosts = {.arena = &l->scratch};
    RS_EACH (const rs_rank, rank, l->cluster->ranks) {
        int32_t key[] = {rank->host, 0};
        if (rank->host != RS_NO_RANK && devices[rank->host].has_repeats && devices[rank->host].has_others) {
            key[1] = l->cluster->ranks.count == count ? turns[rank->id] : rank->id - rank->device;
            shared_name = rank->host_name;
        }
        recorded[rank->id] =
            rank->host == RS_NO_RANK ? RS_NO_RANK : (int32_t)rs_names_add(&hosts, RS_KEY(key));
    }
    if (shared_name)
        rs_note(l->log, "hosts_share_name", NULL,
                "The name \"%s\" is taken to stand for several hosts, since its devices repeat", shared_name);
    rs_names_free(&hosts);
    return recorded;
}

int32_t rs_regular_host_size(const rs_layout *layout)
{
    int32_t size = 0;
    for (int32_t rank = 1; rank < (int32_t)layout->card_count && !size; rank++) {
        const rs_fabric_node *before = &layout->nodes.at[rank - 1], *card = &layout->nodes.at[rank];
        if (before->host != RS_NO_RANK && card->host != RS_NO_RANK && before->host != card->host)
            size = before->device + 1;
    }
    for (int32_t rank = 0, last = RS_NO_RANK; rank < (int32_t)layout->card_count && size; rank++) {
        const rs_fabric_node *card = &layout->nodes.at[rank];
        if (card->host == RS_NO_RANK)
            continue;
        if (card->device != rank % size ||
            (last != RS_NO_RANK &&
             (card->host == layout->nodes.at[last].host) != (rank / size == last / size)))
            return 0;
        last = rank;
    }
    return size;
}

static void infer_card(rs_laying *l, int32_t rank, int32_t host, int32_t device, rs_ranks *inferred)
{
    rs_fabric_node *card = &l->layout->nodes.at[rank];
    if (card->host == RS_NO_RANK) {
        card->host = host;
        RS_PUSH(*inferred, rank);
    }
    if (card->host == host && card->device == RS_NO_RANK)
        card->device = device;
}

static void infer_from_size(rs_laying *l, int32_t size, rs_ranks *inferred)
{
    for (int32_t first = 0; first < (int32_t)l->layout->card_count; first += size) {
        int32_t end = (int32_t)rs_min(first + size, (int32_t)l->layout->card_count), host = RS_NO_RANK;
        for (int32_t rank = first; rank < end; rank++)
            host = (int32_t)rs_max(host, l->layout->nodes.at[rank].host);
        host = host == RS_NO_RANK ? rs_add_host(l) : host;
        for (int32_t rank = first; rank < end; rank++)
            infer_card(l, rank, host, rank - first, inferred);
    }
}

/* Between two ranks of one host whose devices are as far apart as they are. */
static void infer_between(rs_laying *l, rs_ranks *inferred)
{
    for (int32_t rank = 0, last = RS_NO_RANK; rank < (int32_t)l->layout->card_count; rank++) {
        const rs_fabric_node *card = &l->layout->nodes.at[rank];
        if (card->host == RS_NO_RANK || card->device == RS_NO_RANK)
            continue;
        if (last != RS_NO_RANK && l->layout->nodes.at[last].host == card->host &&
            card->device - l->layout->nodes.at[last].device == rank - last)
            for (int32_t between = last + 1; between < rank; between++)
                infer_card(l, between, card->host, card->device - (rank - between), inferred);
        last = rank;
    }
}

void rs_infer_hosts(rs_laying *l, int32_t host_size)
{
    enum { LONGEST_LIST = 80 };
    rs_ranks inferred = {0};
    if (host_size)
        infer_from_size(l, host_size, &inferred);
    else
        infer_between(l, &inferred);
    rs_rank_list list = rs_rank_list_of(&l->scratch, &inferred);
    if (inferred.count)
        rs_note(l->log, "hosts_inferred", NULL,
                "The hosts of ranks %s are inferred from how the other ranks are numbered",
                rs_rank_list_text(&l->scratch, &list, LONGEST_LIST));
    RS_FREE(inferred);
}
