/* comm_answers.h: what a saved report holds of the Communication view. */
#pragma once
#include "export/report.h"

/* Takes an answer under the key that the page asks for. False when there is no room for it. */
typedef bool rs_keep_answer_fn(void *context, const char *key, rs_str json);

/* Offers the answers, the most wanted first, until they have filled their share of the report. */
void rs_offer_comm_answers(const rs_report *report, rs_keep_answer_fn *keep, void *context);
