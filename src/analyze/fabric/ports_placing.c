#include "analyze/fabric/ports_placing.h"

#include "base/names.h"

enum { SEVERAL_RANKS = -2 };

/* From a host's name and a device to a rank. Without a device, to the host's only rank. */
typedef struct {
    rs_names keys;
    rs_ranks ranks;
    rs_arena arena;
} directory;

rs_card_places rs_place_cards(const rs_cluster *cluster, const rs_layout *layout)
{
    rs_card_places cards = {0};
    for (uint32_t id = 0; layout && id < layout->card_count; id++) {
        const rs_fabric_node *node = &layout->nodes.at[id];
        RS_PUSH(cards, (rs_card_place){{node->host_name}, node->host, node->device});
    }
    for (size_t i = 0; cluster && i < cluster->ranks.count; i++) {
        const rs_rank *rank = &cluster->ranks.at[i];
        while (!cards.count || cards.count <= (size_t)rank->id)
            RS_PUSH(cards, (rs_card_place){.host = RS_NO_RANK, .device = RS_NO_RANK});
        rs_card_place *card = &cards.at[rank->id];
        card->names[card->names[0] != NULL] = rank->host_name;
        card->host = layout ? card->host : rank->host;
        card->device = card->device == RS_NO_RANK ? rank->device : card->device;
    }
    return cards;
}

/* Names are compared without their case and their domain; addresses are compared whole. */
static rs_str key_of(directory *known, const char *host, int32_t device)
{
    size_t len = rs_is_digit(*host) ? strlen(host) : strcspn(host, ".");
    char *key = rs_arena_format(&known->arena, "%.*s/%d", (int)len, host, device);
    for (char *c = key; *c; c++)
        *c = rs_lower(*c);
    return rs_str_of(key);
}

static void enter(directory *known, const char *host, int32_t device, int32_t rank)
{
    uint32_t index = rs_names_add(&known->keys, key_of(known, host, device));
    if (index == known->ranks.count)
        RS_PUSH(known->ranks, rank);
    else if (known->ranks.at[index] != rank)
        known->ranks.at[index] = SEVERAL_RANKS;
}

static int32_t look_up(directory *known, const char *host, int32_t device)
{
    uint32_t index = host ? rs_names_find(&known->keys, key_of(known, host, device)) : RS_NO_NAME;
    return index < known->ranks.count ? known->ranks.at[index] : RS_NO_RANK;
}

/* The name by which the job knows the series' host, or NULL. */
static const char *known_name(directory *known, const rs_port_series *series)
{
    return look_up(known, series->host, RS_NO_RANK) != RS_NO_RANK     ? series->host
           : look_up(known, series->folder, RS_NO_RANK) != RS_NO_RANK ? series->folder
                                                                      : NULL;
}

static bool is_one_host_each(const rs_counters *counters, const rs_card_places *cards)
{
    RS_EACH (const rs_port_series, series, *counters)
        if (strcmp(series->host, counters->at[0].host) != 0)
            return false;
    RS_EACH (const rs_card_place, card, *cards)
        if (card->host != cards->at[0].host)
            return false;
    return true;
}

static void enter_cards(directory *known, const rs_card_places *cards, const char *host_of_all)
{
    for (int32_t id = 0; (size_t)id < cards->count; id++) {
        const char *names[] = {cards->at[id].names[0], cards->at[id].names[1], host_of_all};
        for (size_t n = 0; n < RS_COUNT(names); n++) {
            if (!names[n])
                continue;
            enter(known, names[n], RS_NO_RANK, id);
            enter(known, names[n], cards->at[id].device, id);
        }
    }
}

static void explain_unplaced(const rs_port_series *series, const char *name, int32_t rank,
                             const rs_card_places *cards, rs_log *log)
{
    const char *example = cards->at[0].names[0];
    if (!name)
        rs_warn(log, series->path,
                "no rank is known to run on host \"%s\", so its counters check no episode. Name the folder "
                "after the host%s%s, or say with --topology which ranks run there",
                series->host, example ? ", such as " : "", example ? example : "");
    else if (rank != SEVERAL_RANKS)
        rs_note(log, "counters_unplaced", series->path,
                "no rank is known to use device %d of host \"%s\", so its counters check no episode",
                series->device, series->host);
    else if (series->device == RS_NO_RANK)
        rs_warn(
            log, series->path,
            "host \"%s\" has several ranks, and nothing says whose port this is, so its counters check no "
            "episode. Put a line such as \"device 0\" above them",
            series->host);
    else
        rs_warn(log, series->path,
                "several ranks use device %d of a host named \"%s\", so its counters check no episode. Give "
                "the hosts different names with --topology",
                series->device, series->host);
}

int32_t *rs_place_counters(const rs_counters *counters, const rs_card_places *cards, rs_log *log)
{
    int32_t *ranks = rs_alloc(counters->count, sizeof *ranks);
    directory known = {.keys.arena = &known.arena};
    rs_names told = {.arena = &known.arena};
    if (counters->count && cards->count) {
        const rs_port_series *first = &counters->at[0];
        enter_cards(&known, cards, NULL);
        if (!known_name(&known, first) && is_one_host_each(counters, cards)) {
            enter_cards(&known, cards, first->host);
            rs_note(log, "counters_host_assumed", NULL,
                    "the counters of host \"%s\" are taken for those of the job's only known host",
                    first->host);
        }
    }
    for (size_t i = 0; i < counters->count; i++) {
        const rs_port_series *series = &counters->at[i];
        const char *name = known_name(&known, series);
        int32_t rank = look_up(&known, name, series->device);
        ranks[i] = rank < 0 ? RS_NO_RANK : rank;
        int32_t cause = name ? rank : 0;
        if (rank < 0 && cards->count && rs_names_add_new(&told, key_of(&known, series->host, cause)))
            explain_unplaced(series, name, rank, cards, log);
    }
    rs_names_free(&told);
    rs_names_free(&known.keys);
    RS_FREE(known.ranks);
    rs_arena_free(&known.arena);
    return ranks;
}
