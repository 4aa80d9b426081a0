/* difference_answers.h: what a saved report holds of the comparison with its baseline. */
#pragma once
#include "export/comm_answers.h"

/* `number` is the baseline's among the report's profiles. All steps come first, then pairs of single steps
 * until they have filled their share of the report. */
void rs_offer_difference_answers(const rs_report *shown, const rs_report *baseline, int number,
                                 rs_keep_answer_fn *keep, void *context);
