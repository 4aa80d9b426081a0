/* incast_text.h: episodes in words, in the question's language. */
#pragma once
#include "view/incast_list.h"

typedef RS_VEC(const char *) rs_texts;

/* The names of the JSON. */
extern const char *const rs_case_names[], *const rs_grade_names[], *const rs_check_names[];

const char *rs_incast_verdict(const rs_question *question, const rs_incast *incast,
                              const rs_incast_list *list);
/* What could not be checked, and what to collect; NULL when all could. */
const char *rs_incast_gaps(const rs_question *question, const rs_incast *incast);
const char *rs_case_text(const rs_question *question, const rs_episode *episode);
const char *rs_grade_text(const rs_question *question, rs_grade grade);
/* "rank 3", or a switch's name. */
/* Such as "dp [0, 8, 16, 24]"; NULL for RS_NONE. */
const char *rs_group_text(rs_arena *arena, const rs_incast *incast, uint32_t index);
const char *rs_node_text(const rs_question *question, const rs_layout *layout, uint32_t node);
/* "leaf1 > spine". */
const char *rs_hop_text(const rs_question *question, const rs_layout *layout, uint32_t hop);
const char *rs_place_text(const rs_question *question, const rs_incast *incast, const rs_episode *episode);
const char *rs_incast_advice(const rs_question *question, const rs_episode *episode);
/* Why it is uncertain; NULL when it is not. */
const char *rs_doubt_text(const rs_question *question, const rs_episode *episode);
/* Whether the grade depends on XOFF, which is rarely known. */
const char *rs_threshold_text(const rs_question *question, const rs_incast *incast,
                              const rs_episode *episode);
const char *rs_check_text(const rs_question *question, const rs_episode *episode);
/* These are the same in any language. */
const char *rs_flow_operation(const rs_incast *incast, const rs_flow *flow);
const char *rs_episode_quality(const rs_incast *incast, const rs_episode *episode);
/* Appends each kind of operation once. */
void rs_episode_operations(const rs_incast *incast, const rs_episode *episode, rs_texts *operations);

/* The grade is also tried at XOFF over and times this. */
#define RS_XOFF_RANGE 4.0
