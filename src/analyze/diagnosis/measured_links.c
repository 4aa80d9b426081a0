/* Slow links, from the size and time that the profiler gives for each. Links that carry the same amount in
 * like groups should take equally long. */
#include "analyze/diagnosis/links.h"

#include "base/names.h"
#include "base/sort.h"

/* One link's traffic in one group and step. */
typedef struct {
    const rs_link *link;
    uint32_t group, step;
    uint32_t path, sort;
    double time_ns; /* without what overloads explain */
    double usual_ns;
} traffic;

typedef struct {
    int32_t src, dst;
    const char *transport;
    double size_bytes, time_ns; /* in all steps */
    uint32_t suspect;
} path;

typedef struct {
    rs_inquiry *inquiry;
    RS_VEC(traffic) traffic;
    RS_VEC(path) paths;
    rs_tallies tallies;
    rs_outliers outliers;
} survey;

/* The same for both directions. */
static int64_t ends_key(int32_t a, int32_t b)
{
    return rs_min(a, b) * (2 * RS_MOST_RANKS) + rs_max(a, b);
}

static void list_traffic(survey *s)
{
    const rs_cluster *cluster = s->inquiry->cluster;
    rs_arena scratch = {0};
    rs_names transports = {.arena = &scratch}, paths = {.arena = &scratch}, sorts = {.arena = &scratch};
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        RS_EACH (const rs_link, link, rank->links) {
            const rs_group *group = rs_cluster_group(cluster, rank, link->group_id);
            uint32_t step = rs_step_index(cluster, link->step);
            /* A send's own time, which has no transport, includes its waiting. */
            if (!link->transport || link->in_group || !group || step == RS_NONE ||
                !s->inquiry->selected[step] || (double)link->size_bytes < RS_LEAST_LINK_BYTES ||
                link->time_ns <= 0)
                continue;
            int32_t transport = (int32_t)rs_names_add(&transports, rs_str_of(link->transport));
            int32_t ends[] = {link->src, link->dst, transport};
            int32_t sort[] = {transport, group->least_size, group->members.stride,
                              (int32_t)(logf((float)link->size_bytes) / logf(1.1f))};
            traffic entry = {link,
                             (uint32_t)(group - cluster->groups.at),
                             step,
                             rs_names_add(&paths, RS_KEY(ends)),
                             rs_names_add(&sorts, RS_KEY(sort)),
                             (double)link->time_ns,
                             0};
            entry.time_ns -= rs_link_delay_ns(s->inquiry->congestion, link, step, entry.group);
            if (entry.path >= s->paths.count)
                RS_PUSH(s->paths, (path){link->src, link->dst, link->transport, 0, 0, RS_NONE});
            RS_PUSH(s->traffic, entry);
        }
    }
    rs_names_free(&transports);
    rs_names_free(&paths);
    rs_names_free(&sorts);
    rs_arena_free(&scratch);
}

/* Times per byte. Those of links that no overload held up are the better measure. */
typedef struct {
    rs_samples clear, held;
} paces_of_sort;

static void compare_traffic(survey *s)
{
    const double far_slower = 1.5;
    RS_VEC(paces_of_sort) sorts = {0};
    RS_VEC(const rs_link *) examples = {0};
    RS_EACH (const traffic, entry, s->traffic) {
        if (entry->sort >= sorts.count) {
            RS_PUSH(sorts, (paces_of_sort){0});
            RS_PUSH(examples, entry->link);
        }
        const rs_link *other = examples.at[entry->sort];
        s->inquiry->diagnosis->compares_links |=
            ends_key(entry->link->src, entry->link->dst) != ends_key(other->src, other->dst);
        paces_of_sort *sort = &sorts.at[entry->sort];
        rs_sample(entry->time_ns < (double)entry->link->time_ns ? &sort->held : &sort->clear,
                  entry->time_ns / (double)entry->link->size_bytes);
    }
    double *paces = rs_alloc(sorts.count, sizeof *paces);
    for (size_t i = 0; i < sorts.count; i++) {
        paces[i] = rs_low_median(&sorts.at[i].held);
        /* A few clear links may all be faulty ones. */
        double clear = rs_low_median(&sorts.at[i].clear);
        paces[i] = paces[i] * far_slower < clear || isnan(clear) ? paces[i] : clear;
        RS_FREE(sorts.at[i].clear);
        RS_FREE(sorts.at[i].held);
    }
    RS_EACH (traffic, entry, s->traffic) {
        entry->usual_ns = paces[entry->sort] * (double)entry->link->size_bytes;
        entry->time_ns = fmax(entry->time_ns, fmin(entry->usual_ns, (double)entry->link->time_ns));
        rs_tally(&s->tallies, entry->path, entry->step, entry->time_ns, entry->usual_ns);
    }
    s->outliers = rs_tallies_outliers(s->inquiry, &s->tallies);
    RS_EACH (const traffic, entry, s->traffic) {
        bool slow = s->outliers.slow[entry->path * s->tallies.step_count + entry->step];
        s->paths.at[entry->path].size_bytes += slow ? (double)entry->link->size_bytes : 0;
        s->paths.at[entry->path].time_ns += slow ? entry->time_ns : 0;
    }
    RS_FREE(sorts);
    RS_FREE(examples);
    free(paces);
}

