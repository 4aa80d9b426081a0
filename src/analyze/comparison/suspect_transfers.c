/* suspect_transfers.c: transfers that differ, gathered around the rank or the kind of group that they share;
 * and waiting for ranks that were not captured. */
#include "analyze/comparison/suspects.h"

#include "base/names.h"

typedef struct {
    rs_rank_list ranks; /* those of its members that both runs have */
    const char *group_kind;
    rs_comm_kind kind;
    double *own_ns, *other_ns; /* step by step; NULL on a side that lacks it */
    bool has_partners[2];      /* more than one member was captured; the quicker run first */
} channel;

typedef struct {
    rs_case *c;
    rs_names keys;
    RS_VEC(channel) channels;
    rs_ranks key;
    unsigned other_kinds; /* a bit for each kind of operation that the quicker run has */
} network;

static double *blank_steps(const rs_compared *run, rs_arena *arena)
{
    double *steps_ns = rs_arena_alloc(arena, run->chain->step_count, sizeof *steps_ns);
    for (uint32_t step = 0; step < run->chain->step_count; step++)
        steps_ns[step] = rs_counts_step(run, step) ? 0 : NAN;
    return steps_ns;
}

static uint32_t channel_for(network *n, const rs_compared *run, const rs_instance *instance,
                            const rs_compared *other)
{
    rs_comm_kind kind = instance->is_pair ? RS_COMM_SEND : rs_member(run->matching, instance, 0)->kind;
    n->key.count = 0;
    for (uint32_t i = 0; i < instance->count; i++) {
        uint32_t rank = rs_member(run->matching, instance, i)->rank;
        if (rs_twin_of(run, rank, other) != RS_NONE)
            RS_PUSH(n->key, run->cluster->ranks.at[rank].id);
    }
    rs_ranks_make_set(&n->key);
    RS_PUSH(n->key, (int32_t)kind);
    uint32_t index =
        rs_names_add(&n->keys, (rs_str){(const char *)n->key.at, n->key.count-- * sizeof *n->key.at});
    if (index == n->channels.count)
        RS_PUSH(n->channels, (channel){.ranks = rs_rank_list_of(&n->c->scratch, &n->key), .kind = kind});
    const rs_group *group = rs_group_at(run->matching, instance->group);
    if (group && !n->channels.at[index].group_kind)
        n->channels.at[index].group_kind = group->kind;
    return index;
}

static void add_run(network *n, const rs_compared *run, const rs_compared *other)
{
    rs_case *c = n->c;
    for (size_t i = 0; i < run->matching->instances.count; i++) {
        const rs_instance *instance = &run->matching->instances.at[i];
        if (run == c->slower)
            c->channel_of[i] = RS_NONE;
        if (!instance->count || !rs_counts_step(run, rs_member(run->matching, instance, 0)->step))
            continue;
        uint32_t index = channel_for(n, run, instance, other);
        channel *own = &n->channels.at[index];
        double **steps_ns = run == c->slower ? &own->own_ns : &own->other_ns;
        *steps_ns = *steps_ns ? *steps_ns : blank_steps(run, &c->scratch);
        double length_ns = instance->transfer_ns + rs_merged_wait(c, instance->hidden_ns);
        (*steps_ns)[rs_member(run->matching, instance, 0)->step] += length_ns;
        own->has_partners[run == c->slower] |= instance->count > 1;
        if (run == c->slower) {
            c->channel_of[i] = index;
        } else {
            n->other_kinds |= 1u << own->kind;
            c->other_hidden_ns += (double)instance->hidden_ns * own->ranks.count / run->step.count;
        }
    }
}

/* The transfer of a member without captured partners may hold its waiting, so being longer there proves
 * nothing. */
static bool is_comparable(const rs_case *c, const channel *own)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only an instance's own channel comes here
    if (!own->own_ns || !own->other_ns || own->has_partners[0] == own->has_partners[1])
        return true;
    bool grew = rs_series_of(own->own_ns, c->slower->chain->step_count).mean >
                rs_series_of(own->other_ns, c->quicker->chain->step_count).mean;
    return own->has_partners[grew];
}

/* A channel that the quicker run lacks may only have been matched otherwise there, unless no such operation
 * ran. */
