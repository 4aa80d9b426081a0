/* hang.h: from where each rank stands, to who holds the job up. */
#pragma once
#include "collective/watchdog.h"

typedef struct {
    bool has_answered;
    bool is_asleep; /* its main thread uses no processor time, where one that waits in MPI polls */
    rs_phase phase;
    int peer; /* or -1 */
    uint64_t size_bytes;
    uint64_t stage, progress; /* phases and waits so far, and progress within the last */
    double stalled_s;
} rs_standing;

/* `standings` has one for each rank. */
void rs_hang_explain(const rs_world *world, const rs_standing *standings, double timeout_s);
/* Where no roll can be called. */
void rs_hang_explain_own(const rs_standing *own, double timeout_s);
