#include "base/names.h"
#include "base/sort.h"
#include "read/merge/placement.h"

typedef struct {
    int64_t position;
    int32_t rank;
} seat;

/* What the captured ranks show of a group. */
typedef struct {
    rs_ranks users;
    RS_VEC(seat) seats; /* by position */
    uint32_t same_id;   /* the group before it with this id, or RS_NO_NAME */
    bool uses_rdma;
} evidence;

typedef struct {
    rs_cluster *cluster;
    rs_names keys, ids;
    evidence *evidence;     /* of each group */
    uint32_t *last_with_id; /* by the number of the id */
} group_index;

/* One id can name several groups, as when every pipeline calls its own "3"; their members tell them apart. */
static uint32_t find_or_add(group_index *index, const rs_membership *membership)
{
    int64_t key[] = {(int64_t)membership->id, membership->members.first, membership->members.count};
    uint32_t number = rs_names_add(&index->keys, RS_KEY(key));
    if (number < index->cluster->groups.count)
        return number;
    size_t known_ids = index->ids.texts.count;
    uint32_t id = rs_names_add(&index->ids, RS_KEY(membership->id));
    index->evidence[number].same_id = id < known_ids ? index->last_with_id[id] : RS_NO_NAME;
    index->last_with_id[id] = number;
    RS_PUSH(index->cluster->groups,
            (rs_group){.id = membership->id,
                       .members = membership->members,
                       .least_size = membership->members.count,
                       .source = membership->members.count ? RS_MEMBERS_RECORDED : RS_MEMBERS_OBSERVED});
    return number;
}

static uint32_t group_of(group_index *index, const rs_rank *rank, const rs_membership *membership)
{
    uint32_t id = membership->members.count ? RS_NO_NAME : rs_names_find(&index->ids, RS_KEY(membership->id));
    for (uint32_t g = id == RS_NO_NAME ? id : index->last_with_id[id]; g != RS_NO_NAME;
         g = index->evidence[g].same_id)
        if (rs_rank_list_find(&index->cluster->groups.at[g].members, rank->id) != RS_NO_RANK)
            return g;
    return find_or_add(index, membership);
}

static void add_memberships(group_index *index, bool recorded)
{
    RS_EACH (rs_rank, rank, index->cluster->ranks) {
        RS_EACH (rs_membership, membership, rank->groups) {
            if ((membership->members.count > 0) != recorded)
                continue;
            membership->group = group_of(index, rank, membership);
            rs_group *group = &index->cluster->groups.at[membership->group];
            group->name = group->name ? group->name : membership->name;
            group->label = group->label ? group->label : membership->label;
            RS_PUSH(index->evidence[membership->group].users, rank->id);
        }
    }
}

static void note_links(group_index *index, const rs_rank *rank)
{
    RS_EACH (const rs_link, link, rank->links) {
        const rs_membership *membership = rs_rank_group(rank, link->group_id);
        if (!membership)
            continue;
        rs_group *group = &index->cluster->groups.at[membership->group];
        evidence *seen = &index->evidence[membership->group];
        seen->uses_rdma |= link->transport && strcmp(link->transport, "RDMA") == 0;
        if (!link->in_group || group->source == RS_MEMBERS_RECORDED)
            continue;
        group->least_size = (int32_t)rs_max(group->least_size, rs_max(link->src, link->dst) + 1);
        if (!seen->seats.count || RS_LAST(seen->seats)->rank != rank->id)
            RS_PUSH(seen->seats, (seat){link->src, rank->id});
    }
}

/* The evenly spaced group that seats every captured member where it says it sits, if the data settles one. */
static rs_rank_list infer_members(const rs_cluster *cluster, const rs_group *group, const evidence *seen)
{
    const rs_rank_list none = {0};
    if (!seen->seats.count || (group->id < RS_SHORT_IDS && cluster->groups.count > 1))
        return none;
    seat low = seen->seats.at[0], high = *RS_LAST(seen->seats);
    /* One member shows no spacing, unless the ranks before it, or the job's size, leave no room for any. */
    bool is_dense = low.position == low.rank &&
                    (low.rank > 0 || cluster->groups.count == 1 || group->least_size == cluster->world_size);
    int64_t stride =
        high.position > low.position ? (high.rank - low.rank) / (high.position - low.position) : is_dense;
    int64_t first = low.rank - stride * low.position, last = first + stride * (group->least_size - 1);
    if (stride <= 0 || first < 0 || last >= (cluster->world_size ? cluster->world_size : RS_MOST_RANKS))
        return none;
    rs_rank_list members = {group->least_size, (int32_t)first, (int32_t)stride, NULL};
    RS_EACH (const seat, taken, seen->seats)
        if (rs_rank_list_at(&members, (int32_t)taken->position) != taken->rank)
            return none;
    RS_EACH (const int32_t, user, seen->users)
        if (rs_rank_list_find(&members, *user) == RS_NO_RANK)
            return none;
    for (int32_t i = 0; i < members.count; i++) {
        const rs_rank *member = rs_cluster_rank(cluster, rs_rank_list_at(&members, i));
        if (member && member->parts & RS_PART_LINKS && !rs_rank_group(member, group->id))
            return none;
    }
    return members;
}

