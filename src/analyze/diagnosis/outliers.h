/* outliers.h: which of many like things are slow beyond the noise, and in which steps. */
#pragma once
#include "base/statistics.h"

typedef enum { RS_NORMAL, RS_EPISODIC, RS_PERSISTENT } rs_pattern;

typedef struct {
    size_t unit_count, step_count;
    const double *ratios; /* unit after unit: each step's time over its reference, or NaN */
    double least_excess, least_excess_of_few;
    bool has_few_peers; /* each reference rests on a handful of units, however many there are in all */
    double least_turn;  /* the excess below which taking turns is only noise */
} rs_comparison;

typedef struct {
    rs_pattern *patterns; /* of each unit */
    bool *slow;           /* of each unit and step; all the known steps of a persistent unit */
    bool *stands_out;     /* the same, also for single steps that make no episode */
    bool rotates;         /* most steps have a slow unit, but not the same one */
} rs_outliers;

rs_outliers rs_find_outliers(const rs_comparison *comparison);
void rs_outliers_free(rs_outliers *outliers);

/* Each step's slowest unit, or SIZE_MAX; persistent ones are passed over unless `patterns` is NULL. The
 * caller frees them. */
size_t *rs_worst_units(const double *ratios, size_t unit_count, size_t step_count,
                       const rs_pattern *patterns);
/* Whether most steps have a unit of at least this ratio, and the part keeps changing hands. */
bool rs_takes_turns(const double *ratios, size_t step_count, const size_t *worst_units, double least_ratio);
