/* Slow links, from transfer times alone. A slow link slows every group that uses it, so it lies where the
 * slow groups meet and the sound ones do not. */
#include "analyze/diagnosis/links.h"

#include "base/names.h"

/* A group, or a pair that sends and receives. */
typedef struct {
    const rs_instance *example;
    size_t instance_count;
    bool has_reference, has_sizes, crosses_hosts;
    uint32_t suspect;
} party;

typedef struct {
    rs_inquiry *inquiry;
    const rs_matching *matching;
    RS_VEC(party) parties;
    uint32_t *party_of; /* of each instance, or RS_NONE */
    rs_tallies tallies;
    rs_outliers outliers;
} survey;

/* Without a size, a transfer is only as telling as the work around it is equal. */
static bool measures_bandwidth(const survey *s, const rs_instance *instance)
{
    const double least_ns = 200e3;
    const rs_call *first = rs_member(s->matching, instance, 0);
    if (instance->absent || instance->count < 2 || !s->inquiry->selected[first->step] ||
        !(instance->typical_ns > 0))
        return false;
    if (!isnan(instance->size_bytes))
        return instance->size_bytes >= RS_LEAST_LINK_BYTES;
    for (uint32_t i = 0; i < instance->count; i++)
        if (s->inquiry
                ->abnormal[rs_member(s->matching, instance, i)->rank * s->tallies.step_count + first->step])
            return false;
    return instance->typical_ns >= least_ns;
}

static bool crosses_hosts(const survey *s, const rs_instance *instance)
{
    const rs_rank *ranks = s->inquiry->cluster->ranks.at;
    return rs_likely_host(&ranks[rs_member(s->matching, instance, 0)->rank]) !=
           rs_likely_host(&ranks[rs_member(s->matching, instance, instance->count - 1)->rank]);
}

/* Without what overloads explain. */
static double own_transfer_ns(const survey *s, size_t index)
{
    const rs_instance *instance = &s->matching->instances.at[index];
    return fmax(instance->transfer_ns - rs_transfer_delay_ns(s->inquiry->congestion, index),
                fminf(instance->transfer_ns, instance->typical_ns));
}

static void tally_parties(survey *s)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    uint32_t *first_user =
        rs_alloc(s->matching->instances.count, sizeof *first_user); /* of each sort, plus one */
    for (size_t i = 0; i < s->matching->instances.count; i++) {
        const rs_instance *instance = &s->matching->instances.at[i];
        s->party_of[i] = RS_NONE;
        if (!measures_bandwidth(s, instance))
            continue;
        const rs_call *first = rs_member(s->matching, instance, 0);
        uint32_t key[] = {first->rank, rs_member(s->matching, instance, instance->count - 1)->rank,
                          instance->count};
        uint32_t number = s->party_of[i] = rs_names_add(&keys, RS_KEY(key));
        if (number >= s->parties.count)
            RS_PUSH(s->parties, (party){instance, 0, false, !isnan(instance->size_bytes),
                                        crosses_hosts(s, instance), RS_NONE});
        s->parties.at[number].instance_count++;
        uint32_t *user = &first_user[instance->sort];
        if (*user && *user != number + 1)
            s->inquiry->diagnosis->compares_links = s->parties.at[number].has_reference =
                s->parties.at[*user - 1].has_reference = true;
        *user = *user ? *user : number + 1;
        rs_tally(&s->tallies, number, first->step, own_transfer_ns(s, i), instance->typical_ns);
    }
    free(first_user);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

static bool is_slow(const survey *s, size_t index)
{
    enum { FEWEST_INSTANCES = 3 };
    return s->outliers.patterns[index] != RS_NORMAL &&
           s->parties.at[index].instance_count >= FEWEST_INSTANCES;
}

static void list_members(const survey *s, const party *of, rs_ranks *ids)
{
    ids->count = 0;
    for (uint32_t i = 0; i < of->example->count; i++)
        RS_PUSH(*ids, s->inquiry->cluster->ranks.at[rs_member(s->matching, of->example, i)->rank].id);
}

/* Keeps those of `ranks` that are in `set`, or that are not, unless none would be left. */
static bool narrow(rs_ranks *ranks, const rs_ranks *set, bool inside)
{
    size_t kept = 0;
    RS_EACH (const int32_t, rank, *ranks)
        if (rs_ranks_contain(set, *rank) == inside)
            ranks->at[kept++] = *rank;
    ranks->count = kept ? kept : ranks->count;
    return kept;
}

