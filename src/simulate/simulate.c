#include "simulate/simulate.h"

#include "base/parallel.h"
#include "base/unfinished.h"
#include "simulate/fabric.h"
#include "simulate/write/folder.h"
#include "simulate/write/formats.h"

#include <stdatomic.h>

typedef struct {
    const rs_sim_timeline *timeline;
    atomic_bool failed;
    rs_error *err;
} writing;

static void write_rank(void *context, size_t index)
{
    writing *w = context;
    const rs_sim_job *job = w->timeline->job;
    if (w->failed || rs_ranks_contain(&job->omitted, (int32_t)index))
        return;
    rs_error err;
    rs_sim_capture capture = rs_sim_capture_of(w->timeline, (int32_t)index);
    bool ok = job->format == RS_SIM_KINETO ? rs_sim_write_kineto(&capture, &err)
                                           : rs_sim_write_ascend(&capture, &err);
    if (!ok && !atomic_exchange(&w->failed, true))
        *w->err = err;
    rs_sim_capture_free(&capture);
}

static bool write_topology(const rs_sim_job *job, rs_error *err)
{
    rs_sim_file file;
    if (!rs_sim_file_open(&file, job->folder, RS_SIM_TOPOLOGY_FILE, err))
        return false;
    rs_sim_print_topology(job, file.stream);
    return rs_sim_file_close(&file, err);
}

/* The truth goes first: it marks the folder as ours even when the run is killed. */
static bool write_all(const rs_sim_timeline *timeline, const rs_sim_truth *truth, int threads, rs_error *err)
{
    const rs_sim_job *job = timeline->job;
    rs_sim_file file;
    if (!rs_sim_folder_clear(job->folder, err) ||
        !rs_sim_file_open(&file, job->folder, RS_SIM_TRUTH_FILE, err))
        return false;
    rs_sim_truth_json(job, truth, file.stream);
    if (!rs_sim_file_close(&file, err) || (rs_sim_host_count(job) > 1 && !write_topology(job, err)))
        return false;
    writing w = {timeline, false, err};
    rs_parallel_for(threads, (size_t)rs_sim_world_size(job), write_rank, &w);
    if (!w.failed)
        rs_unfinished_forget(job->folder);
    return !w.failed;
}

bool rs_simulate(const rs_sim_job *job, int threads, rs_sim_truth *truth, rs_error *err)
{
    *truth = (rs_sim_truth){0};
    if (!rs_sim_folder_check(job->folder, err))
        return false;
    rs_sim_program *programs = rs_sim_programs_new(job, err);
    rs_sim_timeline timeline = {.job = job, .programs = programs};
    bool ok =
        programs && rs_sim_truth_find(&timeline, truth, err) && write_all(&timeline, truth, threads, err);
    rs_sim_timeline_free(&timeline);
    rs_sim_programs_free(job, programs);
    return ok;
}
