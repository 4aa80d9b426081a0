/* The first map: from rank to host and device. */
#include "analyze/fabric/layout_parts.h"

typedef struct {
    rs_laying *laying;
    rs_fabric_node *cards;
    int32_t count;
    int32_t *host_of_key; /* of the names that seats or a hostfile gave */
} seating;

static int32_t *unset_numbers(seating *s, size_t count)
{
    int32_t *numbers = rs_arena_alloc(&s->laying->scratch, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = RS_NO_RANK;
    return numbers;
}

static int32_t add_host(seating *s)
{
    RS_PUSH(s->laying->hosts, (rs_layout_host){.keys = {RS_NO_NAME, RS_NO_NAME, RS_NO_NAME}});
    return (int32_t)s->laying->hosts.count - 1;
}

static void name_host(seating *s, int32_t host, rs_naming naming, const char *name)
{
    s->laying->hosts.at[host].names[naming] = name;
    s->laying->hosts.at[host].keys[naming] = rs_host_key(&s->laying->names, name);
}

static int32_t host_named(seating *s, rs_naming naming, const char *name)
{
    int32_t *host = &s->host_of_key[rs_host_key(&s->laying->names, name)];
    if (*host == RS_NO_RANK) {
        *host = add_host(s);
        name_host(s, *host, naming, name);
    }
    return *host;
}

/* Returns each rank's seat, or NULL. */
static const rs_rank_seat **take_seats(seating *s)
{
    rs_laying *l = s->laying;
    const rs_rank_seat **seats = rs_arena_alloc(&l->scratch, (size_t)s->count, sizeof(const rs_rank_seat *));
    rs_conflicts moved = {0}, strangers = {0};
    for (int pass = 0; pass < 2; pass++) {
        RS_EACH (const rs_rank_seat, seat, l->topology->seats) {
            if (seat->from_cables != (pass == 0))
                continue;
            if (seat->rank >= s->count) {
                rs_add_conflict(l, &strangers, seat->origin,
                                "rank %d is not among the job's %d ranks; is the file of another job?",
                                seat->rank, s->count);
                continue;
            }
            rs_fabric_node *card = &s->cards[seat->rank];
            const rs_rank_seat *first = seats[seat->rank];
            if (!first) {
                seats[seat->rank] = seat;
                card->host = host_named(s, RS_NAMED_BY_SEAT, seat->host);
            }
            card->device = card->device == RS_NO_RANK ? seat->device : card->device;
            if (first && (card->host != s->host_of_key[rs_host_key(&l->names, seat->host)] ||
                          (seat->device != RS_NO_RANK && seat->device != card->device)))
                rs_add_conflict(
                    l, &moved, seat->origin,
                    "rank %d has another host or device in %s, which is used; if \"%s\" and \"%s\" "
                    "are one host, give it an alias",
                    seat->rank, rs_origin_text(&l->scratch, first->origin), seat->host, first->host);
        }
    }
    rs_warn_of_conflicts(l, &moved);
    rs_warn_of_conflicts(l, &strangers);
    return seats;
}

static size_t recorded_host_count(const rs_cluster *cluster)
{
    int64_t count = 0;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        count = rs_max(count, rank->host + 1);
    return (size_t)count;
}

/* Checks the seats against the profile. Returns the host that they give each of the profile's hosts. */
static int32_t *compare_seats(seating *s, const rs_rank_seat **seats)
{
    rs_laying *l = s->laying;
    int32_t *host_of_recorded = unset_numbers(s, recorded_host_count(l->cluster));
    int32_t *recorded_of_host = unset_numbers(s, l->hosts.count);
    rs_conflicts hosts = {0}, devices = {0};
    RS_EACH (const rs_rank, rank, l->cluster->ranks) {
        const rs_rank_seat *seat = seats[rank->id];
        if (!seat)
            continue;
        int32_t host = s->cards[rank->id].host;
        uint32_t key = rs_host_key(&l->names, rank->host_name);
        bool differs = key != RS_NO_NAME && s->host_of_key[key] != RS_NO_RANK && s->host_of_key[key] != host;
        if (rank->host != RS_NO_RANK) {
            int32_t *ours = &host_of_recorded[rank->host], *theirs = &recorded_of_host[host];
            *ours = *ours == RS_NO_RANK ? host : *ours;
            *theirs = *theirs == RS_NO_RANK ? rank->host : *theirs;
            differs |= *ours != host || *theirs != rank->host;
        }
        if (differs)
            rs_add_conflict(
                l, &hosts, seat->origin,
                "rank %d is on host \"%s\" here, which does not fit the hosts in the profile; this "
                "file is used, so check that it is of this run",
                rank->id, seat->host);
        if (rank->device != RS_NO_RANK && seat->device != RS_NO_RANK && rank->device != seat->device)
            rs_add_conflict(l, &devices, seat->origin,
                            "rank %d is on device %d here and on device %d in the profile; this file is used",
                            rank->id, seat->device, rank->device);
    }
    rs_warn_of_conflicts(l, &hosts);
    rs_warn_of_conflicts(l, &devices);
    return host_of_recorded;
}

static void take_recorded(seating *s, int32_t *host_of_recorded)
{
    rs_laying *l = s->laying;
    RS_EACH (const rs_rank, rank, l->cluster->ranks) {
        rs_fabric_node *card = &s->cards[rank->id];
        card->device = card->device == RS_NO_RANK ? rank->device : card->device;
        if (card->host == RS_NO_RANK && rank->host != RS_NO_RANK) {
            int32_t *host = &host_of_recorded[rank->host];
            card->host = *host = *host == RS_NO_RANK ? add_host(s) : *host;
        }
        if (card->host != RS_NO_RANK && rank->host_name)
            name_host(s, card->host, RS_NAMED_BY_PROFILE, rank->host_name);
    }
    /* A name such as "ubuntu", which several hosts have, identifies none. */
    uint32_t *bearers = rs_arena_alloc(&l->scratch, l->names.same_as.count, sizeof *bearers);
    RS_EACH (const rs_layout_host, host, l->hosts)
        if (host->keys[RS_NAMED_BY_PROFILE] != RS_NO_NAME)
            bearers[host->keys[RS_NAMED_BY_PROFILE]]++;
    for (size_t host = 0; host < l->hosts.count; host++) {
        uint32_t *key = &l->hosts.at[host].keys[RS_NAMED_BY_PROFILE];
        if (*key != RS_NO_NAME && bearers[*key] > 1)
            *key = RS_NO_NAME;
        if (*key != RS_NO_NAME && s->host_of_key[*key] == RS_NO_RANK)
            s->host_of_key[*key] = (int32_t)host;
    }
}

/* The ranks of a host, where two neighbours show where one ends and every known rank agrees; else 0. */
static int32_t regular_host_size(const seating *s)
{
    int32_t size = 0;
    for (int32_t rank = 1; rank < s->count && !size; rank++) {
        const rs_fabric_node *before = &s->cards[rank - 1], *card = &s->cards[rank];
        if (before->host != RS_NO_RANK && card->host != RS_NO_RANK && before->host != card->host)
            size = before->device + 1;
    }
    for (int32_t rank = 0, last = RS_NO_RANK; rank < s->count && size; rank++) {
        const rs_fabric_node *card = &s->cards[rank];
        if (card->host == RS_NO_RANK)
            continue;
        if (card->device != rank % size ||
            (last != RS_NO_RANK && (card->host == s->cards[last].host) != (rank / size == last / size)))
            return 0;
        last = rank;
    }
    return size;
}

/* Each rank's line of the hostfile, or NULL. */
static const rs_host_slots **fill_hostfile(seating *s)
{
    const rs_topology *topology = s->laying->topology;
    const rs_host_slots **lines = rs_arena_alloc(&s->laying->scratch, (size_t)s->count, sizeof(void *));
    /* A bare name stands for a whole host, unless the file repeats it for each slot. */
    int32_t bare = regular_host_size(s), rank = 0;
    bool *listed = rs_arena_alloc(&s->laying->scratch, s->laying->names.same_as.count, sizeof *listed);
    bare = bare ? bare : (int32_t)rs_divide_up((uint64_t)s->count, topology->hostfile.count);
    RS_EACH (const rs_host_slots, line, topology->hostfile) {
        bool *seen = &listed[rs_host_key(&s->laying->names, line->host)];
        bare = *seen ? 1 : bare;
        *seen = true;
    }
    RS_EACH (const rs_host_slots, line, topology->hostfile)
        for (int32_t slot = 0; slot < (line->slots ? line->slots : bare) && rank < s->count; slot++)
            lines[rank++] = line;
    return lines;
}

/* The order is only assumed, so one rank that is known to run elsewhere sets the whole file aside. */
static bool hostfile_fits(seating *s, const rs_host_slots **lines)
{
    rs_laying *l = s->laying;
    int32_t *host_of_line = unset_numbers(s, l->names.same_as.count);
    int32_t *key_of_host = unset_numbers(s, l->hosts.count);
    for (int32_t rank = 0; rank < s->count && lines[rank]; rank++) {
        int32_t host = s->cards[rank].host, key = (int32_t)rs_host_key(&l->names, lines[rank]->host);
        if (host == RS_NO_RANK)
            continue;
        host_of_line[key] = host_of_line[key] == RS_NO_RANK ? host : host_of_line[key];
        key_of_host[host] = key_of_host[host] == RS_NO_RANK ? key : key_of_host[host];
        if (host_of_line[key] != host || key_of_host[host] != key ||
            (s->host_of_key[key] != RS_NO_RANK && s->host_of_key[key] != host)) {
            rs_conflicts misfit = {0};
            rs_add_conflict(l, &misfit, lines[rank]->origin,
                            "filling the hosts in order puts rank %d on \"%s\", but it ran elsewhere, so the "
                            "hostfile is not used; list the hosts in the order of their ranks, with slots=N",
                            rank, lines[rank]->host);
            rs_warn_of_conflicts(l, &misfit);
            return false;
        }
    }
    return true;
}

static void take_hostfile(seating *s)
{
    rs_laying *l = s->laying;
    const rs_host_slots **lines = fill_hostfile(s);
    if (!hostfile_fits(s, lines))
        return;
    for (int32_t rank = 0; rank < s->count && lines[rank]; rank++) {
        int32_t host = s->cards[rank].host;
        if (host != RS_NO_RANK) {
            name_host(s, host, RS_NAMED_BY_HOSTFILE, lines[rank]->host);
            s->host_of_key[l->hosts.at[host].keys[RS_NAMED_BY_HOSTFILE]] = host;
        }
    }
    for (int32_t rank = 0; rank < s->count && lines[rank]; rank++)
        if (s->cards[rank].host == RS_NO_RANK)
            s->cards[rank].host = host_named(s, RS_NAMED_BY_HOSTFILE, lines[rank]->host);
    rs_note(l->log, "hostfile_order", l->topology->hostfile.at[0].origin.path,
            "The ranks are assumed to fill the hostfile's hosts in order");
}

static void infer_card(seating *s, int32_t rank, int32_t host, int32_t device, rs_ranks *inferred)
{
    rs_fabric_node *card = &s->cards[rank];
    if (card->host == RS_NO_RANK) {
        card->host = host;
        RS_PUSH(*inferred, rank);
    }
    if (card->host == host && card->device == RS_NO_RANK)
        card->device = device;
}

static void infer_from_size(seating *s, int32_t size, rs_ranks *inferred)
{
    for (int32_t first = 0; first < s->count; first += size) {
        int32_t end = (int32_t)rs_min(first + size, s->count), host = RS_NO_RANK;
        for (int32_t rank = first; rank < end; rank++)
            host = (int32_t)rs_max(host, s->cards[rank].host);
        host = host == RS_NO_RANK ? add_host(s) : host;
        for (int32_t rank = first; rank < end; rank++)
            infer_card(s, rank, host, rank - first, inferred);
    }
}

/* Between two ranks of one host whose devices are as far apart as they are. */
static void infer_between(seating *s, rs_ranks *inferred)
{
    for (int32_t rank = 0, last = RS_NO_RANK; rank < s->count; rank++) {
        const rs_fabric_node *card = &s->cards[rank];
        if (card->host == RS_NO_RANK || card->device == RS_NO_RANK)
            continue;
        if (last != RS_NO_RANK && s->cards[last].host == card->host &&
            card->device - s->cards[last].device == rank - last)
            for (int32_t between = last + 1; between < rank; between++)
                infer_card(s, between, card->host, card->device - (rank - between), inferred);
        last = rank;
    }
}

static void infer_the_rest(seating *s, int32_t host_size)
{
    enum { LONGEST_LIST = 80 };
    rs_ranks inferred = {0};
    if (host_size)
        infer_from_size(s, host_size, &inferred);
    else
        infer_between(s, &inferred);
    rs_rank_list list = rs_rank_list_of(&s->laying->scratch, &inferred);
    if (inferred.count)
        rs_note(s->laying->log, "hosts_inferred", NULL,
                "The hosts of ranks %s are inferred from how the other ranks are numbered",
                rs_rank_list_text(&s->laying->scratch, &list, LONGEST_LIST));
    RS_FREE(inferred);
}

static void describe_cards(seating *s)
{
    rs_laying *l = s->laying;
    int32_t *pod_of_key = unset_numbers(s, l->names.same_as.count);
    RS_EACH (const rs_pod_member, member, l->topology->pod_members)
        pod_of_key[rs_host_key(&l->names, member->host)] = member->super_pod;
    for (rs_fabric_node *card = s->cards; card < s->cards + s->count; card++) {
        for (int naming = 0; card->host != RS_NO_RANK && naming < RS_NAMINGS; naming++) {
            const rs_layout_host *host = &l->hosts.at[card->host];
            if (host->keys[naming] == RS_NO_NAME)
                continue;
            /* People know the profile's name best, and a rank table often has only an address. */
            if (!card->host_name || naming == RS_NAMED_BY_PROFILE)
                card->host_name = host->names[naming];
            if (card->super_pod == RS_NO_RANK)
                card->super_pod = pod_of_key[host->keys[naming]];
        }
        if (card->host != RS_NO_RANK && !card->host_name)
            card->host_name = l->hosts.at[card->host].names[RS_NAMED_BY_PROFILE];
    }
}

void rs_seat_cards(rs_laying *laying)
{
    seating s = {laying, laying->layout->nodes.at, (int32_t)laying->layout->card_count, NULL};
    s.host_of_key = unset_numbers(&s, laying->names.same_as.count);
    take_recorded(&s, compare_seats(&s, take_seats(&s)));
    int32_t host_size = regular_host_size(&s);
    if (laying->topology->hostfile.count)
        take_hostfile(&s);
    infer_the_rest(&s, host_size);
    describe_cards(&s);
}
