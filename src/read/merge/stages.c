#include "read/merge/placement.h"

/* Of the pipeline and the data axis, the one that comes first has the stride of the axes before both. */
static rs_answer pipeline_before_data(const rs_cluster *cluster)
{
    const rs_sizes *sizes = &cluster->sizes;
    int64_t inner = (int64_t)sizes->tp * rs_max(sizes->cp, 1);
    if (sizes->pp == 1 || sizes->dp == 1)
        return RS_NO;
    RS_EACH (const rs_group, group, cluster->groups) {
        bool is_pp = rs_group_is(group, "pp");
        if (!group->complete || group->members.count < 2 || group->members.uneven ||
            (!is_pp && !rs_group_is(group, "dp")))
            continue;
        if (group->members.stride == inner)
            return is_pp ? RS_YES : RS_NO;
        if (group->members.stride == inner * (is_pp ? sizes->dp : sizes->pp))
            return is_pp ? RS_NO : RS_YES;
    }
    return RS_UNCERTAIN;
}

void rs_place_in_stages(rs_cluster *cluster)
{
    const rs_sizes *sizes = &cluster->sizes;
    cluster->pipeline_before_data = pipeline_before_data(cluster);
    int64_t stride =
        (int64_t)sizes->tp * rs_max(sizes->cp, 1) * (cluster->pipeline_before_data == RS_YES ? 1 : sizes->dp);
    RS_EACH (rs_rank, rank, cluster->ranks) {
        int32_t longest = 0;
        RS_EACH (const rs_membership, membership, rank->groups) {
            const rs_group *group = &cluster->groups.at[membership->group];
            /* Pairs of neighbours may carry the label too. */
            if (rs_group_is(group, "pp") && group->complete && group->members.count > longest &&
                (!sizes->pp || group->members.count == sizes->pp)) {
                longest = group->members.count;
                rank->stage = rs_rank_list_find(&group->members, rank->id);
            }
        }
        if (rank->stage == RS_NO_RANK && sizes->pp)
            rank->stage = (int32_t)(rank->id / stride % sizes->pp);
    }
}