static void charge_path(survey *s, uint32_t index)
{
    enum { MOST_SHOWN = 4 };
    rs_suspect *suspect = RS_LAST(s->inquiry->suspects);
    path *slow = &s->paths.at[index];
    rs_evidence times = rs_charge_unit(s->inquiry, &s->tallies, &s->outliers, index, suspect);
    double gb_per_s = slow->size_bytes / slow->time_ns;
    slow->suspect = (uint32_t)s->inquiry->suspects.count - 1;
    if (suspect->finding.evidence.count < MOST_SHOWN)
        RS_PUSH(suspect->finding.evidence,
                (rs_evidence){RS_SHOWN_BY_LINK, gb_per_s, gb_per_s * times.measured / times.reference,
                              slow->transport, .ranks = {1, slow->src, 1, NULL}, .number = slow->dst});
}

/* The rank that has slow links to most others, if those are at least two. */
static int32_t busiest_port(const survey *s, const rs_indexes *slow)
{
    RS_VEC(int64_t) ends = {0};
    RS_EACH (const uint32_t, index, *slow) {
        const path *link = &s->paths.at[*index];
        RS_PUSH(ends, (int64_t)link->src << 32 | link->dst);
        RS_PUSH(ends, (int64_t)link->dst << 32 | link->src);
    }
    RS_SORT_BY_KEY(ends);
    int32_t best = RS_NO_RANK;
    for (size_t i = 0, peers = 0, most = 1; i < ends.count; i++) {
        peers = i && ends.at[i] >> 32 == ends.at[i - 1] >> 32 ? peers + (ends.at[i] != ends.at[i - 1]) : 1;
        best = peers > most ? (int32_t)(ends.at[i] >> 32) : best;
        most = peers > most ? peers : most;
    }
    RS_FREE(ends);
    return best;
}

/* Slow links that meet in one rank are its port. Of a lone one, either end or the path may be at fault. */
static void locate(survey *s)
{
    enum { MOST_SUSPECTS = 32 };
    rs_indexes slow = {0};
    for (uint32_t i = 0; i < s->paths.count; i++)
        if (s->outliers.patterns[i] != RS_NORMAL)
            RS_PUSH(slow, i);
    for (int round = 1; slow.count; round++) {
        path first = s->paths.at[slow.at[0]];
        int32_t port = round < MOST_SUSPECTS ? busiest_port(s, &slow) : RS_NO_RANK;
        rs_suspect *suspect = rs_add_suspect(s->inquiry, RS_SLOW_LINK, rs_repair_transfers);
        suspect->finding.form = port == RS_NO_RANK ? RS_PLACE_UNCLEAR : RS_USUAL_FORM;
        size_t left = 0;
        RS_EACH (const uint32_t, index, slow) {
            const path *link = &s->paths.at[*index];
            bool same_ends = ends_key(link->src, link->dst) == ends_key(first.src, first.dst);
            bool at_port = link->src == port || link->dst == port;
            bool belongs = port != RS_NO_RANK ? at_port : same_ends || round >= MOST_SUSPECTS;
            if (!belongs) {
                slow.at[left++] = *index;
                continue;
            }
            RS_PUSH(suspect->culprits, port != RS_NO_RANK ? port : link->src);
            RS_PUSH(suspect->culprits, port != RS_NO_RANK ? port : link->dst);
            charge_path(s, *index);
        }
        slow.count = left;
    }
    RS_FREE(slow);
}

/* The transfers of one group in one step; for sends and receives, of one pair in it. */
typedef struct {
    double excess_ns, ratio; /* of its slowest link */
    double sound_ns;         /* of the sound link that took longest */
    double transfer_ns;
    uint32_t suspect;
} burden;

static uint32_t burden_number(rs_names *keys, uint32_t group, uint32_t step, int32_t a, int32_t b, bool add)
{
    int64_t key[] = {group, step, ends_key(a, b)};
    return add ? rs_names_add(keys, RS_KEY(key)) : rs_names_find(keys, RS_KEY(key));
}

static uint32_t burden_of_instance(const survey *s, rs_names *keys, const rs_instance *instance)
{
    const rs_matching *matching = s->inquiry->chain->matching;
    const rs_rank *ranks = s->inquiry->cluster->ranks.at;
    const rs_call *first = rs_member(matching, instance, 0),
                  *last = rs_member(matching, instance, instance->count - 1);
    return burden_number(keys, instance->group, first->step,
                         instance->is_pair ? ranks[first->rank].id : RS_NO_RANK,
                         instance->is_pair ? ranks[last->rank].id : RS_NO_RANK, false);
}

typedef RS_VEC(burden) burdens;

