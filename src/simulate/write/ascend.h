/* ascend.h: the files of one rank's Ascend profile. */
#pragma once
#include "base/database_write.h"
#include "simulate/write/figures.h"

enum { RS_SIM_ASCEND_STREAM = 2, RS_SIM_BLOCK_DIM = 24, RS_SIM_SHAPES_TEXT_SIZE = 200 };
/* The framework's call opens this long before CANN's, and each lasts as long again. */
enum { RS_SIM_CALL_NS = 4000 };

/* A kernel's tensors as the profiler spells them, such as "4096,128;128,64". */
typedef struct {
    char input_shapes[RS_SIM_SHAPES_TEXT_SIZE], output_shapes[RS_SIM_SHAPES_TEXT_SIZE];
    const char *input_types, *input_formats;
} rs_sim_tensors;

rs_sim_tensors rs_sim_tensors_of(const rs_sim_record *record);
/* The name of the framework's call that launched it. */
const char *rs_sim_ascend_caller(const rs_sim_record *record);

typedef void rs_sim_printer(const rs_sim_hccl *hccl, FILE *file);

/* JSON values, for profiler_metadata.json and for the database. */
rs_sim_printer rs_sim_print_distributed_args, rs_sim_print_group_info;
/* Whole files. */
rs_sim_printer rs_sim_print_step_table, rs_sim_print_kernel_table, rs_sim_print_communication,
    rs_sim_print_matrix, rs_sim_print_trace;

void rs_sim_write_port_table(const rs_sim_capture *capture, rs_sql *sql);
bool rs_sim_write_profiler_db(const rs_sim_hccl *hccl, const char *folder, rs_error *err);
bool rs_sim_write_analysis_db(const rs_sim_hccl *hccl, const char *folder, rs_error *err);
