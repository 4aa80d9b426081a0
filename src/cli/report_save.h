/* report_save.h: `analyze --html`, with the benchmark results and the baseline that its options name. */
#pragma once
#include "cli/command.h"

/* `verdict` is that of the question's step, and `verdict_log` its own. */
bool rs_save_report(const rs_options *options, const rs_question *question, const rs_verdict *verdict,
                    const rs_log *verdict_log, rs_error *err);
