/* step_trace_time.csv and kernel_details.csv. */
#include "base/sort.h"
#include "simulate/write/ascend.h"

void rs_sim_print_step_table(const rs_sim_hccl *hccl, FILE *file)
{
    const rs_sim_capture *capture = hccl->capture;
    fputs("Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
          "Communication(Not Overlapped and Exclude Receive),Preparing\n",
          file);
    for (int32_t step = 1; step <= capture->job->steps; step++) {
        int64_t ns[RS_SIM_STEP_FIGURES];
        rs_sim_step_figures(capture, step, ns);
        fprintf(file, "%d,%d", capture->device, step);
        for (int i = 0; i < RS_SIM_STEP_FIGURES; i++)
            fprintf(file, "," RS_SIM_US, RS_SIM_AS_US(ns[i]));
        fputc('\n', file);
    }
}

typedef struct {
    int64_t start_ns;
    const rs_sim_record *record;
    const rs_sim_hccl_op *op; /* or NULL */
} row;

static void print_row(const rs_sim_capture *capture, const row *r, int64_t gap_ns, FILE *file)
{
    const rs_sim_record *record = r->record;
    fprintf(file, "%d,%d,4294967295,", record->step, capture->device);
    if (r->op) {
        fprintf(file, "N/A,N/A,%s,hcom_%s_,N/A,COMMUNICATION,", r->op->name,
                rs_sim_hccl_kinds[rs_sim_op_of(r->op)->kind]);
    } else {
        const rs_sim_kernel_names *names = rs_sim_names_of(&record->instruction->kernel);
        fprintf(file, "%d,%d,%s,%s,dynamic,%s,", (uint16_t)(record - capture->records.at),
                RS_SIM_ASCEND_STREAM, names->ascend, names->ascend_type, names->ascend_core);
    }
    fprintf(file, RS_SIM_US "\t," RS_SIM_US "," RS_SIM_US ",", RS_SIM_AS_US(record->start_ns),
            RS_SIM_AS_US(record->end_ns - record->start_ns), RS_SIM_AS_US(gap_ns));
    if (r->op) {
        fputs("0,N/A,N/A,N/A,N/A,N/A,N/A\n", file);
        return;
    }
    rs_sim_tensors tensors = rs_sim_tensors_of(record);
    fprintf(file, "%d,\"\"\"%s\"\"\",%s,%s,\"\"\"%s\"\"\",DT_BF16,ND\n", RS_SIM_BLOCK_DIM,
            tensors.input_shapes, tensors.input_types, tensors.input_formats, tensors.output_shapes);
}

void rs_sim_print_kernel_table(const rs_sim_hccl *hccl, FILE *file)
{
    RS_VEC(row) rows = {0};
    const rs_sim_hccl_op *next_op = hccl->ops.at;
    RS_EACH (const rs_sim_record, record, hccl->capture->records)
        RS_PUSH(rows, (row){record->start_ns, record, record->instruction->communicates ? next_op++ : NULL});
    RS_SORT_BY_KEY(rows);
    fputs("Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),"
          "Duration(us),Wait Time(us),Block Dim,Input Shapes,Input Data Types,Input Formats,Output Shapes,"
          "Output Data Types,Output Formats\n",
          file);
    RS_EACH (const row, r, rows)
        print_row(hccl->capture, r, r == rows.at ? 0 : rs_max(r->start_ns - r[-1].record->end_ns, 0), file);
    RS_FREE(rows);
}
