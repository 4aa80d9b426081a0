#include "read/ascend/payloads.h"

#include "base/sort.h"

typedef RS_VEC(rs_payload) payload_list;

rs_schedule rs_ascend_schedule(rs_str algorithm)
{
    static const struct {
        const char *ending;
        rs_schedule schedule;
    } endings[] = {{"RING", RS_RING_SCHEDULE},
                   {"HD", RS_HALVING_SCHEDULE},
                   {"PAIRWISE", RS_PAIRWISE_SCHEDULE},
                   {"MESH", RS_MESH_SCHEDULE}};
    for (size_t i = 0; i < RS_COUNT(endings); i++)
        if (rs_str_ends(algorithm, endings[i].ending))
            return endings[i].schedule;
    return RS_UNTOLD_SCHEDULE;
}

/* The tasks are one operation's, by plane and start. A payload's own duration is only that of posting it, so
 * it lasts until the next wait on its plane ends; where none follows, until the operation does. */
static void list_payloads(const rs_comm_task *tasks, size_t count, int64_t op_end_ns, payload_list *list)
{
    size_t open = list->count = 0;
    for (size_t i = 0; i < count; i++) {
        const rs_comm_task *task = &tasks[i];
        bool same_plane = i && task[-1].plane == task->plane;
        open = same_plane ? open : list->count;
        for (; task->kind == RS_TASK_WAIT && open < list->count; open++)
            list->at[open].end_ns = task->end_ns;
        if (task->kind != RS_TASK_RDMA_PAYLOAD)
            continue;
        if (open < list->count && RS_LAST(*list)->dst == task->dst)
            RS_LAST(*list)->size_bytes = rs_add(RS_LAST(*list)->size_bytes, task->size_bytes);
        else
            RS_PUSH(*list, (rs_payload){task->start_ns, rs_max(op_end_ns, task->end_ns), task->size_bytes,
                                        task->src, task->dst});
    }
}

void rs_payloads_list(rs_reading *reading, const rs_comm_tasks *tasks, const rs_schedules *schedules,
                      const rs_activity *activity)
{
    if (!(reading->wanted & RS_PART_FLOWS))
        return;
    payload_list list = {0};
    size_t op = 0, next = 0;
    RS_EACH (const rs_work, work, activity->work) {
        if (!work->has_op)
            continue;
        rs_sending sending = {work->start_ns, work->end_ns, .schedule = schedules->at[op]};
        size_t first = next;
        for (; next < tasks->count && tasks->at[next].op == op; next++)
            sending.has_tasks |= tasks->at[next].kind != RS_TASK_OTHER;
        op++;
        if (!sending.has_tasks && sending.schedule == RS_UNTOLD_SCHEDULE)
            continue;
        list_payloads(next > first ? &tasks->at[first] : NULL, next - first, work->end_ns, &list);
        if (list.count) {
            rs_payload *kept = rs_arena_alloc(reading->names->arena, list.count, sizeof *kept);
            sending.payloads = memcpy(kept, list.at, list.count * sizeof *kept);
            sending.payload_count = (uint32_t)list.count;
        }
        rs_facts *facts = rs_reading_facts(reading, work->device);
        RS_PUSH(facts->rank.sendings, sending);
        facts->rank.parts |= RS_PART_FLOWS;
        facts->partial |= activity->partial || !tasks->count ? RS_PART_FLOWS : 0;
    }
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        RS_SORT_BY_KEY((*facts)->rank.sendings);
    RS_FREE(list);
}
