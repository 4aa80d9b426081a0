/* links.h: what the two tests for slow links share. One compares the profiler's figures for each link; where
 * there are none, the other compares the transfers of groups. */
#pragma once
#include "analyze/diagnosis/inquiry.h"
#include "analyze/diagnosis/outliers.h"

/* Smaller messages measure latency, not bandwidth. */
#define RS_LEAST_LINK_BYTES 1e6

/* The times of links or groups, each with a row of steps. */
typedef struct {
    size_t step_count;
    RS_VEC(double) own_ns, usual_ns;
} rs_tallies;

void rs_tally(rs_tallies *tallies, size_t unit, size_t step, double own_ns, double usual_ns);
rs_outliers rs_tallies_outliers(const rs_inquiry *inquiry, const rs_tallies *tallies);
/* Adds a unit's slow steps to the suspect, and returns its own and usual time in them, per step. */
rs_evidence rs_charge_unit(const rs_inquiry *inquiry, const rs_tallies *tallies, const rs_outliers *outliers,
                           size_t unit, rs_suspect *suspect);
void rs_tallies_free(rs_tallies *tallies);

/* An excess is an instance and the factor that makes its transfer normal. What two repairs take off one adds
 * up. */
rs_repair_fn rs_repair_transfers;

/* False when the profile has no figures for links. */
bool rs_suspect_measured_links(rs_inquiry *inquiry);
void rs_suspect_group_links(rs_inquiry *inquiry);
