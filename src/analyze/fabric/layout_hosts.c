/* The first map: from rank to host and device. */
#include "analyze/fabric/layout_parts.h"

typedef struct {
    rs_laying *laying;
    rs_fabric_node *cards;
    int32_t count;
    const int32_t *recorded; /* each captured rank's host by the profile */
    int32_t *host_of_key;    /* of the names that seats or a hostfile gave */
} seating;

static int32_t *unset_numbers(seating *s, size_t count)
{
    int32_t *numbers = rs_arena_alloc(&s->laying->scratch, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = RS_NO_RANK;
    return numbers;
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
        *host = rs_add_host(s->laying);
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

/* Checks the seats against the profile. Returns the host that they give each of the profile's hosts. */
static int32_t *compare_seats(seating *s, const rs_rank_seat **seats)
{
    rs_laying *l = s->laying;
    int32_t *host_of_recorded = unset_numbers(s, l->cluster->ranks.count);
    int32_t *recorded_of_host = unset_numbers(s, l->hosts.count);
    rs_conflicts hosts = {0}, devices = {0};
    RS_EACH (const rs_rank, rank, l->cluster->ranks) {
        const rs_rank_seat *seat = seats[rank->id];
        if (!seat)
            continue;
        int32_t host = s->cards[rank->id].host;
        uint32_t key = rs_host_key(&l->names, rank->host_name);
        bool differs = key != RS_NO_NAME && s->host_of_key[key] != RS_NO_RANK && s->host_of_key[key] != host;
        if (s->recorded[rank->id] != RS_NO_RANK) {
            int32_t *ours = &host_of_recorded[s->recorded[rank->id]], *theirs = &recorded_of_host[host];
            *ours = *ours == RS_NO_RANK ? host : *ours;
            *theirs = *theirs == RS_NO_RANK ? s->recorded[rank->id] : *theirs;
            differs |= *ours != host || *theirs != s->recorded[rank->id];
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
        if (card->host == RS_NO_RANK && s->recorded[rank->id] != RS_NO_RANK) {
            int32_t *host = &host_of_recorded[s->recorded[rank->id]];
            card->host = *host = *host == RS_NO_RANK ? rs_add_host(s->laying) : *host;
        }
        if (card->host != RS_NO_RANK && rank->host_name &&
            !l->hosts.at[card->host].names[RS_NAMED_BY_PROFILE])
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

/* Each rank's line of the hostfile, or NULL. */
static const rs_host_slots **fill_hostfile(seating *s)
{
    const rs_topology *topology = s->laying->topology;
    const rs_host_slots **lines = rs_arena_alloc(&s->laying->scratch, (size_t)s->count, sizeof(void *));
    /* A bare name stands for a whole host, unless the file repeats it for each slot. */
    int32_t bare = rs_regular_host_size(s->laying->layout), rank = 0;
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
    seating s = {laying, laying->layout->nodes.at, (int32_t)laying->layout->card_count,
                 rs_recorded_hosts(laying), NULL};
    s.host_of_key = unset_numbers(&s, laying->names.same_as.count);
    take_recorded(&s, compare_seats(&s, take_seats(&s)));
    int32_t host_size = rs_regular_host_size(laying->layout);
    if (laying->topology->hostfile.count)
        take_hostfile(&s);
    rs_infer_hosts(laying, host_size);
    describe_cards(&s);
}
