/* incast_answers.h: what a saved report holds of the Network view. */
#pragma once
#include "export/comm_answers.h"

/* As rs_offer_comm_answers. */
void rs_offer_incast_answers(const rs_report *report, const rs_matching *matching, rs_keep_answer_fn *keep,
                             void *context);
