#include "read/ascend/transfers.h"

#include "base/sort.h"

void rs_comm_task_classify(rs_reading *reading, rs_comm_task *task, rs_str type, rs_str link,
                           rs_str rdma_type)
{
    enum { SIGNAL_BYTES = 4 };
    if (task->size_bytes < 0 || task->src == RS_NO_RANK)
        return;
    if (rs_str_like(type, "Memcpy") || rs_str_like(type, "Reduce_Inline")) {
        task->kind = RS_TASK_COPY;
        task->transport = rs_str_is(link, "ON_CHIP")   ? "LOCAL"
                          : rs_str_is(link, "HCCS_SW") ? "HCCS"
                                                       : rs_reading_keep(reading, link);
    } else if (rs_str_like(type, "RDMASend") &&
               (rs_str_starts(rdma_type, "RDMA_") ? rs_str_is(rdma_type, "RDMA_SEND_PAYLOAD")
                                                  : task->size_bytes > SIGNAL_BYTES)) {
        task->kind = RS_TASK_RDMA_PAYLOAD;
        task->transport = "RDMA";
    }
    if (task->dst == RS_NO_RANK)
        task->dst = task->src;
}

static int by_op_plane_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_comm_task *x = a, *y = b;
    return x->op != y->op         ? RS_ORDER(x->op, y->op)
           : x->plane != y->plane ? RS_ORDER(x->plane, y->plane)
                                  : RS_ORDER(x->start_ns, y->start_ns);
}

static bool share_plane(const rs_comm_task *a, const rs_comm_task *b)
{
    return a->op == b->op && a->plane == b->plane;
}

/* Posting a payload takes no time: the transfer lasts until the signal and wait that follow it, and in a
 * collective until a second such pair. Moves `*index` to the run's last payload. False when cut short. */
static bool join_payloads(const rs_comm_tasks *tasks, size_t *index, const rs_comm_op *op,
                          rs_comm_task *transfer)
{
    size_t last = *index;
    for (; last + 1 < tasks->count; last++) {
        const rs_comm_task *next = &tasks->at[last + 1];
        if (!share_plane(next, transfer) || next->kind != RS_TASK_RDMA_PAYLOAD || next->dst != transfer->dst)
            break;
        transfer->size_bytes = rs_add(transfer->size_bytes, next->size_bytes);
    }
    *index = last;
    size_t closing = last + (rs_comm_is_point_to_point(op->kind) ? 2 : 4);
    if (closing >= tasks->count || !share_plane(&tasks->at[closing], transfer))
        return false;
    transfer->end_ns = tasks->at[closing].end_ns;
    return true;
}

void rs_comm_tasks_sum(rs_reading *reading, rs_comm_tasks *tasks, const rs_activity *activity)
{
    rs_arena scratch = {0};
    rs_names cells = {.arena = &scratch};
    RS_VEC(size_t) places = {0}; /* of each cell among its device's links */
    RS_SORT(*tasks, by_op_plane_and_start, NULL);
    for (size_t i = 0; i < tasks->count; i++) {
        rs_comm_task task = tasks->at[i];
        const rs_comm_op *op = &activity->ops.at[task.op];
        if (task.kind == RS_TASK_OTHER || op->step == RS_OUTSIDE_STEPS ||
            (task.kind == RS_TASK_RDMA_PAYLOAD && !join_payloads(tasks, &i, op, &task)))
            continue;
        rs_facts *facts = rs_reading_facts(reading, task.device);
        int64_t key[] = {task.device, op->step, (int64_t)op->group_id,
                         task.src,    task.dst, (intptr_t)task.transport};
        uint32_t cell = rs_names_add(&cells, RS_KEY(key));
        if (cell >= places.count) {
            RS_PUSH(places, facts->rank.links.count);
            RS_PUSH(facts->rank.links,
                    (rs_link){op->step, op->group_id, task.src, task.dst, true, task.transport, 0, 0});
        }
        rs_link *link = &facts->rank.links.at[places.at[cell]];
        link->size_bytes = rs_add(link->size_bytes, task.size_bytes);
        link->time_ns = rs_add(link->time_ns, task.end_ns - task.start_ns);
        facts->rank.parts |= RS_PART_LINKS;
        facts->partial |= activity->partial ? RS_PART_LINKS : 0;
    }
    RS_FREE(places);
    rs_names_free(&cells);
    rs_arena_free(&scratch);
}
