/* readers.h: every reader, cheapest first. The order is also that of trust: the first source to give a figure
 * whole is the one used. */
#pragma once

#define RS_READERS(X)                                                                      \
    X(rs_profiler_info_reader)                                                             \
    X(rs_metadata_reader)                                                                  \
    X(rs_msprof_info_reader)                                                               \
    X(rs_step_table_reader)                                                                \
    X(rs_communication_reader)                                                             \
    X(rs_matrix_reader)                                                                    \
    X(rs_analysis_db_reader)                                                               \
    X(rs_kernel_table_reader)                                                              \
    X(rs_profiler_db_reader)                                                               \
    X(rs_ascend_trace_reader)                                                              \
    /* What msprof exports knows no steps, so a framework's files beside it come first. */ \
    X(rs_op_summary_reader)                                                                \
    X(rs_msprof_db_reader)                                                                 \
    X(rs_msprof_trace_reader)                                                              \
    X(rs_kineto_reader)                                                                    \
    X(rs_cluster_steps_reader)                                                             \
    X(rs_cluster_groups_reader)                                                            \
    X(rs_cluster_communication_reader)                                                     \
    X(rs_cluster_matrix_reader)                                                            \
    X(rs_cluster_db_reader)
