#include "analyze/strategy/evidence.h"

#include "analyze/strategy/chains.h"
#include "base/names.h"
#include "base/sort.h"

enum { MOST_SAMPLED = 48 };

static int32_t least_world_size(const rs_cluster *cluster)
{
    int64_t least = rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
    RS_EACH (const rs_group, group, cluster->groups) {
        const rs_rank_list *members = &group->members;
        least = rs_max(least, group->least_size);
        for (int32_t i = members->uneven ? 0 : members->count - 1; i >= 0 && i < members->count; i++)
            least = rs_max(least, group->source == RS_MEMBERS_INFERRED ? 0 : rs_rank_list_at(members, i) + 1);
    }
    return (int32_t)rs_min(least, RS_MOST_RANKS);
}

static bool has_whole(const rs_rank *rank, rs_part part)
{
    return rank->parts & part & ~rank->damaged;
}

/* PyTorch lists a rank's groups, used or not. Without that table, a trace names only those of its receives.
 */
static bool has_group_table(const rs_rank *rank)
{
    if (rank->format != RS_FORMAT_KINETO)
        return false;
    RS_EACH (const rs_membership, group, rank->groups) {
        bool is_used = false;
        for (size_t i = 0; !is_used && i < rank->comm_ops.count; i++)
            is_used =
                rank->comm_ops.at[i].group_id == group->id && rs_comm_may_receive(rank->comm_ops.at[i].kind);
        if (!is_used && group->members.count)
            return true;
    }
    return false;
}

static void find_witnesses(rs_evidence *evidence)
{
    bool receives = false, may_receive = false, communicates = false;
    RS_EACH (const rs_rank, rank, evidence->cluster->ranks) {
        bool names_groups = rank->comm_ops.count > 0, exchanges = false;
        RS_EACH (const rs_comm_op, op, rank->comm_ops) {
            names_groups &= op->group_id != RS_NO_GROUP;
            exchanges |= rs_comm_is_point_to_point(op->kind);
            may_receive |= op->kind == RS_COMM_UNTOLD;
        }
        RS_EACH (const rs_step, step, rank->steps) {
            communicates |= rs_add(step->overlapped_ns, step->not_overlapped_ns) > 0;
            may_receive |= step->lacks_receives;
        }
        bool of_all = names_groups && has_whole(rank, RS_PART_COMM_OPS);
        evidence->witness[rank->id] = of_all      ? RS_WITNESS_OF_ALL | RS_WITNESS_OF_RECEIVES
                                      : exchanges ? RS_WITNESS_OF_RECEIVES
                                                  : 0;
        evidence->witnesses += of_all;
        evidence->lists_all_groups = evidence->lists_all_groups || of_all || has_group_table(rank);
        receives |= exchanges;
        may_receive |= !has_whole(rank, RS_PART_RECEIVES);
    }
    evidence->receives = receives ? RS_YES : may_receive || !communicates ? RS_UNCERTAIN : RS_NO;
}

/* Members that were only filled in at even spacing are no evidence of a spacing. */
static rs_rank_list certain_members(const rs_group *group, rs_evidence *evidence)
{
    if (group->source != RS_MEMBERS_INFERRED && !group->members.uneven)
        return group->members;
    rs_ranks ranks = {0};
    for (int32_t i = 0; i < group->members.count; i++) {
        int32_t rank = rs_rank_list_at(&group->members, i);
        if (group->source != RS_MEMBERS_INFERRED || rs_cluster_rank(evidence->cluster, rank))
            RS_PUSH(ranks, rank);
    }
    rs_ranks_make_set(&ranks);
    rs_rank_list members = rs_rank_list_of(&evidence->arena, &ranks);
    RS_FREE(ranks);
    return members;
}

/* The sizes under which each label is recorded. */
typedef struct {
    int32_t least[RS_ROLE_COUNT + 1], most[RS_ROLE_COUNT + 1];
    bool pairs_are_links; /* pairs of neighbours carry the pipeline's label */
} labelled_sizes;

static bool is_in_two_pipelines(const rs_cluster *cluster, const rs_rank *rank)
{
    const rs_rank_list *seen = NULL;
    RS_EACH (const rs_membership, membership, rank->groups) {
        if (!membership->members.count ||
            rs_role_of(rs_group_recorded_kind(&cluster->groups.at[membership->group])) != RS_ROLE_PP)
            continue;
        if (seen && (seen->first != membership->members.first || seen->count != membership->members.count))
            return true;
        seen = &membership->members;
    }
    return false;
}

