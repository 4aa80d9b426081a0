#include "read/timeline/group_lanes.h"

#include "base/sort.h"
#include "read/ascend/spelling.h"
#include "read/timeline/details.h"

#include <inttypes.h>

/* An operation as the file has it. */
typedef struct {
    int64_t start_ns, end_ns;
    const rs_draft_span *span;
    const rs_draft_lane *lane;
    uint64_t group_id;
    bool is_matched;
} recorded_op;

typedef struct {
    const rs_rank *rank;
    rs_draft *from, *to;
    RS_VEC(recorded_op) recorded; /* by start; at last by their lanes' scope first */
    rs_details details;
} settling;

static void list_recorded(settling *s)
{
    s->recorded.count = 0;
    RS_EACH (rs_draft_lane *const, lane, s->from->lanes)
        RS_EACH (const rs_draft_span, span, (*lane)->spans)
            if (span->role == RS_ROLE_COMMUNICATION)
                RS_PUSH(s->recorded,
                        (recorded_op){span->start_ns, span->end_ns, span, *lane, RS_NO_GROUP, false});
    RS_SORT_BY_KEY(s->recorded);
}

static recorded_op *record_of(settling *s, const rs_comm_op *op)
{
    bool timed = rs_is_time(op->start_ns) && rs_is_time(op->end_ns);
    return timed ? (recorded_op *)RS_FIND_SPAN(s->recorded, op) : NULL;
}

/* What the digest's clock reads more than the file's. Two files of one capture can be tens of microseconds
 * apart; less than one is only their rounding. */
static int64_t clock_difference(settling *s, const rs_comm_op *ops, size_t count)
{
    enum { ROUNDING_NS = 1000 };
    RS_VEC(int64_t) differences = {0};
    for (size_t i = 0; i < count; i++) {
        const recorded_op *record = record_of(s, &ops[i]);
        if (record)
            RS_PUSH(differences, ops[i].start_ns - record->start_ns);
    }
    RS_SORT_BY_KEY(differences);
    int64_t median = differences.count ? differences.at[differences.count / 2] : 0;
    RS_FREE(differences);
    return llabs(median) > ROUNDING_NS ? median : 0;
}

static rs_draft_lane *group_lane(settling *s, uint64_t id)
{
    rs_lane_key key = {RS_LANE_GROUP, (int64_t)id, 0};
    rs_draft_lane *lane = rs_draft_lane_of(s->to, key);
    if (lane->name)
        return lane;
    const rs_membership *group = rs_rank_group(s->rank, id);
    const char *name = !group ? NULL : group->label ? group->label : group->name;
    return rs_draft_named_lane(s->to, key,
                               id == RS_NO_GROUP ? "No group recorded"
                               : name            ? rs_arena_format(&s->to->arena, "Group %s", name)
                                                 : rs_arena_format(&s->to->arena, "Group %" PRIu64, id));
}

/* Operations that start together and last equally long would all find the same record. */
static recorded_op *claim_record(settling *s, const rs_comm_op *op)
{
    enum { MOST_TWINS = 16 };
    recorded_op *nearest = record_of(s, op), *record = nearest;
    for (int i = 0; record && i < MOST_TWINS && record < s->recorded.at + s->recorded.count; i++, record++) {
        if (!record->is_matched && record->start_ns == nearest->start_ns &&
            record->end_ns == nearest->end_ns) {
            record->is_matched = true;
            record->group_id = op->group_id;
            return record;
        }
    }
    return NULL;
}

static void add_op(settling *s, const rs_comm_op *op)
{
    if (!rs_is_time(op->start_ns) || !rs_is_time(op->end_ns) || op->end_ns < op->start_ns)
        return;
    const recorded_op *record = claim_record(s, op);
    const char *kind = rs_comm_kind_name(op->kind);
    kind = kind ? kind : "communication";
    rs_draft_span span =
        record ? *record->span : (rs_draft_span){.name = rs_names_add(s->to->strings, rs_str_of(kind))};
    rs_details_add(&s->details, RS_STR("Kind"), rs_str_of(kind));
    rs_details_add_number(&s->details, RS_STR("Size (bytes)"), op->size_bytes);
    rs_details_add_number(&s->details, RS_STR("Peer rank"), op->peer);
    rs_details_add_lines(&s->details, rs_draft_text(s->to, span.details));
    span.details = rs_details_take(&s->details, s->to->strings);
    span.start_ns = op->start_ns;
    span.end_ns = op->end_ns;
    span.role = RS_ROLE_COMMUNICATION;
    rs_draft_lane *lane = group_lane(s, op->group_id);
    RS_PUSH(lane->spans, span);
}

