/* capture.h: what a profiler on one rank would have seen, on that rank's clock. Every format is written from
 * it. */
#pragma once
#include "simulate/timeline.h"

#include <inttypes.h>
#include <stdio.h>

/* For printf: nanoseconds, which must not be negative, as microseconds. */
#define RS_SIM_US "%" PRId64 ".%03d"
#define RS_SIM_AS_US(ns) (int64_t)(ns) / 1000, (int)((ns) % 1000)

/* True time 0, since the epoch. */
#define RS_SIM_START_NS INT64_C(1767225600000000000)

typedef struct {
    const rs_sim_instruction *instruction;
    rs_sim_load load;
    int64_t launch_ns, start_ns, end_ns;
    int32_t step;
    int32_t sequence; /* an operation's place among those of its group */
    const rs_sim_meeting *meeting;
} rs_sim_record;

typedef struct {
    bool exists;
    rs_sim_group members;
    int32_t number, position;
} rs_sim_membership;

typedef struct {
    const rs_sim_job *job;
    const rs_sim_timeline *timeline;
    int32_t rank, device, host, process;
    int64_t clock_ns;               /* add it to a true time */
    int64_t start_ns, end_ns;       /* of the capture */
    RS_VEC(rs_sim_host_step) steps; /* step 1 is the first */
    RS_VEC(rs_sim_record) records;  /* in the order of their launches */
    rs_sim_membership groups[RS_SIM_ROLES];
} rs_sim_capture;

rs_sim_capture rs_sim_capture_of(const rs_sim_timeline *timeline, int32_t rank);
void rs_sim_capture_free(rs_sim_capture *capture);
/* Writes "[0, 4, 8]". After `most` members it stops with an ellipsis. */
void rs_sim_print_members(FILE *file, const rs_sim_group *group, int32_t most);
