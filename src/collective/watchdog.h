/* watchdog.h: ends a job that makes no progress, and says which rank holds it up, in which phase and size.
 *
 * The rank at fault may be unable to speak, so a rank that times out calls the roll, from a second
 * thread. There is one watchdog in a process, and only the main thread calls these. */
#pragma once
#include "collective/world.h"

typedef enum {
    RS_PHASE_JOINING,
    RS_PHASE_SET_UP,
    RS_PHASE_CONNECTING,
    RS_PHASE_ALLOCATING,
    RS_PHASE_WARM_UP,
    RS_PHASE_TIMING,
    RS_PHASE_CHECKING,
    RS_PHASE_REPORTING,
    RS_PHASE_CLOSING,
    RS_PHASE_LEAVING,
    RS_PHASE_COUNT
} rs_phase;

/* A `timeout_s` of 0 starts none. */
void rs_watch_start(double timeout_s);
/* From now on it may use `world`; with NULL, it has stopped doing so when this returns. */
void rs_watch_attach(const rs_world *world);
void rs_watch_stop(void);

/* All ranks go through the same phases and waits, so that counting them tells who is behind. `size_bytes` is
 * 0 outside the sweep. */
void rs_watch_phase(rs_phase phase, uint64_t size_bytes);
void rs_watch_waiting(void);
/* Until the next phase or wait, this rank deals with one peer alone. */
void rs_watch_peer(int peer);
/* A call has returned, or some data has been checked. */
void rs_watch_progress(void);
