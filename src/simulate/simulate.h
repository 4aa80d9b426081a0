/* simulate.h: writes the profile of a simulated training job, and the truth about its planted faults. */
#pragma once
#include "simulate/truth.h"

/* Takes a prepared job. The files do not depend on `threads`. Free the truth even on failure. */
bool rs_simulate(const rs_sim_job *job, int threads, rs_sim_truth *truth, rs_error *err);
