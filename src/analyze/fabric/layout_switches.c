/* The second map: from host and device to a switch, and on up. */
#include "analyze/fabric/layout_parts.h"
#include "base/sort.h"

/* Switches that one switch has uplinks to are one pool. Its root in the forest holds its figures. */
typedef struct {
    rs_cable up; /* pooled; its `upper` is RS_NO_SWITCH at the top */
    uint32_t size, node;
} pool;

typedef struct {
    rs_laying *laying;
    uint32_t *forest;
    pool *pools;
    rs_names places;       /* the pairs of a host's key and a device that cables start at */
    RS_VEC(size_t) newest; /* of the cables at each place */
    size_t *older;         /* for each cable, the one before it at its place, or SIZE_MAX */
} cabling;

static uint32_t pool_of(cabling *c, uint32_t member)
{
    return rs_forest_root(c->forest, member);
}

static void pool_uplink(cabling *c, rs_cable *pooled, const rs_cable *cable)
{
    uint32_t kept = pool_of(c, pooled->upper), joining = pool_of(c, cable->upper);
    if (kept != joining) {
        /* The first that the files name gives the pool its name. */
        uint32_t root = kept < joining ? kept : joining;
        c->pools[root].size = c->pools[kept].size + c->pools[joining].size;
        c->forest[kept] = c->forest[joining] = root;
    }
    pooled->bytes_per_ns += cable->bytes_per_ns;
    pooled->count =
        pooled->count && cable->count ? (int32_t)rs_min((int64_t)pooled->count + cable->count, INT32_MAX) : 0;
}

/* By height, so that a pool is complete before its uplinks are taken, and the nearest level first. */
static int compare_uplinks(const void *a, const void *b, const void *context)
{
    const rs_uplink *x = a, *y = b;
    const rs_switch *switches = context;
    int order = RS_ORDER(switches[x->lower].height, switches[y->lower].height);
    return order ? order : RS_ORDER(switches[x->cable.upper].height, switches[y->cable.upper].height);
}

static void pool_switches(cabling *c)
{
    rs_laying *l = c->laying;
    const rs_switch *switches = l->topology->switches.at;
    size_t count = l->topology->switches.count;
    c->forest = rs_arena_alloc(&l->scratch, count, sizeof *c->forest);
    c->pools = rs_arena_alloc(&l->scratch, count, sizeof *c->pools);
    for (uint32_t i = 0; i < count; i++) {
        c->forest[i] = i;
        c->pools[i] = (pool){.up.upper = RS_NO_SWITCH, .size = 1, .node = RS_NO_NODE};
    }
    RS_VEC(rs_uplink) uplinks = {0};
    RS_EACH (const rs_uplink, uplink, l->topology->uplinks)
        RS_PUSH(uplinks, *uplink);
    RS_SORT(uplinks, compare_uplinks, switches);
    rs_conflicts shortcuts = {0};
    RS_EACH (const rs_uplink, uplink, uplinks) {
        rs_cable *pooled = &c->pools[pool_of(c, uplink->lower)].up;
        if (pooled->upper == RS_NO_SWITCH)
            *pooled = uplink->cable;
        else if (switches[pooled->upper].height == switches[uplink->cable.upper].height)
            pool_uplink(c, pooled, &uplink->cable);
        else
            rs_add_conflict(l, &shortcuts, uplink->cable.origin,
                            "the uplink from \"%s\" to \"%s\" skips the level of \"%s\", and is left out",
                            switches[uplink->lower].name, switches[uplink->cable.upper].name,
                            switches[pooled->upper].name);
    }
    rs_warn_of_conflicts(l, &shortcuts);
    RS_FREE(uplinks);
}

/* Hangs `node` on the cable's switch, adding what the layout lacks from there up. */
static void hang(cabling *c, uint32_t node, const rs_cable *cable)
{
    rs_laying *l = c->laying;
    while (cable->upper != RS_NO_SWITCH) {
        uint32_t root = pool_of(c, cable->upper);
        pool *upper = &c->pools[root];
        bool is_new = upper->node == RS_NO_NODE;
        const char *name = l->topology->switches.at[root].name;
        if (is_new)
            upper->node = rs_add_switch(
                l->layout,
                upper->size > 1 ? rs_arena_format(l->arena, "%s (+%u)", name, upper->size - 1) : name,
                cable->source);
        rs_fabric_node *lower = &l->layout->nodes.at[node];
        lower->parent = upper->node;
        lower->source = cable->source;
        lower->cables = cable->count;
        lower->bytes_per_ns = isnan(cable->bytes_per_ns) ? lower->bytes_per_ns : cable->bytes_per_ns;
        if (!is_new)
            break;
        node = upper->node;
        cable = &upper->up;
    }
}

