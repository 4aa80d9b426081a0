/* interrupt.h: makes SIGINT and SIGTERM end the job with an exit code that its launcher keeps. */
#pragma once
#include "collective/world.h"

/* From here on a signal ends the job at once, as a failure. */
void rs_catch_interrupts(const rs_world *world);
/* For a soak run: after a signal, the process has a few seconds to call rs_heed_interrupt. */
void rs_interrupt_after_row(void);
bool rs_is_row_interrupted(void);
/* The run is ending by itself. The signal that ended it may reach some ranks only now, and does no harm. */
void rs_heed_interrupt(void);
/* Every rank calls it before it leaves. It may end the job with `code`. */
void rs_finish_interrupts(rs_exit_code code);
