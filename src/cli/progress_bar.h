/* progress_bar.h: shows a long read on stderr, when that is a terminal. */
#pragma once
#include "base/progress.h"

typedef struct rs_progress_bar rs_progress_bar;

/* NULL when stderr is no terminal. Nothing appears unless the read outlasts a blink. */
rs_progress_bar *rs_progress_bar_start(rs_progress *progress);
/* Wipes the bar. It may be NULL. */
void rs_progress_bar_stop(rs_progress_bar *bar);
