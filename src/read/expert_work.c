#include "read/expert_work.h"

#include "base/sort.h"

rs_expert_role rs_activity_role(const rs_activity *activity, uint32_t signature)
{
    return signature ? activity->signatures.at[signature - 1]->role : RS_NOT_OF_EXPERTS;
}

void rs_activity_mark_layer(rs_activity *activity, rs_str name, int64_t start_ns, int64_t end_ns)
{
    rs_layer_mark_kind kind = rs_layer_mark_of(name);
    if (kind != RS_NO_LAYER_MARK)
        RS_PUSH(activity->layer_marks, (rs_layer_mark){start_ns, end_ns, kind});
}

void rs_activity_link_launch(rs_activity *activity, const rs_work *kernel, int64_t launch_ns)
{
    if (rs_activity_role(activity, kernel->signature) == RS_GROUPED_PRODUCT)
        RS_PUSH(activity->runtime_launches, (rs_runtime_launch){kernel->start_ns, launch_ns});
}

void rs_hand_over_expert_work(rs_activity *activity, const rs_work *work, size_t count, rs_rank *rank)
{
    RS_SORT_BY_KEY(activity->runtime_launches);
    RS_SORT_BY_KEY(activity->layer_marks);
    RS_EACH (const rs_layer_mark, mark, activity->layer_marks)
        RS_PUSH(rank->layer_marks, *mark);
    for (const rs_work *each = work; each < work + count; each++) {
        rs_expert_role role = rs_activity_role(activity, each->signature);
        if (role == RS_NOT_OF_EXPERTS)
            continue;
        const rs_runtime_launch *launch = RS_FIND_KEY(activity->runtime_launches, each->start_ns);
        RS_PUSH(rank->expert_kernels,
                (rs_expert_kernel){each->start_ns + activity->base_ns, each->end_ns + activity->base_ns,
                                   each->step, launch ? launch->launch_ns : RS_UNKNOWN, role});
    }
    RS_SORT_BY_KEY(rank->expert_kernels);
}