static void charge_party(survey *s, size_t index, const rs_ranks *members, rs_suspect *suspect)
{
    enum { MOST_SHOWN = 4 };
    party *slow = &s->parties.at[index];
    rs_evidence times = rs_charge_unit(s->inquiry, &s->tallies, &s->outliers, index, suspect);
    times.ranks = rs_rank_list_of(s->inquiry->arena, members);
    times.subject = rs_group_role(s->inquiry, slow->example->group);
    if (suspect->finding.evidence.count < MOST_SHOWN)
        RS_PUSH(suspect->finding.evidence, times);
    slow->suspect = (uint32_t)s->inquiry->suspects.count - 1;
}

static void locate_from(survey *s, size_t first, const rs_ranks *sound_by_medium)
{
    rs_suspect *suspect = rs_add_suspect(s->inquiry, RS_SLOW_LINK, rs_repair_transfers);
    rs_ranks members = {0};
    bool within_host = false;
    list_members(s, &s->parties.at[first], &suspect->culprits);
    for (size_t i = first; i < s->parties.count; i++) {
        if (!is_slow(s, i) || s->parties.at[i].suspect != RS_NONE)
            continue;
        list_members(s, &s->parties.at[i], &members);
        if (!narrow(&suspect->culprits, &members, true))
            continue;
        charge_party(s, i, &members, suspect);
        within_host |= !s->parties.at[i].crosses_hosts;
    }
    narrow(&suspect->culprits, &sound_by_medium[!within_host], false);
    suspect->finding.form = suspect->culprits.count > 1 ? RS_PLACE_UNCLEAR : RS_USUAL_FORM;
    suspect->finding.confidence = s->parties.at[first].has_sizes ? RS_MEDIUM_CONFIDENCE : RS_LOW_CONFIDENCE;
    RS_FREE(members);
}

static void locate(survey *s)
{
    enum { MOST_SUSPECTS = 32 };
    const double clearly_sound = 1.03;
    rs_ranks sound[2] = {{0}}, members = {0};
    size_t steps = s->tallies.step_count;
    for (size_t i = 0; i < s->parties.count; i++) {
        const party *each = &s->parties.at[i];
        if (!each->has_reference ||
            !(rs_mean_step(s->inquiry, s->tallies.own_ns.at + i * steps, NULL) <
              clearly_sound * rs_mean_step(s->inquiry, s->tallies.usual_ns.at + i * steps, NULL)))
            continue;
        list_members(s, each, &members);
        RS_EACH (const int32_t, rank, members)
            RS_PUSH(sound[each->crosses_hosts], *rank);
    }
    for (size_t medium = 0; medium < RS_COUNT(sound); medium++)
        rs_ranks_make_set(&sound[medium]);
    for (size_t i = 0, found = 0; i < s->parties.count && found < MOST_SUSPECTS; i++) {
        if (is_slow(s, i) && s->parties.at[i].suspect == RS_NONE) {
            locate_from(s, i, sound);
            found++;
        }
    }
    RS_FREE(sound[0]);
    RS_FREE(sound[1]);
    RS_FREE(members);
}

void rs_suspect_group_links(rs_inquiry *inquiry)
{
    const rs_matching *matching = inquiry->chain->matching;
    survey s = {inquiry, matching, .party_of = rs_alloc(matching->instances.count, sizeof *s.party_of),
                .tallies.step_count = inquiry->chain->step_count};
    tally_parties(&s);
    s.outliers = rs_tallies_outliers(inquiry, &s.tallies);
    locate(&s);
    for (uint32_t i = 0; i < matching->instances.count && s.parties.count; i++) {
        const rs_instance *instance = &matching->instances.at[i];
        uint32_t number = s.party_of[i], suspect = number == RS_NONE ? RS_NONE : s.parties.at[number].suspect;
        if (suspect != RS_NONE && instance->transfer_ns > 0 &&
            s.outliers.slow[number * s.tallies.step_count + rs_member(matching, instance, 0)->step])
            RS_PUSH(
                inquiry->suspects.at[suspect].excesses,
                (rs_excess){i, 1 - (own_transfer_ns(&s, i) - instance->typical_ns) / instance->transfer_ns});
    }
    RS_FREE(s.parties);
    free(s.party_of);
    rs_tallies_free(&s.tallies);
    rs_outliers_free(&s.outliers);
}
