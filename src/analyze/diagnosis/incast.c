/* Overloaded ports that hold transfers up. Places that hold up the same operations are one suspect, since
 * relieving one of them alone gains nothing. */
#include "analyze/diagnosis/links.h"

#include "base/sort.h"

/* What the episodes of one series hold up in the selected steps. */
typedef struct {
    const rs_episode *worst; /* by load; NULL when it holds nothing up */
    double delay_ns;
    rs_ranks senders;
    const char *roles;
    uint32_t joined; /* another place of its suspect, or itself */
    uint32_t suspect;
    bool is_modelled;
} place;

typedef struct {
    rs_inquiry *inquiry;
    const rs_congestion *congestion;
    const rs_matching *matching;
    place *places;
    RS_VEC(rs_held_flow) firsts; /* one for each instance that is held up */
} survey;

static place *leader_of(const survey *s, const rs_episode *episode)
{
    uint32_t at = episode->series;
    while (s->places[at].joined != at)
        at = s->places[at].joined = s->places[s->places[at].joined].joined;
    return &s->places[at];
}

static void list_places(survey *s)
{
    RS_EACH (const rs_held_flow, held, s->congestion->held) {
        const rs_flow *flow = &s->congestion->flows.all.at[held->flow];
        if (!s->inquiry->selected[s->matching->calls.at[flow->call].step])
            continue;
        place *own = &s->places[held->episode->series];
        own->worst = own->worst && own->worst->load >= held->episode->load ? own->worst : held->episode;
        own->delay_ns += held->delay_ns;
        own->is_modelled |= !flow->measured;
        if (!s->firsts.count || RS_LAST(s->firsts)->instance != held->instance)
            RS_PUSH(s->firsts, *held);
        else
            leader_of(s, held->episode)->joined = leader_of(s, RS_LAST(s->firsts)->episode)->joined;
    }
}

/* The senders of the episodes that hold up at least a tenth as much as the place's worst. */
static void list_senders(const survey *s)
{
    const rs_episodes *episodes = &s->congestion->episodes;
    const double least_share = 0.1;
    RS_EACH (const rs_episode, episode, episodes->all) {
        place *own = &s->places[episode->series];
        if (!own->worst || episode->step >= s->inquiry->chain->step_count ||
            !s->inquiry->selected[episode->step] ||
            episode->backlog_bytes < least_share * own->worst->backlog_bytes)
            continue;
        for (int32_t i = 0; i < episode->senders.count; i++)
            RS_PUSH(own->senders, rs_rank_list_at(&episode->senders, i));
        for (uint32_t i = 0; i < episode->flow_count; i++) {
            const rs_flow *flow = &s->congestion->flows.all.at[episode->flows[i].flow];
            own->roles = rs_add_role(s->inquiry->arena, own->roles,
                                     rs_group_role(s->inquiry, s->matching->calls.at[flow->call].group));
        }
    }
}

static void charge_instances(const survey *s)
{
    RS_EACH (const rs_held_flow, held, s->firsts) {
        const rs_instance *instance = &s->matching->instances.at[held->instance];
        place *leader = leader_of(s, held->episode);
        if (!(instance->transfer_ns > 0))
            continue;
        if (leader->suspect == RS_NONE) {
            leader->suspect = (uint32_t)s->inquiry->suspects.count;
            rs_add_suspect(s->inquiry, RS_INCAST, rs_repair_transfers);
        }
        rs_suspect *suspect = &s->inquiry->suspects.at[leader->suspect];
        suspect->in_step[rs_member(s->matching, instance, 0)->step] = true;
        RS_PUSH(suspect->excesses,
                (rs_excess){held->instance,
                            1 - rs_transfer_delay_ns(s->congestion, held->instance) / instance->transfer_ns});
    }
}

static int by_falling_delay(const void *a, const void *b, const void *places)
{
    return RS_ORDER(((const place *)places)[*(const uint32_t *)b].delay_ns,
                    ((const place *)places)[*(const uint32_t *)a].delay_ns);
}

static void name_place(const survey *s, place *own, rs_suspect *suspect)
{
    enum { MOST_SHOWN = 3 };
    const rs_layout *layout = &s->congestion->layout;
    uint32_t target = rs_episode_target(layout, own->worst);
    rs_ranks_make_set(&own->senders);
    RS_EACH (const int32_t, sender, own->senders)
        RS_PUSH(suspect->culprits, *sender);
    if (suspect->finding.evidence.count < MOST_SHOWN)
        RS_PUSH(suspect->finding.evidence,
                (rs_evidence){RS_SHOWN_BY_OVERLOAD, own->worst->load, 1, own->roles,
                              layout->nodes.at[target].name,
                              rs_rank_list_of(s->inquiry->arena, &own->senders),
                              target < layout->card_count ? (int32_t)target : RS_NO_RANK,
                              .of_several_groups = own->worst->kind == RS_SWITCH_MULTI_GROUP});
    if (own->is_modelled || (layout->is_assumed && own->worst->kind != RS_NPU_INCAST))
        suspect->finding.confidence = RS_MEDIUM_CONFIDENCE;
}

