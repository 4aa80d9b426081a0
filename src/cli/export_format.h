/* export_format.h: what `export` needs of a format. Each has a file, and a row in export_command.c. */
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

extern const rs_export_format rs_perfetto_format, rs_sqlite_format, rs_csv_format, rs_cluster_analysis_format;