/* The profiler lists a link once for each kind of operation; here they are added up. */
static void merge_traffic(survey *s, double *times_ns)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    size_t kept = 0;
    RS_EACH (const traffic, entry, s->traffic) {
        traffic own = *entry;
        uint32_t key[] = {own.path, own.group, own.step}, number = rs_names_add(&keys, RS_KEY(key));
        times_ns[number] += own.time_ns;
        own.usual_ns += number < kept ? s->traffic.at[number].usual_ns : 0;
        s->traffic.at[number] = own;
        kept += number == kept;
    }
    s->traffic.count = kept;
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

static void add_burdens(const survey *s, const double *times_ns, bool of_slow, rs_names *keys, burdens *found)
{
    for (size_t i = 0; i < s->traffic.count; i++) {
        const traffic *entry = &s->traffic.at[i];
        const path *link = &s->paths.at[entry->path];
        bool slow =
            link->suspect != RS_NONE && s->outliers.slow[entry->path * s->tallies.step_count + entry->step];
        for (int as_pair = 0; slow == of_slow && as_pair < 2; as_pair++) {
            uint32_t number = burden_number(keys, entry->group, entry->step, as_pair ? link->src : RS_NO_RANK,
                                            as_pair ? link->dst : RS_NO_RANK, slow);
            if (number == RS_NO_NAME)
                continue;
            if (number >= found->count)
                RS_PUSH(*found, (burden){.ratio = 1, .suspect = link->suspect});
            burden *load = &found->at[number];
            if (!slow)
                load->sound_ns = fmax(load->sound_ns, times_ns[i]);
            else if (times_ns[i] - entry->usual_ns > load->excess_ns)
                *load = (burden){times_ns[i] - entry->usual_ns, times_ns[i] / entry->usual_ns, 0, 0,
                                 link->suspect};
        }
    }
}

/* A group's transfers lose what its slowest link takes too long, but cannot beat its other links. */
static void charge_instances(survey *s)
{
    const rs_matching *matching = s->inquiry->chain->matching;
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    burdens found = {0};
    double *times_ns = rs_alloc(s->traffic.count, sizeof *times_ns);
    merge_traffic(s, times_ns);
    add_burdens(s, times_ns, true, &keys, &found);
    add_burdens(s, times_ns, false, &keys, &found);
    for (int pass = 0; pass < 2 && found.count; pass++) {
        for (uint32_t i = 0; i < matching->instances.count; i++) {
            uint32_t number = burden_of_instance(s, &keys, &matching->instances.at[i]);
            burden *load = number == RS_NO_NAME ? NULL : &found.at[number];
            if (load && !pass)
                load->transfer_ns += matching->instances.at[i].transfer_ns;
            if (!load || !pass || !(load->transfer_ns > 0))
                continue;
            double repaired_ns = fmax(load->transfer_ns - load->excess_ns, load->sound_ns);
            RS_PUSH(s->inquiry->suspects.at[load->suspect].excesses,
                    (rs_excess){i, rs_clamp(repaired_ns / load->transfer_ns, 1 / load->ratio, 1)});
        }
    }
    free(times_ns);
    RS_FREE(found);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

/* The host of all of a suspect's culprits, or RS_NONE. */
static uint32_t host_of(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    uint32_t host = RS_NONE;
    RS_EACH (const int32_t, id, suspect->culprits) {
        uint32_t rank = rs_rank_index(inquiry->cluster, *id);
        if (rank == RS_NONE || (host != RS_NONE && inquiry->host[rank] != host))
            return RS_NONE;
        host = inquiry->host[rank];
    }
    return host;
}

/* Slow ports of one host have one cause, and a link whose groups another slows more has no gain of its own.
 */
static void join_alike(rs_inquiry *inquiry, size_t first)
{
    rs_suspect *at = inquiry->suspects.at;
    size_t kept = first, worst = first;
    for (size_t i = first; i < inquiry->suspects.count; i++)
        worst = at[i].excesses.count > at[worst].excesses.count ? i : worst;
    rs_suspect held = at[first];
    at[first] = at[worst];
    at[worst] = held;
    for (size_t i = first; i < inquiry->suspects.count; i++) {
        uint32_t host = host_of(inquiry, &at[i]);
        size_t like = first;
        while (like < kept && (host == RS_NONE || host_of(inquiry, &at[like]) != host))
            like++;
        like =
            like == kept && kept > first && !at[i].excesses.count && at[first].excesses.count ? first : like;
        if (like < kept)
            rs_join_suspects(inquiry, &at[like], &at[i]);
        else
            at[kept++] = at[i];
    }
    inquiry->suspects.count = kept;
}

bool rs_suspect_measured_links(rs_inquiry *inquiry)
{
    survey s = {inquiry, .tallies.step_count = inquiry->chain->step_count};
    size_t before = inquiry->suspects.count;
    list_traffic(&s);
    if (!s.traffic.count)
        return false;
    compare_traffic(&s);
    locate(&s);
    if (inquiry->suspects.count > before) {
        charge_instances(&s);
        join_alike(inquiry, before);
    }
    RS_FREE(s.traffic);
    RS_FREE(s.paths);
    rs_tallies_free(&s.tallies);
    rs_outliers_free(&s.outliers);
    return true;
}
