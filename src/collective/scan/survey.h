/* survey.h: what a scan measured and what follows from it. Only rank 0 keeps one. */
#pragma once
#include "base/arena.h"
#include "collective/run.h"
#include "collective/scan/schedule.h"

#include <stdio.h>

/* One direction between two ranks. */
typedef struct {
    int src, dst, round, measurements;
    double first_gb_per_s;     /* references come from these, which repeats have not raised */
    double gb_per_s;           /* the best: noise only ever slows a link */
    double reference_gb_per_s; /* what like links reach; NaN when there are none */
    bool has_wrong_data;
} rs_pair;

typedef enum { RS_WRONG_DATA, RS_SLOW_NODE, RS_SLOW_CARD, RS_SLOW_LINK } rs_scan_fault;

typedef struct {
    rs_scan_fault kind;
    RS_VEC(int) ranks; /* ascending */
    double gb_per_s, reference_gb_per_s;
    const char *message;
} rs_scan_finding;

typedef struct {
    const rs_run *run;
    const rs_schedule *schedule;
    RS_VEC(rs_pair) pairs; /* by round, then receiver */
    RS_VEC(rs_scan_finding) findings;
    RS_VEC(const char *) notes;
    rs_arena arena;
} rs_survey;

static inline const rs_member *rs_member_of(const rs_survey *survey, int rank)
{
    return &survey->run->world.members[rank];
}

static inline bool rs_is_inner(const rs_survey *survey, const rs_pair *pair)
{
    return rs_member_of(survey, pair->src)->node == rs_member_of(survey, pair->dst)->node;
}

/* Once every round has been measured. */
void rs_survey_set_references(rs_survey *survey);
/* What a pair must reach; NaN when there is nothing to hold it to. */
double rs_survey_limit(const rs_survey *survey, const rs_pair *pair);
/* Once the repeats are done. */
void rs_survey_blame(rs_survey *survey);
void rs_survey_print(const rs_survey *survey);
void rs_survey_write_json(const rs_survey *survey, rs_exit_code code, FILE *file);

static inline bool rs_is_slow(const rs_survey *survey, const rs_pair *pair)
{
    return pair->gb_per_s < rs_survey_limit(survey, pair);
}
