/* formats.h: each writes one rank's files into the job's folder, marked as simulated. */
#pragma once
#include "simulate/write/capture.h"

/* TEXT or DB, as the job says. */
bool rs_sim_write_ascend(const rs_sim_capture *capture, rs_error *err);
bool rs_sim_write_kineto(const rs_sim_capture *capture, rs_error *err);
