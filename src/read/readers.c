#include "read/reader.h"

/* The order is also that of trust: the first source to give a figure whole is the one used. */
const rs_reader *const rs_readers[] = {
    &rs_profiler_info_reader,
    &rs_metadata_reader,
    &rs_msprof_info_reader,
    &rs_step_table_reader,
    &rs_communication_reader,
    &rs_matrix_reader,
    &rs_analysis_db_reader,
    &rs_kernel_table_reader,
    &rs_profiler_db_reader,
    &rs_ascend_trace_reader,
    /* What msprof exports knows no steps, so a framework's files beside it come first. */
    &rs_op_summary_reader,
    &rs_msprof_db_reader,
    &rs_msprof_trace_reader,
    &rs_kineto_reader,
    &rs_cluster_steps_reader,
    &rs_cluster_groups_reader,
    &rs_cluster_communication_reader,
    &rs_cluster_matrix_reader,
    &rs_cluster_db_reader,
};

const size_t rs_reader_count = RS_COUNT(rs_readers);
