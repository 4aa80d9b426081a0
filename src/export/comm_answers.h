/* comm_answers.h: what a saved report holds of the Communication view. */
#pragma once
#include "export/report.h"

/* Takes an answer under the key that the page asks for. Returns the bytes that it takes in the report, or 0
 * when those are more than `room_bytes` or the report is full. */
typedef size_t rs_keep_answer_fn(void *context, const char *key, rs_str json, size_t room_bytes);

/* Offers the answers, the most wanted first, until they have filled their share of the report. */
void rs_offer_comm_answers(const rs_report *report, const rs_matching *matching, rs_keep_answer_fn *keep,
                           void *context);