static labelled_sizes sizes_of_labels(const rs_cluster *cluster)
{
    labelled_sizes sizes = {.pairs_are_links = cluster->sizes.pp > 2};
    RS_EACH (const rs_group, group, cluster->groups) {
        rs_role role = rs_role_of(rs_group_recorded_kind(group));
        int32_t size = group->members.count;
        if (group->source != RS_MEMBERS_RECORDED)
            continue;
        sizes.least[role] = sizes.least[role] && sizes.least[role] < size ? sizes.least[role] : size;
        sizes.most[role] = (int32_t)rs_max(sizes.most[role], size);
    }
    RS_EACH (const rs_rank, rank, cluster->ranks)
        sizes.pairs_are_links = sizes.pairs_are_links || is_in_two_pipelines(cluster, rank);
    return sizes;
}

/* MindSpeed builds its expert groups twice, first as if there were one expert group of one rank. */
static bool is_superseded(const rs_observation *seen, const labelled_sizes *sizes)
{
    if (seen->extent != RS_WHOLE_GROUP)
        return false;
    if (seen->role == RS_ROLE_EXPERT_DP || seen->role == RS_ROLE_EXPERT_DP_CP)
        return seen->members.count > sizes->least[seen->role];
    return (seen->role == RS_ROLE_EP || seen->role == RS_ROLE_TP_EP || seen->role == RS_ROLE_TP_EP_PP) &&
           seen->members.count < sizes->most[seen->role];
}

static rs_observation observation_of_group(const rs_group *group, rs_evidence *evidence)
{
    bool recorded = group->source == RS_MEMBERS_RECORDED;
    rs_observation seen = {.members = certain_members(group, evidence),
                           .extent = recorded ? RS_WHOLE_GROUP : RS_WITNESSED_MEMBERS,
                           .role = rs_role_of(rs_group_recorded_kind(group)),
                           .group = group};
    seen.least_size = recorded ? seen.members.count : group->least_size;
    seen.may_be_world = seen.role == RS_ROLE_COUNT &&
                        seen.members.count ==
                            (recorded ? evidence->least_world_size : (int32_t)evidence->cluster->ranks.count);
    /* MindSpeed calls the position embedding's group "embd" too. */
    if (seen.role == RS_ROLE_EMBD && recorded && seen.members.count == 1)
        seen.role = RS_ROLE_POS_EMBD;
    /* Hybrid sharding splits the data axis in two. */
    if (seen.role != RS_ROLE_COUNT &&
        (strstr(group->label, "dp_shard") || strstr(group->label, "dp_replicate")))
        seen.extent = RS_SOME_MEMBERS;
    return seen;
}

static void observe_groups(const rs_traffic *traffic, rs_pairs *pairs, rs_evidence *evidence)
{
    const rs_cluster *cluster = evidence->cluster;
    labelled_sizes sizes = sizes_of_labels(cluster);
    for (size_t g = 0; g < cluster->groups.count; g++) {
        const rs_group *group = &cluster->groups.at[g];
        rs_observation seen = observation_of_group(group, evidence);
        bool labelled = seen.role != RS_ROLE_COUNT, exchanges = traffic[g].point_to_point > 0;
        evidence->observation_of[g] = RS_UNOBSERVED;
        /* A label that is not known is of a group that adds no axis. */
        if (!seen.members.count || is_superseded(&seen, &sizes) ||
            (!labelled && group->label && !seen.may_be_world) ||
            (!labelled && !exchanges && seen.least_size < 2))
            continue;
        if (seen.members.count == 2 && seen.least_size == 2 && !seen.may_be_world &&
            (labelled ? seen.role == RS_ROLE_PP && sizes.pairs_are_links : exchanges)) {
            RS_PUSH(*pairs, (rs_pair){seen.members.first, rs_rank_list_at(&seen.members, 1),
                                      seen.extent == RS_WHOLE_GROUP && labelled, group});
            continue;
        }
        evidence->observation_of[g] = (uint32_t)evidence->observations.count;
        RS_PUSH(evidence->observations, seen);
    }
}

/* Sends and receives in the whole job's group, or in none, show a pipeline only by their peers. */
static void pair_peers(const rs_rank *rank, rs_pairs *pairs, const rs_evidence *evidence)
{
    rs_ranks peers = {0};
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        if (op->peer == RS_NO_RANK || op->peer == rank->id || op->peer >= evidence->least_world_size ||
            !rs_comm_is_point_to_point(op->kind))
            continue;
        const rs_group *group = rs_cluster_group(evidence->cluster, rank, op->group_id);
        if (!group || (group->members.count == evidence->least_world_size &&
                       rs_role_of(rs_group_recorded_kind(group)) == RS_ROLE_COUNT))
            RS_PUSH(peers, op->peer);
    }
    rs_ranks_make_set(&peers);
    RS_EACH (const int32_t, peer, peers)
        RS_PUSH(*pairs,
                (rs_pair){(int32_t)rs_min(rank->id, *peer), (int32_t)rs_max(rank->id, *peer), true, NULL});
    RS_FREE(peers);
}

static void pool_traffic(const rs_observation *seen, const rs_traffic *of_groups, const rs_cluster *cluster,
                         rs_traffic *sum)
{
    if (seen->group)
        rs_traffic_pool(sum, &of_groups[seen->group - cluster->groups.at]);
    sum->point_to_point += seen->extent == RS_CHAIN;
}