static void settle_members(rs_cluster *cluster, rs_group *group, evidence *seen)
{
    group->kind = rs_group_kind(group->label);
    group->complete = group->source == RS_MEMBERS_RECORDED;
    if (group->complete)
        return;
    RS_SORT_BY_KEY(seen->seats);
    group->least_size = (int32_t)rs_max(group->least_size, (int64_t)seen->users.count);
    rs_rank_list inferred = (size_t)group->least_size > seen->users.count
                                ? infer_members(cluster, group, seen)
                                : (rs_rank_list){0};
    group->members = inferred.count ? inferred : rs_rank_list_of(&cluster->arena, &seen->users);
    group->source = inferred.count ? RS_MEMBERS_INFERRED : RS_MEMBERS_OBSERVED;
    group->complete = group->members.count == cluster->world_size ||
                      (cluster->ranks.count == (size_t)cluster->world_size &&
                       group->members.count == group->least_size && group->id >= RS_SHORT_IDS);
}

static rs_answer crosses_hosts(const rs_cluster *cluster, const rs_group *group, const evidence *seen)
{
    /* Members are all known too when their links name no position beyond them. */
    bool all_known =
        group->complete || (group->members.count == group->least_size &&
                            group->source == RS_MEMBERS_OBSERVED && seen->seats.count == seen->users.count);
    int32_t host = RS_NO_RANK;
    if (seen->uses_rdma)
        return RS_YES;
    for (int32_t i = 0; i < group->members.count; i++) {
        const rs_rank *member = rs_cluster_rank(cluster, rs_rank_list_at(&group->members, i));
        if (!member || member->host == RS_NO_RANK)
            all_known &= group->members.count == 1;
        else if (host != RS_NO_RANK && member->host != host)
            return RS_YES;
        else
            host = member->host;
    }
    return all_known ? RS_NO : RS_UNCERTAIN;
}

static int32_t rank_at(const rs_group *group, evidence *seen, int32_t position)
{
    if (group->source != RS_MEMBERS_OBSERVED)
        return position < group->members.count ? rs_rank_list_at(&group->members, position) : RS_NO_RANK;
    size_t up_to = RS_COUNT_UP_TO(seen->seats, position);
    /* Two ranks in one seat mean that two groups share an id. */
    if (up_to && seen->seats.at[up_to - 1].position == position)
        return up_to > 1 && seen->seats.at[up_to - 2].position == position ? RS_NO_RANK
                                                                           : seen->seats.at[up_to - 1].rank;
    /* A member that only ever received has no seat of its own; with all present, their order gives it. */
    return group->members.count == group->least_size ? rs_rank_list_at(&group->members, position)
                                                     : RS_NO_RANK;
}

static void make_links_global(group_index *index, rs_rank *rank)
{
    size_t kept = 0;
    RS_EACH (rs_link, link, rank->links) {
        if (link->src == link->dst || (link->transport && strcmp(link->transport, "LOCAL") == 0))
            continue;
        const rs_membership *membership = link->in_group ? rs_rank_group(rank, link->group_id) : NULL;
        int32_t dst = membership ? rank_at(&index->cluster->groups.at[membership->group],
                                           &index->evidence[membership->group], link->dst)
                                 : RS_NO_RANK;
        link->src = rank->id;
        link->dst = dst == RS_NO_RANK ? link->dst : dst;
        link->in_group &= dst == RS_NO_RANK;
        rank->links.at[kept++] = *link;
    }
    rank->links.count = kept;
}

static void check_membership(const rs_rank *rank, rs_log *log)
{
    RS_EACH (const rs_membership, membership, rank->groups) {
        if (membership->members.count && rs_rank_list_find(&membership->members, rank->id) == RS_NO_RANK) {
            rs_note(log, "not_a_member", rank->path,
                    "rank %d is no member of the group %s that it records, so its peers may be wrong",
                    rank->id, membership->name ? membership->name : "");
            return;
        }
    }
}

void rs_place_in_groups(rs_cluster *cluster, rs_log *log)
{
    rs_arena scratch = {0};
    group_index index = {.cluster = cluster, .keys.arena = &scratch, .ids.arena = &scratch};
    size_t most_groups = 0;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        most_groups += rank->groups.count;
    index.evidence = rs_alloc(most_groups, sizeof *index.evidence);
    index.last_with_id = rs_alloc(most_groups, sizeof *index.last_with_id);
    add_memberships(&index, true);
    add_memberships(&index, false);
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        check_membership(rank, log);
        note_links(&index, rank);
    }
    for (size_t g = 0; g < cluster->groups.count; g++) {
        settle_members(cluster, &cluster->groups.at[g], &index.evidence[g]);
        cluster->groups.at[g].cross_host = crosses_hosts(cluster, &cluster->groups.at[g], &index.evidence[g]);
    }
    RS_EACH (rs_rank, rank, cluster->ranks) {
        make_links_global(&index, rank);
        RS_EACH (rs_membership, membership, rank->groups) {
            const rs_group *group = &cluster->groups.at[membership->group];
            if (group->source != RS_MEMBERS_OBSERVED ||
                (group->complete && group->members.count == group->least_size))
                membership->by_position = group->members;
        }
    }

    for (size_t g = 0; g < cluster->groups.count; g++) {
        RS_FREE(index.evidence[g].users);
        RS_FREE(index.evidence[g].seats);
    }
    free(index.evidence);
    free(index.last_with_id);
    rs_names_free(&index.keys);
    rs_names_free(&index.ids);
    rs_arena_free(&scratch);
}
