/* traffic.h: why transfers are slow, and how they stand beside a benchmark. */
#pragma once
#include "analyze/communication/achieved.h"
#include "analyze/communication/checks.h"
#include "view/document.h"

typedef struct {
    rs_checks checks;
    bool has_benchmarks;
    rs_achievements achievements; /* the caller frees them */
} rs_traffic_view;

/* `benchmarks` may be NULL. */
rs_traffic_view rs_view_traffic(const rs_question *question, const rs_traffic *traffic,
                                const rs_indexes *instances, const rs_benchmarks *benchmarks);
/* The members "checks" and "benchmark". */
void rs_put_traffic(rs_json_writer *out, const rs_question *question, const rs_traffic_view *view);

/* In the question's language. */
typedef struct {
    const char *title, *message;
    const char *advice; /* NULL unless it is raised */
} rs_check_text;

rs_check_text rs_word_check(const rs_question *question, const rs_check *check);
/* Why a row has no benchmark's figure; NULL when it has one. */
const char *rs_word_misfit(const rs_question *question, const rs_achieved *row);
