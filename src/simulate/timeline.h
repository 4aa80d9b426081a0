/* timeline.h: runs the job. A host launches ahead of its device, a device runs what has been launched in
 * order, and an operation's transfers start when its members have arrived. Times are on one true clock. */
#pragma once
#include "simulate/incast.h"
#include "simulate/network.h"

enum { RS_SIM_SETUP_NS = 8000 }; /* from a block's last arrival to its first transfer */

typedef struct {
    int64_t launch_ns, start_ns, end_ns; /* all 0 for a kernel that had nothing to do */
    size_t meeting;                      /* for an operation */
} rs_sim_event;

/* One operation of all its members. */
typedef struct {
    rs_sim_route route;
    size_t first_arrival; /* the members' starts follow each other in `arrivals` */
    int64_t ring_start_ns;
    int32_t last_done;    /* the position of the member whose transfers ended last */
    int64_t throttled_ns; /* how long a planted send took */
} rs_sim_meeting;

typedef struct {
    int64_t start_ns, end_ns;
} rs_sim_host_step;

/* A transfer between hosts, while its bytes are on the cables. */
typedef struct {
    int64_t start_ns, end_ns, size_bytes;
    int32_t from, to, group;
    bool planted;
} rs_sim_crossing;

typedef RS_VEC(rs_sim_crossing) rs_sim_crossings;

/* Set `job` and `programs`, and zero the rest. Arrays by step begin with the warm-up. */
typedef struct {
    const rs_sim_job *job;
    const rs_sim_program *programs;
    rs_sim_conditions *conditions; /* by step */
    rs_sim_event **events;         /* by rank, then by step and place */
    rs_sim_host_step *host_steps;  /* by rank and step */
    RS_VEC(rs_sim_meeting) meetings;
    RS_VEC(int64_t) arrivals;
    rs_sim_crossings crossings; /* from step 1 on, as are the episodes */
    rs_sim_episodes episodes;
} rs_sim_timeline;

/* The mean step. */
int64_t rs_sim_step_ns(const rs_sim_job *job, const rs_sim_program *programs, const rs_sim_dose *doses);
/* The same, and it keeps all that happened. */
int64_t rs_sim_timeline_record(rs_sim_timeline *timeline, const rs_sim_dose *doses);
void rs_sim_timeline_free(rs_sim_timeline *timeline);