static rs_hint hint_of(const rs_observation *seen, const rs_traffic *pooled)
{
    rs_hint hint = rs_traffic_hint(pooled);
    /* All-reduces throughout the step in the default group are the gradient buckets of plain data
     * parallelism. */
    if (seen->may_be_world && seen->group->label && hint == RS_HINT_BUSY)
        return RS_HINT_LATE;
    /* Any two ranks may talk in the default group. */
    return seen->may_be_world && seen->group->label && rs_hint_is_point_to_point(hint) ? RS_HINT_NONE : hint;
}

static void find_patterns(const rs_traffic *of_groups, rs_evidence *evidence)
{
    rs_names keys = {.arena = &evidence->arena};
    rs_traffic *pooled = rs_alloc(evidence->observations.count, sizeof *pooled);
    RS_EACH (rs_observation, seen, evidence->observations) {
        const rs_rank_list *members = &seen->members;
        rs_traffic traffic = {0};
        pool_traffic(seen, of_groups, evidence->cluster, &traffic);
        /* A lone member shows no spacing, so only its traffic says which others it is like. */
        rs_hint own = rs_traffic_hint(&traffic);
        int32_t key[] = {members->count,
                         members->stride,
                         rs_rank_list_at(members, members->count - 1) - members->first,
                         (int32_t)seen->extent,
                         (int32_t)seen->role,
                         traffic.point_to_point > 0,
                         members->count == 1 ? (int32_t)own : own == RS_HINT_ALL_TO_ALL,
                         traffic.rank_steps > 0,
                         rs_traffic_mostly_gathers(&traffic)};
        seen->pattern = rs_names_add(&keys, RS_KEY(key));
        if (seen->pattern == evidence->patterns.count)
            RS_PUSH(evidence->patterns, (rs_pattern){.examples = {seen, seen, seen}});
        pool_traffic(seen, of_groups, evidence->cluster, &pooled[seen->pattern]);

        /* The first, one from the middle, and the last. */
        rs_pattern *pattern = &evidence->patterns.at[seen->pattern];
        if (!(pattern->count & (pattern->count - 1)))
            pattern->examples[1] = pattern->examples[2];
        pattern->examples[2] = seen;
        pattern->count++;
        pattern->weight += members->count;
    }
    RS_EACH (rs_observation, seen, evidence->observations)
        seen->hint = hint_of(seen, &pooled[seen->pattern]);
    free(pooled);
    rs_names_free(&keys);
}

static int by_importance(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_pattern *x = a, *y = b;
    int order = RS_ORDER(x->examples[0]->role == RS_ROLE_COUNT, y->examples[0]->role == RS_ROLE_COUNT);
    return order ? order : RS_ORDER(y->weight, x->weight);
}

static void choose_sample(rs_evidence *evidence)
{
    RS_EACH (const rs_pattern, pattern, evidence->patterns) {
        const rs_observation *seen = pattern->examples[0];
        evidence->has_labels |= seen->role != RS_ROLE_COUNT;
        evidence->reduces_late |= seen->hint == RS_HINT_LATE;
        /* Groups that share their three digits run together, into sets that look like no other. */
        bool may_be_merged = seen->group && seen->group->id < RS_SHORT_IDS &&
                             pattern->weight * 4 < (int64_t)evidence->cluster->ranks.count;
        if (!may_be_merged && (!seen->may_be_world || seen->hint))
            RS_PUSH(evidence->sample, *pattern);
    }
    RS_SORT(evidence->sample, by_importance, NULL);
    evidence->sample.count = (size_t)rs_min((int64_t)evidence->sample.count, MOST_SAMPLED);
}

void rs_evidence_gather(const rs_cluster *cluster, rs_evidence *evidence)
{
    *evidence = (rs_evidence){.cluster = cluster, .least_world_size = least_world_size(cluster)};
    evidence->witness = rs_arena_alloc(&evidence->arena, (size_t)evidence->least_world_size, 1);
    evidence->observation_of = rs_arena_alloc(&evidence->arena, cluster->groups.count, sizeof(uint32_t));
    find_witnesses(evidence);

    rs_traffic *traffic = rs_traffic_of_groups(cluster);
    rs_pairs pairs = {0};
    observe_groups(traffic, &pairs, evidence);
    RS_EACH (const rs_rank, rank, cluster->ranks)
        pair_peers(rank, &pairs, evidence);
    rs_observe_chains(&pairs, evidence);
    find_patterns(traffic, evidence);
    choose_sample(evidence);
    free(traffic);
}

void rs_evidence_free(rs_evidence *evidence)
{
    RS_FREE(evidence->observations);
    RS_FREE(evidence->patterns);
    RS_FREE(evidence->sample);
    rs_arena_free(&evidence->arena);
}