/* A cable that names only a rank starts at no host's key. */
static void index_cables(cabling *c)
{
    rs_laying *l = c->laying;
    c->older = rs_arena_alloc(&l->scratch, l->topology->card_cables.count, sizeof *c->older);
    for (size_t i = 0; i < l->topology->card_cables.count; i++) {
        const rs_card_cable *cable = &l->topology->card_cables.at[i];
        bool by_rank = cable->rank != RS_NO_RANK && cable->device == RS_NO_RANK;
        uint32_t place[] = {by_rank ? RS_NO_NAME : rs_host_key(&l->names, cable->host),
                            (uint32_t)(by_rank ? cable->rank : cable->device)};
        uint32_t number = rs_names_add(&c->places, RS_KEY(place));
        if (number == c->newest.count)
            RS_PUSH(c->newest, SIZE_MAX);
        c->older[i] = c->newest.at[number];
        c->newest.at[number] = i;
    }
}

typedef RS_VEC(const rs_card_cable *) claims;

static void add_claims(const cabling *c, uint32_t key, int32_t number, claims *found)
{
    uint32_t place[] = {key, (uint32_t)number}, index = rs_names_find(&c->places, RS_KEY(place));
    for (size_t i = index < c->newest.count ? c->newest.at[index] : SIZE_MAX; i != SIZE_MAX; i = c->older[i])
        RS_PUSH(*found, &c->laying->topology->card_cables.at[i]);
}

static bool is_of_whole_host(const rs_card_cable *cable)
{
    return cable->device == RS_NO_RANK && cable->rank == RS_NO_RANK;
}

static int compare_claims(const void *a, const void *b, const void *context)
{
    (void)context;
    const rs_card_cable *x = *(const rs_card_cable *const *)a, *y = *(const rs_card_cable *const *)b;
    int order = RS_ORDER(x->cable.source, y->cable.source);
    order = order ? order : RS_ORDER(is_of_whole_host(x), is_of_whole_host(y));
    return order ? order : RS_ORDER(x, y);
}

/* The cables that may be a card's, the best first. */
static void find_claims(const cabling *c, uint32_t rank, claims *found)
{
    const rs_fabric_node *card = &c->laying->layout->nodes.at[rank];
    found->count = 0;
    add_claims(c, RS_NO_NAME, (int32_t)rank, found);
    for (int naming = 0; card->host != RS_NO_RANK && naming < RS_NAMINGS; naming++) {
        const uint32_t *keys = c->laying->hosts.at[card->host].keys;
        bool repeats = false;
        for (int earlier = 0; earlier < naming; earlier++)
            repeats |= keys[earlier] == keys[naming];
        if (keys[naming] == RS_NO_NAME || repeats)
            continue;
        if (card->device != RS_NO_RANK)
            add_claims(c, keys[naming], card->device, found);
        add_claims(c, keys[naming], RS_NO_RANK, found);
    }
    RS_SORT(*found, compare_claims, NULL);
}

static void cable_card(cabling *c, uint32_t rank, const claims *found, rs_conflicts *conflicts)
{
    rs_laying *l = c->laying;
    const rs_card_cable *best = found->at[0], *rival = NULL;
    rs_cable cable = best->cable;
    const char *port = best->port;
    for (size_t i = 1; i < found->count; i++) {
        const rs_card_cable *other = found->at[i];
        bool is_exception =
            other->cable.source == cable.source && is_of_whole_host(other) && !is_of_whole_host(best);
        if (other->cable.upper != cable.upper) {
            rival = rival || is_exception ? rival : other;
            continue;
        }
        port = port ? port : other->port;
        cable.bytes_per_ns = isnan(cable.bytes_per_ns) ? other->cable.bytes_per_ns : cable.bytes_per_ns;
    }
    if (rival)
        rs_add_conflict(l, conflicts, rival->cable.origin,
                        "the card of rank %u hangs on \"%s\" here, but on \"%s\" in %s, which is used", rank,
                        l->topology->switches.at[rival->cable.upper].name,
                        l->topology->switches.at[cable.upper].name,
                        rs_origin_text(&l->scratch, cable.origin));
    l->layout->nodes.at[rank].port = port;
    hang(c, rank, &cable);
}

void rs_cable_cards(rs_laying *laying)
{
    cabling c = {.laying = laying, .places.arena = &laying->scratch};
    claims found = {0};
    rs_conflicts conflicts = {0};
    pool_switches(&c);
    index_cables(&c);
    for (uint32_t rank = 0; c.newest.count && rank < laying->layout->card_count; rank++) {
        find_claims(&c, rank, &found);
        if (found.count)
            cable_card(&c, rank, &found, &conflicts);
    }
    rs_warn_of_conflicts(laying, &conflicts);
    RS_FREE(found);
    RS_FREE(c.newest);
    rs_names_free(&c.places);
}
