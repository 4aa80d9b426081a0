/* interrupt.h: makes SIGINT and SIGTERM end a job with an exit code that its launcher keeps. */
#pragma once
#include "mpi/plugin.h"

/* From here on a signal ends the job at once, as a failure. `error_prefix` starts the line that says so. */
void rs_catch_interrupts(const rs_mpi *mpi, int rank, const char *error_prefix);
/* After a signal, the process now has a few seconds to call rs_stop_heeding_interrupts. */
void rs_postpone_interrupts(void);
bool rs_has_postponed_interrupt(void);
/* The job is ending by itself, and survives one signal: the one that ended it may reach some ranks only now.
 * Call it before MPI is shut down. */
void rs_stop_heeding_interrupts(void);
bool rs_was_interrupted(void);