/* Places that hold up little beside a suspect's worst are not named. */
static void name_places(const survey *s)
{
    const double least_share = 0.25;
    double *worst_ns = rs_alloc(s->inquiry->suspects.count, sizeof *worst_ns);
    rs_indexes order = {0};
    for (uint32_t i = 0; i < s->congestion->episodes.series_count; i++)
        if (s->places[i].worst)
            RS_PUSH(order, i);
    RS_SORT(order, by_falling_delay, s->places);
    RS_EACH (const uint32_t, index, order) {
        place *own = &s->places[*index];
        uint32_t suspect = leader_of(s, own->worst)->suspect;
        if (suspect == RS_NONE || own->delay_ns < least_share * worst_ns[suspect])
            continue;
        worst_ns[suspect] = fmax(worst_ns[suspect], own->delay_ns);
        name_place(s, own, &s->inquiry->suspects.at[suspect]);
    }
    RS_FREE(order);
    free(worst_ns);
}

/* One member's transfer: where it ends as measured, and where it would unhindered. */
typedef struct {
    uint32_t rank;
    double start_ns, ends_ns[2];
} transfer;

static int by_rank_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const transfer *x = a, *y = b;
    return x->rank != y->rank ? RS_ORDER(x->rank, y->rank) : RS_ORDER(x->start_ns, y->start_ns);
}

/* The transfers of the rank that is held up longest, per step. Time in several at once counts once. */
static rs_evidence worst_delay(const survey *s, const rs_suspect *suspect)
{
    rs_evidence worst = {.kind = RS_SHOWN_BY_DELAY};
    double steps = (double)s->inquiry->diagnosis->step_count, most_ns = -1;
    RS_VEC(transfer) all = {0};
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        const rs_instance *instance = &s->matching->instances.at[excess->index];
        for (uint32_t i = 0; i < instance->count; i++) {
            const rs_call *call = rs_member(s->matching, instance, i);
            double start_ns = call->end_ns - instance->transfer_ns;
            RS_PUSH(all, (transfer){call->rank,
                                    start_ns,
                                    {call->end_ns, start_ns + instance->transfer_ns * excess->amount}});
        }
    }
    RS_SORT(all, by_rank_and_start, NULL);
    for (size_t i = 0; i < all.count;) {
        uint32_t rank = all.at[i].rank;
        double sums[2] = {0}, until_ns[2] = {-INFINITY, -INFINITY};
        for (; i < all.count && all.at[i].rank == rank; i++) {
            for (int k = 0; k < 2; k++) {
                sums[k] += fmax(all.at[i].ends_ns[k] - fmax(all.at[i].start_ns, until_ns[k]), 0);
                until_ns[k] = fmax(until_ns[k], all.at[i].ends_ns[k]);
            }
        }
        if (sums[0] - sums[1] > most_ns) {
            most_ns = sums[0] - sums[1];
            worst = (rs_evidence){RS_SHOWN_BY_DELAY, sums[0] / steps, sums[1] / steps,
                                  .ranks = {1, s->inquiry->cluster->ranks.at[rank].id, 1, NULL}};
        }
    }
    RS_FREE(all);
    return worst;
}

/* Brief queues are everywhere, and not worth a replay each. */
static void keep_noticeable(const survey *s, size_t first)
{
    const double least_of_gain = 0.25;
    rs_inquiry *inquiry = s->inquiry;
    size_t kept = first;
    for (size_t i = first; i < inquiry->suspects.count; i++) {
        rs_suspect *suspect = &inquiry->suspects.at[i];
        rs_evidence delay = worst_delay(s, suspect);
        suspect->finding.ceiling_ns = delay.measured - delay.reference;
        RS_PUSH(suspect->finding.evidence, delay);
        if (suspect->finding.ceiling_ns >
            least_of_gain * inquiry->thresholds->gain * inquiry->diagnosis->step_ns)
            inquiry->suspects.at[kept++] = *suspect;
        else
            rs_suspect_free(suspect);
    }
    inquiry->suspects.count = kept;
}

void rs_suspect_incast(rs_inquiry *inquiry)
{
    const rs_congestion *congestion = inquiry->congestion;
    inquiry->diagnosis->suspects_uplinks =
        congestion->slowed_count > 1 && !congestion->held.count && congestion->layout.is_assumed;
    if (!congestion->held.count)
        return;
    size_t first = inquiry->suspects.count;
    uint32_t count = congestion->episodes.series_count;
    survey s = {inquiry, congestion, congestion->matching, rs_alloc(count, sizeof *s.places), {0}};
    for (uint32_t i = 0; i < count; i++)
        s.places[i] = (place){.joined = i, .suspect = RS_NONE};
    list_places(&s);
    list_senders(&s);
    charge_instances(&s);
    name_places(&s);
    keep_noticeable(&s, first);
    for (uint32_t i = 0; i < count; i++)
        RS_FREE(s.places[i].senders);
    free(s.places);
    RS_FREE(s.firsts);
}
