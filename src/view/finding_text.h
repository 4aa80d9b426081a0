/* finding_text.h: findings in words, in the question's language and arena. */
#pragma once
#include "view/verdict.h"

/* Such as "Slow device on rank 5". */
const char *rs_finding_title(const rs_question *question, const rs_finding *finding);
const char *rs_finding_gain_text(const rs_question *question, const rs_verdict *verdict,
                                 const rs_finding *finding);
const char *rs_finding_advice(const rs_question *question, const rs_finding *finding);
/* What stands in place of the findings when there are none. */
const char *rs_all_clear_text(const rs_question *question, const rs_verdict *verdict);
/* How well the replay reproduces the step; NULL without one. */
const char *rs_replay_text(const rs_question *question, const rs_verdict *verdict);

/* As JSON spells them. */
const char *rs_fault_name(rs_fault fault);
const char *rs_confidence_name(rs_confidence confidence);