/* Three digits name a group when just one of the rank's ends in them. */
static uint64_t group_by_file(const settling *s, const recorded_op *record)
{
    uint64_t id = (uint64_t)record->lane->key.number, match = id;
    if (id == RS_NO_GROUP)
        id = rs_ascend_op(rs_draft_text(s->from, record->span->name)).group_id;
    size_t matches = 0;
    RS_EACH (const rs_membership, group, s->rank->groups) {
        if (group->id == id)
            return id;
        if (group->id % RS_SHORT_IDS == id % RS_SHORT_IDS &&
            (id < RS_SHORT_IDS || group->id < RS_SHORT_IDS)) {
            match = group->id;
            matches++;
        }
    }
    return matches == 1 ? match : id;
}

/* The digest leaves out what ran outside the marked steps. Kernels stay in sight on their streams anyway. */
static void add_unmatched(settling *s)
{
    size_t kept = 0;
    RS_EACH (recorded_op, record, s->recorded) {
        if (record->lane->key.kind != RS_LANE_GROUP)
            continue;
        if (!record->is_matched) {
            record->group_id = group_by_file(s, record);
            rs_draft_lane *lane = group_lane(s, record->group_id);
            RS_PUSH(lane->spans, *record->span);
        }
        s->recorded.at[kept++] = *record;
    }
    s->recorded.count = kept;
}

static int by_scope_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const recorded_op *x = a, *y = b;
    return x->lane->key.scope != y->lane->key.scope ? RS_ORDER(x->lane->key.scope, y->lane->key.scope)
                                                    : RS_ORDER(x->start_ns, y->start_ns);
}

/* One lane of a file can hold several groups, so a task goes with the operation that started last before it.
 */
static uint64_t group_of_task(const settling *s, const rs_draft_lane *plane, const rs_draft_span *task)
{
    enum { ROUNDING_NS = 2 };
    recorded_op key = {.start_ns = task->start_ns + ROUNDING_NS, .lane = plane};
    size_t next = rs_count_before(s->recorded.at, s->recorded.count, sizeof key, &key, by_scope_and_start);
    for (size_t i = next ? next - 1 : 0; i <= next && i < s->recorded.count; i++)
        if (s->recorded.at[i].lane->key.scope == plane->key.scope)
            return s->recorded.at[i].group_id;
    return RS_NO_GROUP;
}

static uint32_t details_with_peer(settling *s, const rs_draft_span *task, uint64_t group_id)
{
    int32_t position = rs_task_peer(task);
    if (position == RS_NO_RANK)
        return task->details;
    const rs_membership *group = rs_rank_group(s->rank, group_id);
    bool waits = task->role == RS_ROLE_WAIT;
    if (group && position < group->by_position.count)
        rs_details_add_number(&s->details, waits ? RS_STR("Waits for rank") : RS_STR("Peer rank"),
                              rs_rank_list_at(&group->by_position, position));
    else
        rs_details_add_number(
            &s->details, waits ? RS_STR("Waits for position in group") : RS_STR("Peer's position in group"),
            position);
    rs_details_add_lines(&s->details, rs_draft_text(s->to, task->details));
    return rs_details_take(&s->details, s->to->strings);
}

static void add_plane(settling *s, rs_draft_lane *plane)
{
    RS_EACH (rs_draft_span, task, plane->spans) {
        uint64_t group_id = group_of_task(s, plane, task);
        task->details = details_with_peer(s, task, group_id);
        rs_draft_lane *lane =
            rs_draft_lane_of(s->to, (rs_lane_key){RS_LANE_PLANE, (int64_t)group_id, plane->key.number});
        lane->name = plane->name;
        RS_PUSH(lane->spans, *task);
    }
    RS_FREE(plane->spans);
}

void rs_settle_groups(rs_lane_reading *reading, const rs_comm_op *ops, size_t op_count, rs_draft *to)
{
    settling s = {.rank = reading->rank, .from = reading->draft, .to = to};
    list_recorded(&s);
    int64_t difference_ns = clock_difference(&s, ops, op_count);
    if (difference_ns) {
        rs_draft_shift(s.from, difference_ns);
        list_recorded(&s);
        rs_note(reading->log, "timeline_shifted", reading->rank->path,
                "its events are moved by %.3f us, onto the clock of its communication figures",
                (double)difference_ns / 1e3);
    }
    for (size_t i = 0; i < op_count; i++)
        add_op(&s, &ops[i]);
    add_unmatched(&s);
    RS_SORT(s.recorded, by_scope_and_start, NULL);
    RS_EACH (rs_draft_lane *, lane, s.from->lanes) {
        if ((*lane)->key.kind == RS_LANE_PLANE)
            add_plane(&s, *lane);
        else if ((*lane)->key.kind != RS_LANE_GROUP)
            rs_draft_move_lane(rs_draft_lane_of(to, (*lane)->key), *lane);
    }
    RS_FREE(s.recorded);
    RS_FREE(s.details);
    rs_draft_free(s.from);
}
