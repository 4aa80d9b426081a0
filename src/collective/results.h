/* results.h: the files of --json and --csv, which docs/results.md describes. They are whole after every row.
 */
#pragma once
#include "base/csv_write.h"
#include "base/json_write.h"
#include "collective/measure.h"

/* Zero-initialised it writes nothing. */
typedef struct {
    const rs_run *run;
    rs_json_writer json;
    rs_csv_writer csv;
} rs_results;

bool rs_results_open(rs_results *results, const rs_run *run, rs_error *err);
bool rs_results_add(rs_results *results, const rs_row *row, rs_error *err);
/* It may follow a failed open. */
bool rs_results_close(rs_results *results, rs_exit_code code, rs_error *err);

/* For the scan's file too: it opens the document and writes the members up to `ranks`. */
void rs_results_put_head(rs_json_writer *out, const char *format, const rs_run *run);
void rs_results_put_floor(rs_json_writer *out, const rs_settings *settings);
const char *rs_outcome_name(rs_exit_code code);
