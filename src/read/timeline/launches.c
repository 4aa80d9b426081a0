#include "read/timeline/launches.h"

#include "base/sort.h"

uint32_t rs_launches_find(rs_launches *launches, uint32_t id)
{
    /* A lane's ids mostly rise, by little. */
    enum { NEAR = 8 };
    const int64_t *ids = launches->ids.at;
    size_t count = launches->ids.count, up_to = launches->last_found;
    if (!id)
        return 0;
    for (int i = 0; i < NEAR && up_to < count && ids[up_to] <= id; i++)
        up_to++;
    if ((up_to && ids[up_to - 1] > id) || (up_to < count && ids[up_to] <= id))
        up_to = RS_COUNT_UP_TO(launches->ids, id);
    launches->last_found = up_to;
    return up_to && ids[up_to - 1] == id ? (uint32_t)up_to : 0;
}

static void list_ids(rs_launches *launches, const rs_draft *draft)
{
    RS_EACH (rs_draft_lane *const, lane, draft->lanes)
        if ((*lane)->key.kind == RS_LANE_STREAM || (*lane)->key.kind == RS_LANE_GROUP)
            RS_EACH (const rs_draft_span, span, (*lane)->spans)
                if (span->link && (!launches->ids.count || *RS_LAST(launches->ids) != span->link))
                    RS_PUSH(launches->ids, span->link);
    RS_SORT_BY_KEY(launches->ids);
    size_t distinct = 0;
    RS_EACH (const int64_t, id, launches->ids)
        if (!distinct || launches->ids.at[distinct - 1] != *id)
            launches->ids.at[distinct++] = *id;
    launches->ids.count = distinct;
}

static void unlink_tasks(const rs_launches *launches, rs_draft *draft)
{
    bool *is_operation = rs_alloc(launches->owners.count, sizeof *is_operation);
    RS_EACH (rs_draft_lane *, lane, draft->lanes)
        if ((*lane)->key.kind == RS_LANE_GROUP)
            RS_EACH (const rs_draft_span, span, (*lane)->spans)
                is_operation[span->link] = true;
    RS_EACH (rs_draft_lane *, lane, draft->lanes)
        if ((*lane)->key.kind == RS_LANE_STREAM || (*lane)->key.kind == RS_LANE_PLANE)
            RS_EACH (rs_draft_span, span, (*lane)->spans)
                if (is_operation[span->link] && span->role != RS_ROLE_COMPUTING)
                    span->link = 0;
    free(is_operation);
}

void rs_launches_number(rs_launches *launches, rs_draft *draft)
{
    list_ids(launches, draft);
    launches->owners.count = launches->owners.capacity = launches->ids.count + 1;
    launches->owners.at = rs_alloc(launches->owners.count, sizeof *launches->owners.at);
    RS_EACH (rs_draft_lane *, lane, draft->lanes)
        RS_EACH (rs_draft_span, span, (*lane)->spans)
            if (span->link)
                span->link = rs_launches_find(launches, span->link);
    if (rs_draft_has(draft, RS_LANE_GROUP))
        unlink_tasks(launches, draft);
}

uint32_t rs_launches_add(rs_launches *launches)
{
    RS_PUSH(launches->owners, 0);
    return (uint32_t)launches->owners.count - 1;
}

void rs_launches_join(rs_launches *launches, rs_draft_span *caller, uint32_t link)
{
    if (!link)
        return;
    uint32_t *owner = &launches->owners.at[link];
    if (!caller->link)
        caller->link = *owner ? *owner : link;
    if (!*owner)
        *owner = caller->link;
}

void rs_launches_finish(rs_launches *launches, rs_lane_reading *reading)
{
    RS_EACH (rs_draft_lane *, lane, reading->draft->lanes)
        if ((*lane)->key.kind != RS_LANE_HOST)
            RS_EACH (rs_draft_span, span, (*lane)->spans)
                if (launches->owners.at[span->link])
                    span->link = launches->owners.at[span->link];
    reading->link_count = (uint32_t)launches->owners.count - 1;
    RS_FREE(launches->ids);
    RS_FREE(launches->owners);
}
