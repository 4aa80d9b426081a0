/* difference.h: the page's figures less those of a baseline. docs/server.md describes the answers.
 * Ranks are paired by their numbers, and what one side lacks has no difference. */
#pragma once
#include "analyze/matching/matching.h"
#include "view/rank_grid.h"

/* A profile in its chosen steps. */
typedef struct {
    rs_question question;
    const rs_summary *summary;   /* of all ranks; for figures and grids */
    const rs_matching *matching; /* for groups, durations and links */
} rs_compared_side;

/* The language, arena and log are those of the shown side. */
typedef struct {
    rs_compared_side shown, baseline;
    rs_grid_view view;
    int64_t group;    /* of the shown side, as in rs_comm_query */
    const char *kind; /* likewise */
} rs_sides;

/* The side whose strategy lays out the grid of both: that with more ranks, or else the shown one. */
const rs_cluster *rs_wider_cluster(const rs_cluster *shown, const rs_cluster *baseline);

typedef void rs_difference_fn(const rs_sides *sides, FILE *file);

/* For a grid, the wider cluster must have the view. */
rs_difference_fn rs_info_difference_json, rs_figures_difference_json, rs_grid_difference_json;
/* These are of sums, so the baseline's are scaled to as many steps as are shown. */
rs_difference_fn rs_groups_difference_json, rs_durations_difference_json, rs_links_difference_json;
/* Why the step time changed. The sides must have their steps. */
rs_difference_fn rs_causes_json;
