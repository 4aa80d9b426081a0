#include "read/ascend/transfers.h"

#include "base/sort.h"
#include "model/interval.h"
#include "read/ascend/transits.h"

void rs_comm_task_classify(rs_reading *reading, rs_comm_task *task, rs_str type, rs_str link,
                           rs_str rdma_type)
{
    enum { SIGNAL_BYTES = 4 };
    if (rs_str_like(type, "Notify_Wait")) {
        task->kind = RS_TASK_WAIT;
        return;
    }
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

static bool moves_data(const rs_comm_task *task)
{
    return task->kind == RS_TASK_COPY || task->kind == RS_TASK_RDMA_PAYLOAD;
}

static void sum_links(rs_reading *reading, const rs_comm_tasks *tasks, const rs_activity *activity)
{
    rs_arena scratch = {0};
    rs_names cells = {.arena = &scratch};
    RS_VEC(size_t) places = {0}; /* of each cell among its device's links */
    for (size_t i = 0; i < tasks->count; i++) {
        rs_comm_task task = tasks->at[i];
        const rs_comm_op *op = &activity->ops.at[task.op];
        if (!moves_data(&task) || op->step == RS_OUTSIDE_STEPS ||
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

/* Waiting is the time in which some plane waits and none moves data. `*index` moves past the operation. */
static rs_task_wait wait_of_op(const rs_comm_tasks *tasks, size_t *index, const rs_comm_op *op,
                               rs_comm_tasks *spans)
{
    rs_task_wait wait = {.position = RS_NO_RANK};
    int64_t longest_ns = 0, sending_until_ns = INT64_MIN;
    spans->count = 0;
    for (size_t first = *index; *index < tasks->count && tasks->at[*index].op == tasks->at[first].op;
         ++*index) {
        rs_comm_task task = tasks->at[*index];
        if (*index > first && !share_plane(&task, &tasks->at[*index - 1]))
            sending_until_ns = INT64_MIN;
        if (task.kind == RS_TASK_RDMA_PAYLOAD && join_payloads(tasks, index, op, &task))
            sending_until_ns = task.end_ns;
        if (task.kind == RS_TASK_WAIT && task.end_ns > sending_until_ns && task.dst != RS_NO_RANK &&
            task.dst != task.src && task.end_ns - task.start_ns > longest_ns) {
            longest_ns = task.end_ns - task.start_ns;
            wait.position = task.dst;
        }
        if (task.kind != RS_TASK_OTHER)
            RS_PUSH(*spans, task);
    }
    rs_union moving = {0}, between_chips = {0}, either = {0};
    RS_SORT_BY_KEY(*spans);
    RS_EACH (const rs_comm_task, span, *spans) {
        rs_union_add(&either, span->start_ns, span->end_ns);
        if (moves_data(span))
            rs_union_add(&moving, span->start_ns, span->end_ns);
        if (moves_data(span) && span->transport && strcmp(span->transport, "LOCAL") != 0)
            rs_union_add(&between_chips, span->start_ns, span->end_ns);
    }
    wait.wait_ns = either.count ? either.length_ns - moving.length_ns : RS_UNKNOWN;
    wait.moving_ns = (float)between_chips.length_ns;
    return wait;
}

static void sum_waits(rs_reading *reading, const rs_comm_tasks *tasks, const rs_activity *activity)
{
    rs_comm_tasks spans = {0};
    size_t op = 0, next = 0;
    RS_EACH (const rs_work, work, activity->work) {
        if (work->has_op && next < tasks->count && tasks->at[next].op == op) {
            rs_rank *rank = &rs_reading_facts(reading, tasks->at[next].device)->rank;
            rs_task_wait wait = wait_of_op(tasks, &next, &activity->ops.at[op], &spans);
            wait.start_ns = work->start_ns;
            wait.end_ns = work->end_ns;
            if (rs_known(wait.wait_ns)) {
                RS_PUSH(rank->waits, wait);
                rank->parts |= RS_PART_WAITS;
            }
        }
        op += work->has_op;
    }
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        RS_SORT_BY_KEY((*facts)->rank.waits);
    RS_FREE(spans);
}

static void sum_packets(rs_reading *reading, const rs_comm_tasks *tasks, const rs_activity *activity)
{
    rs_packet_list packets = {0};
    size_t op = 0, next = 0;
    RS_EACH (const rs_work, work, activity->work) {
        size_t first = next;
        packets.count = 0;
        for (; work->has_op && next < tasks->count && tasks->at[next].op == op; next++) {
            rs_comm_task task = tasks->at[next];
            if (task.kind == RS_TASK_COPY || (task.kind == RS_TASK_RDMA_PAYLOAD &&
                                              join_payloads(tasks, &next, &activity->ops.at[op], &task)))
                rs_packets_add(&packets,
                               (rs_packets){task.transport, task.size_bytes, 1, task.end_ns - task.start_ns});
        }
        if (next > first)
            rs_transit_add(reading, &rs_reading_facts(reading, tasks->at[first].device)->rank,
                           rs_transit_between(work->start_ns, work->end_ns), &packets);
        op += work->has_op;
    }
    rs_transits_finish(reading);
    RS_FREE(packets);
}

void rs_comm_tasks_sum(rs_reading *reading, rs_comm_tasks *tasks, const rs_activity *activity)
{
    RS_SORT(*tasks, by_op_plane_and_start, NULL);
    if (reading->wanted & RS_PART_LINKS)
        sum_links(reading, tasks, activity);
    if (reading->wanted & RS_PART_WAITS)
        sum_waits(reading, tasks, activity);
    if (reading->wanted & RS_PART_TRANSITS)
        sum_packets(reading, tasks, activity);
}