static rs_edits changed_channels(const network *n, double sign)
{
    const double least_share = 0.05;
    rs_case *c = n->c;
    size_t steps = c->slower->chain->step_count;
    rs_edits edits = {0};
    for (uint32_t i = 0; i < n->channels.count; i++) {
        const channel *own = &n->channels.at[i];
        if (!own->own_ns || !own->ranks.count || !is_comparable(c, own) ||
            (!own->other_ns && n->other_kinds & 1u << own->kind))
            continue;
        rs_series now = rs_series_of(own->own_ns, steps),
                  before = own->other_ns ? rs_series_of(own->other_ns, c->quicker->chain->step_count)
                                         : (rs_series){.count = c->quicker->step.count};
        double excess_ns = now.mean - before.mean;
        if (sign * excess_ns <=
                rs_greater(RS_LEAST_EDIT * c->quicker->step.mean, least_share * before.mean) ||
            (fabs(excess_ns) < before.mean / 2 && !rs_series_differ_surely(now, before, excess_ns)))
            continue;
        rs_edit edit = {.name = own->group_kind,
                        .target = i,
                        .amounts_ns = rs_arena_alloc(&c->scratch, steps, sizeof(double)),
                        .own_ns = now.mean,
                        .other_ns = before.mean,
                        .excess_ns = excess_ns};
        for (size_t step = 0; step < steps; step++)
            edit.amounts_ns[step] = own->own_ns[step] - before.mean;
        RS_PUSH(edits, edit);
    }
    return edits;
}

/* For each rank, how much the channels that it is in changed. The caller frees it. */
static double *changes_by_rank(const network *n, const rs_edits *edits, double *all_ns)
{
    const rs_cluster *cluster = n->c->slower->cluster;
    double *by_rank_ns = rs_alloc(cluster->ranks.count, sizeof *by_rank_ns);
    *all_ns = 0;
    RS_EACH (const rs_edit, edit, *edits) {
        const rs_rank_list *ranks = &n->channels.at[edit->target].ranks;
        *all_ns += fabs(edit->excess_ns);
        for (int32_t i = 0; i < ranks->count; i++)
            by_rank_ns[rs_rank_index(cluster, rs_rank_list_at(ranks, i))] += fabs(edit->excess_ns);
    }
    return by_rank_ns;
}

static const char *kinds_of(const rs_edits *edits, rs_arena *arena)
{
    rs_names seen = {.arena = arena};
    const char *text = NULL;
    RS_EACH (const rs_edit, edit, *edits)
        if (edit->name && rs_names_add_new(&seen, rs_str_of(edit->name)))
            text = text ? rs_arena_format(arena, "%s, %s", text, edit->name) : edit->name;
    rs_names_free(&seen);
    return text;
}

/* The mean over these ranks of their time in the edits' channels. */
static rs_both time_per_rank(const network *n, const rs_edits *edits, const rs_ranks *ranks)
{
    rs_both time = {0};
    RS_EACH (const rs_edit, edit, *edits) {
        const rs_rank_list *members = &n->channels.at[edit->target].ranks;
        for (int32_t i = 0; i < members->count; i++) {
            if (rs_ranks_contain(ranks, rs_rank_list_at(members, i))) {
                time.ns[n->c->side] += edit->own_ns / (double)ranks->count;
                time.ns[!n->c->side] += edit->other_ns / (double)ranks->count;
            }
        }
    }
    return time;
}

/* Whether a rank is in every channel that changed by about as large a factor as they all did. */
static bool is_in_all_telling(const network *n, const rs_edits *edits, int32_t rank)
{
    double excess_ns = 0, usual_ns = 0;
    RS_EACH (const rs_edit, edit, *edits) {
        excess_ns += fabs(edit->excess_ns);
        usual_ns += rs_lesser(edit->own_ns, edit->other_ns);
    }
    RS_EACH (const rs_edit, edit, *edits)
        if (2 * fabs(edit->excess_ns) * usual_ns > excess_ns * rs_lesser(edit->own_ns, edit->other_ns) &&
            rs_rank_list_find(&n->channels.at[edit->target].ranks, rank) == RS_NO_RANK)
            return false;
    return true;
}

/* With a hub, it names the ranks that share in nearly all of the change, and else every member. */
static void add_suspect(const network *n, rs_edits *edits, bool has_hub)
{
    const double nearly_all = 0.95;
    const rs_cluster *cluster = n->c->slower->cluster;
    double all_ns, *by_rank_ns = changes_by_rank(n, edits, &all_ns);
    rs_ranks ranks = {0};
    for (size_t rank = 0; rank < cluster->ranks.count; rank++) {
        int32_t id = cluster->ranks.at[rank].id;
        if (has_hub ? by_rank_ns[rank] > nearly_all * all_ns && is_in_all_telling(n, edits, id)
                    : by_rank_ns[rank] > 0)
            RS_PUSH(ranks, id);
    }
    free(by_rank_ns);
    rs_cause cause = {.part = n->c->of_channels, .groups = kinds_of(edits, n->c->arena)};
    cause.own = time_per_rank(n, edits, &ranks);
    rs_add_change_suspect(n->c, cause, &ranks, edits);
}

