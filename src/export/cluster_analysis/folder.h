/* folder.h: cluster_analysis_output, which msprof-analyze writes and MindStudio Insight reads. */
#pragma once
#include "view/document.h"

#define RS_CLUSTER_ANALYSIS_PARTS                                                                 \
    (RS_PART_PREPARING | RS_PART_RECEIVES | RS_PART_COMM_OPS | RS_PART_LINKS | RS_PART_TRANSITS | \
     RS_PART_MATRIX)

typedef enum { RS_BOTH_FORMS, RS_TEXT_FORM, RS_DB_FORM } rs_vendor_form;

/* In the question's arena. */
typedef struct {
    const char *folder;
    const char *const *files; /* their names; ends in NULL */
    size_t rank_count, group_count, op_count;
} rs_cluster_analysis;

/* The folder is made in `path`, unless that has the folder's name itself.
 * Fails when it holds such files already, and they are no earlier export. */
bool rs_check_cluster_analysis_path(const char *path, rs_error *err);
/* No file is replaced until all are written. Those of an earlier export that this one lacks are removed. */
bool rs_export_cluster_analysis(const rs_question *question, const char *path, rs_vendor_form form,
                                rs_cluster_analysis *written, rs_error *err);
