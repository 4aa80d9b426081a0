/* settle.h: turns the best facts of one capture into ranks whose parts agree with each other. */
#pragma once
#include "read/capture.h"

/* Moves the ranks out of `best`. A capture that was `skipped` gives a rank with nothing but its identity. */
void rs_settle_capture(const rs_capture *capture, rs_fact_sheet *best, bool skipped,
                       rs_capture_result *result);