static bool is_same_kind(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Moves out the edits of the channels that hold this rank, or without one, those of the first edit's kind. */
static rs_edits take(const network *n, rs_edits *edits, int32_t rank)
{
    rs_edits taken = {0};
    const char *kind = edits->at->name;
    size_t kept = 0;
    RS_EACH (const rs_edit, edit, *edits) {
        if (rank == RS_NO_RANK ? is_same_kind(edit->name, kind)
                               : rs_rank_list_find(&n->channels.at[edit->target].ranks, rank) != RS_NO_RANK)
            RS_PUSH(taken, *edit);
        else
            edits->at[kept++] = *edit;
    }
    edits->count = kept;
    return taken;
}

/* One bad port slows groups of several kinds, and a new setting all groups of one kind. */
static void gather(const network *n, double sign)
{
    const double most = 0.6;
    const rs_cluster *cluster = n->c->slower->cluster;
    rs_edits edits = changed_channels(n, sign);
    while (edits.count) {
        double all_ns, *by_rank_ns = changes_by_rank(n, &edits, &all_ns);
        size_t hub = 0;
        for (size_t rank = 0; rank < cluster->ranks.count; rank++)
            hub = by_rank_ns[rank] > by_rank_ns[hub] ? rank : hub;
        bool has_hub = by_rank_ns[hub] >= most * all_ns;
        free(by_rank_ns);
        rs_edits taken = take(n, &edits, has_hub ? cluster->ranks.at[hub].id : RS_NO_RANK);
        add_suspect(n, &taken, has_hub);
    }
    RS_FREE(edits);
}

/* The absent rank that was waited for longest, or RS_NO_RANK. */
static int32_t awaited_in(const rs_compared *run)
{
    const rs_instance *longest = NULL;
    RS_EACH (const rs_instance, instance, run->matching->instances)
        if (instance->hidden_ns > (longest ? longest->hidden_ns : 0) &&
            rs_counts_step(run, rs_member(run->matching, instance, 0)->step))
            longest = instance;
    return longest ? longest->awaited : RS_NO_RANK;
}

static void suspect_absent_ranks(rs_case *c)
{
    const rs_compared *run = c->slower;
    double own_ns = 0, shared = 0;
    for (size_t i = 0; i < run->matching->instances.count; i++) {
        const rs_instance *instance = &run->matching->instances.at[i];
        if (c->channel_of[i] != RS_NONE && instance->hidden_ns > 0)
            own_ns +=
                (double)instance->hidden_ns * rs_shared_members(run, instance, c->quicker) / run->step.count;
    }
    if (own_ns <= c->other_hidden_ns)
        return;
    for (uint32_t rank = 0; rank < run->chain->rank_count; rank++)
        shared += rs_twin_of(run, rank, c->quicker) != RS_NONE;
    rs_ranks ranks = {0};
    rs_edits edits = {0};
    /* Where the other run waits nearly as long for another rank, neither makes the difference. */
    int32_t awaited = awaited_in(run);
    if (awaited != RS_NO_RANK && (awaited == awaited_in(c->quicker) || own_ns > 2 * c->other_hidden_ns))
        RS_PUSH(ranks, awaited);
    RS_PUSH(edits, (rs_edit){.own_ns = own_ns / shared,
                             .other_ns = c->other_hidden_ns / shared,
                             .excess_ns = (own_ns - c->other_hidden_ns) / shared});
    rs_add_change_suspect(c, (rs_cause){.part = RS_SPENT_WAITING}, &ranks, &edits);
}

static void keep_comparable(const network *n)
{
    rs_case *c = n->c;
    RS_EACH (const channel, own, n->channels)
        if (own->other_ns && is_comparable(c, own))
            c->other_transfer_ns +=
                rs_series_of(own->other_ns, c->quicker->chain->step_count).mean * own->ranks.count;
    for (size_t i = 0; i < c->slower->matching->instances.count; i++)
        if (c->channel_of[i] != RS_NONE && !is_comparable(c, &n->channels.at[c->channel_of[i]]))
            c->channel_of[i] = RS_NONE;
}

void rs_suspect_changed_transfers(rs_case *c)
{
    network n = {.c = c, .keys = {.arena = &c->scratch}};
    c->channel_of = rs_arena_alloc(&c->scratch, c->slower->matching->instances.count, sizeof *c->channel_of);
    add_run(&n, c->slower, c->quicker);
    add_run(&n, c->quicker, c->slower);
    c->channel_count = n.channels.count;
    gather(&n, 1);
    gather(&n, -1);
    if (c->of_channels == RS_SPENT_TRANSFER)
        suspect_absent_ranks(c);
    keep_comparable(&n);
    rs_names_free(&n.keys);
    RS_FREE(n.channels);
    RS_FREE(n.key);
}
