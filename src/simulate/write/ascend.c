/* A rank's folder, and the files that say whose it is. */
#include "simulate/write/ascend.h"

#include "base/decimal.h"
#include "simulate/noise.h"
#include "simulate/write/folder.h"
#include "simulate/write/formats.h"

static char *append_dims(char *text, const int64_t dims[RS_SIM_MOST_DIMS], bool is_first)
{
    for (int d = 0; d < RS_SIM_MOST_DIMS && dims[d]; d++) {
        if (d || !is_first)
            *text++ = d ? ',' : ';';
        text += rs_decimal_format(dims[d], 0, text);
    }
    *text = '\0';
    return text;
}

rs_sim_tensors rs_sim_tensors_of(const rs_sim_record *record)
{
    static const char *const types[] = {"", "DT_BF16", "DT_BF16;DT_BF16", "DT_BF16;DT_BF16;DT_BF16"};
    static const char *const formats[] = {"", "ND", "ND;ND", "ND;ND;ND"};
    rs_sim_shapes shapes = rs_sim_shapes_of(&record->instruction->kernel, &record->load);
    rs_sim_tensors tensors;
    int count = 0;
    for (char *end = tensors.input_shapes; count < RS_SIM_MOST_INPUTS && shapes.inputs[count][0]; count++)
        end = append_dims(end, shapes.inputs[count], count == 0);
    append_dims(tensors.output_shapes, shapes.output, true);
    tensors.input_types = types[count];
    tensors.input_formats = formats[count];
    return tensors;
}

const char *rs_sim_ascend_caller(const rs_sim_record *record)
{
    static const char *const calls[RS_SIM_OP_KINDS] = {
        "HcclAllreduce", "HcclAllGather", "HcclReduceScatter", "HcclAlltoAll",
        "HcclSend",      "HcclRecv",      "HcclBatchSendRecv"};
    const rs_sim_instruction *instruction = record->instruction;
    return instruction->communicates ? calls[instruction->op.kind]
                                     : rs_sim_names_of(&instruction->kernel)->torch;
}

void rs_sim_print_distributed_args(const rs_sim_hccl *hccl, FILE *file)
{
    const rs_sim_job *job = hccl->capture->job;
    fprintf(
        file,
        "{\"tensor_model_parallel_size\": %d, \"pipeline_model_parallel_size\": %d, \"data_parallel_size\": "
        "%d, "
        "\"context_parallel_size\": %d, \"expert_model_parallel_size\": %d, \"sequence_parallel\": false, "
        "\"rank\": %d, \"world_size\": %d}",
        job->tp, job->pp, job->dp, job->cp, job->ep, hccl->capture->rank, rs_sim_world_size(job));
}

void rs_sim_print_group_info(const rs_sim_hccl *hccl, FILE *file)
{
    static const char *const roles[RS_SIM_FIRST_PAIR] = {[RS_SIM_WORLD] = "default_group",
                                                         [RS_SIM_DP] = "dp",
                                                         [RS_SIM_DP_CP] = "dp_cp",
                                                         [RS_SIM_CP] = "cp",
                                                         [RS_SIM_MP] = "mp",
                                                         [RS_SIM_TP] = "tp",
                                                         [RS_SIM_PP] = "pp",
                                                         [RS_SIM_EMBEDDING] = "embd",
                                                         [RS_SIM_EP] = "exp",
                                                         [RS_SIM_EXPERT_DP_CP] = "dp_modulo_exp_cp"};
    for (int role = 0; role < RS_SIM_FIRST_PAIR; role++) {
        const rs_sim_membership *group = &hccl->capture->groups[role];
        if (!group->exists)
            continue;
        fprintf(file, "%s\"%s\": {\"group_name\": \"%s\", \"group_rank\": %d, \"global_ranks\": ",
                role ? ", " : "{", hccl->group_names[role], roles[role], group->position);
        rs_sim_print_members(file, &group->members, INT32_MAX);
        fputc('}', file);
    }
    fputc('}', file);
}

