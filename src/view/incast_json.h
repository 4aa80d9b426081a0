/* incast_json.h: what the two documents of `incast` share. */
#pragma once
#include "view/incast_text.h"

/* Writes members of an object that is open. */
void rs_put_episode(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                    const rs_episode *episode, int64_t id);
/* The title of a group of the matching; null for RS_NONE. */
void rs_put_group_title(rs_json_writer *out, const char *key, const rs_question *question,
                        const rs_incast *incast, uint32_t group);
