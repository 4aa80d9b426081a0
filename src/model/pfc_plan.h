/* pfc_plan.h: a PFC scenario as its user states it: with names, and in real units or in ticks. */
#pragma once
#include "base/error.h"
#include "base/memory.h"
#include "base/str.h"
#include "model/pfc_settings.h"

/* Bytes, bytes per nanosecond or tick, and nanoseconds or ticks. */
typedef enum {
    RS_PFC_SIZE,
    RS_PFC_LEVEL /* a size that may be 0 */,
    RS_PFC_RATE,
    RS_PFC_TIME
} rs_pfc_measure;

/* The first rate or time decides, and the others must agree. */
typedef enum { RS_UNITS_OPEN, RS_UNITS_REAL, RS_UNITS_TICKS } rs_pfc_units;

typedef struct {
    const char *name;
    double rate;
    int32_t cables;
} rs_planned_hop;

typedef struct {
    const char *name;
    double start, size;
    uint32_t first_step, step_count;
} rs_planned_flow;

/* Its names belong to whoever made it. */
typedef struct {
    RS_VEC(rs_planned_hop) hops;
    RS_VEC(rs_planned_flow) flows;
    RS_VEC(uint32_t) steps;
    rs_pfc_settings settings;
    double buffer; /* 0 when not given */
    rs_pfc_units units;
    bool by_priority, is_pfc_off;
} rs_pfc_plan;

#define RS_PFC_EMPTY_PLAN ((rs_pfc_plan){.settings = RS_PFC_UNSET})

/* Reads "1.5M", "10MB", "200Gb/s" or "2us", and settles the plan's units by it. Fails as wrong usage. */
bool rs_pfc_plan_amount(rs_pfc_plan *plan, rs_pfc_measure measure, rs_str text, double *value, rs_error *err);
/* Reads "fair" or "priority". */
bool rs_pfc_plan_service(rs_pfc_plan *plan, rs_str text, rs_error *err);
void rs_pfc_plan_free(rs_pfc_plan *plan);