static void print_metadata(const rs_sim_hccl *hccl, FILE *file)
{
    fputs("{\"ENV_VARIABLES\": {\"HCCL_ALGO\": \"\"}", file);
    if (!hccl->capture->job->no_metadata) {
        fputs(", \"distributed_args\": ", file);
        rs_sim_print_distributed_args(hccl, file);
        fputs(", \"parallel_group_info\": ", file);
        rs_sim_print_group_info(hccl, file);
    }
    fputs("}\n", file);
}

static void print_info(const rs_sim_hccl *hccl, FILE *file)
{
    const rs_sim_capture *capture = hccl->capture;
    const rs_sim_job *job = capture->job;
    /* The hosts booted a day ago and a minute apart, which is all that tells them apart in a TEXT profile. */
    int64_t boot_ns = RS_SIM_START_NS + rs_sim_host_clock_ns(job, capture->host) -
                      (1440 + capture->host) * INT64_C(60000000000);
    fprintf(file,
            "{\"ringside_simulated\": true, \"config\": {\"common_config\": {\"activities\": "
            "[\"ProfilerActivity.CPU\", "
            "\"ProfilerActivity.NPU\"], \"schedule\": {\"wait\": 0, \"active\": %d, \"warmup\": 1, "
            "\"repeat\": 1, "
            "\"skip_first\": 0}, \"record_shapes\": true}, \"experimental_config\": {\"_profiler_level\": "
            "\"Level1\", "
            "\"_export_type\": [\"%s\"]}}, \"start_info\": {\"start_monotonic\": %" PRId64 "}, \"end_info\": "
            "{\"collectionTimeEnd\": %" PRId64 ", \"MonotonicTimeEnd\": %" PRId64 "}, \"rank_id\": %d}\n",
            job->steps, job->format == RS_SIM_ASCEND_DB ? "db" : "text", capture->start_ns - boot_ns,
            capture->end_ns, capture->end_ns - boot_ns, capture->rank);
}

static bool write_file(const rs_sim_hccl *hccl, const char *folder, const char *name, rs_sim_printer *print,
                       rs_error *err)
{
    rs_sim_file file;
    if (!rs_sim_file_open(&file, folder, name, err))
        return false;
    print(hccl, file.stream);
    return rs_sim_file_close(&file, err);
}

static bool write_output(const rs_sim_hccl *hccl, const char *folder, rs_error *err)
{
    const rs_sim_job *job = hccl->capture->job;
    if (job->format == RS_SIM_ASCEND_DB)
        return rs_sim_write_profiler_db(hccl, folder, err) && rs_sim_write_analysis_db(hccl, folder, err);
    return write_file(hccl, folder, "step_trace_time.csv", rs_sim_print_step_table, err) &&
           write_file(hccl, folder, "kernel_details.csv", rs_sim_print_kernel_table, err) &&
           write_file(hccl, folder, "communication.json", rs_sim_print_communication, err) &&
           write_file(hccl, folder, "communication_matrix.json", rs_sim_print_matrix, err) &&
           (job->no_trace || write_file(hccl, folder, "trace_view.json", rs_sim_print_trace, err));
}

bool rs_sim_write_ascend(const rs_sim_capture *capture, rs_error *err)
{
    char name[64], info[64], folder[PATH_MAX], output[PATH_MAX];
    snprintf(name, sizeof name, "rank%d_ascend_pt", capture->rank);
    snprintf(info, sizeof info, "profiler_info_%d.json", capture->rank);
    rs_sim_hccl hccl = rs_sim_hccl_of(capture);
    bool ok = rs_sim_folder_make(folder, capture->job->folder, name, err) &&
              write_file(&hccl, folder, info, print_info, err) &&
              write_file(&hccl, folder, "profiler_metadata.json", print_metadata, err) &&
              rs_sim_folder_make(output, folder, "ASCEND_PROFILER_OUTPUT", err) &&
              write_output(&hccl, output, err);
    rs_sim_hccl_free(&hccl);
    return ok;
}
