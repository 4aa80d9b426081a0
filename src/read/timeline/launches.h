/* launches.h: turns a file's correlation or connection ids into links.
 * Only what reached the device gets one: most runtime calls have an id and start nothing. */
#pragma once
#include "read/timeline/draft.h"

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(int64_t) ids;     /* ascending; a link is one more than its place */
    RS_VEC(uint32_t) owners; /* by link: the link of the operator that started it, or 0 */
    size_t last_found;
} rs_launches;

/* What a span holds in `link` until the launches are numbered. */
static inline uint32_t rs_launch_id(int64_t id)
{
    return id < 0 ? 0 : (uint32_t)id + 1;
}

/* Gives every span its link in place of its id. An operation's tasks get none: it stands for them. */
void rs_launches_number(rs_launches *launches, rs_draft *draft);
/* The link of an id, or 0. */
uint32_t rs_launches_find(rs_launches *launches, uint32_t id);
/* A link for work that has no id. */
uint32_t rs_launches_add(rs_launches *launches);
/* Says that an operator started what has this link. */
void rs_launches_join(rs_launches *launches, rs_draft_span *caller, uint32_t link);
/* Gives all that one operator started the same link, and frees the launches. */
void rs_launches_finish(rs_launches *launches, rs_lane_reading *reading);
