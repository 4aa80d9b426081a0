/* export_format.h: what `export` needs of a format. Each has a file, and a row below. */
#pragma once
#include "cli/command.h"

typedef struct {
    rs_parts parts;
    /* Refuses the path of -o before the reading, which can take minutes. */
    bool (*check_output)(const char *path, rs_error *err);
    /* Writes the export, and says so as text or JSON. A selected rank is there. */
    bool (*write)(const rs_options *options, const rs_question *question, const rs_terminal *term,
                  rs_error *err);
} rs_export_format;

#define RS_EXPORT_FORMATS(X)                    \
    X(PERFETTO, "perfetto", rs_perfetto_format) \
    X(SQLITE, "sqlite", rs_sqlite_format)       \
    X(CSV, "csv", rs_csv_format)                \
    X(CLUSTER_ANALYSIS, "cluster-analysis", rs_cluster_analysis_format)

#define RS_DECLARE_EXPORT_FORMAT(constant, name, format) extern const rs_export_format format;
RS_EXPORT_FORMATS(RS_DECLARE_EXPORT_FORMAT)
