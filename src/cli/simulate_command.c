#include "cli/grid.h"
#include "cli/simulate_options.h"
#include "simulate/fabric.h"
#include "simulate/noise.h"
#include "simulate/simulate.h"

enum { LONGEST_LIST = 40, MOST_HOSTS_SHOWN = 16 };

static const char *show_set(const rs_terminal *term, const rs_ranks *set, const char *when_empty)
{
    if (!set->count)
        return when_empty;
    rs_rank_list list = rs_rank_list_of(term->arena, set);
    return rs_rank_list_text(term->arena, &list, LONGEST_LIST);
}

static void print_fact(const rs_terminal *term, const char *label, const char *value)
{
    rs_print_paragraph(term, RS_DIM, rs_arena_format(term->arena, "%-11s", label), RS_PLAIN, value);
}

static void print_job(const rs_terminal *term, const rs_sim_job *job, int64_t step_ns)
{
    rs_arena *arena = term->arena;
    size_t hosts = (size_t)rs_sim_host_count(job);
    print_fact(term, "Simulated",
               rs_arena_format(arena, "%s, in %s", rs_sim_format_names[job->format], job->folder));
    print_fact(term, "Devices",
               rs_arena_format(arena, "%d on %zu host%s", rs_sim_world_size(job), hosts, rs_plural(hosts)));
    if (job->omitted.count)
        print_fact(term, "Omitted", show_set(term, &job->omitted, NULL));
    print_fact(term, "Parallel",
               rs_arena_format(arena, "TP %d, PP %d, DP %d, CP %d, EP %d", job->tp, job->pp, job->dp, job->cp,
                               job->ep));
    print_fact(term, "Steps",
               rs_arena_format(arena, "%d, of %s on average", job->steps, rs_show_duration(term, step_ns)));
    const char *offsets = "0";
    for (int32_t host = 1; host < (int32_t)hosts && host < MOST_HOSTS_SHOWN; host++)
        offsets = rs_arena_format(arena, "%s, %+.3f", offsets, (double)rs_sim_host_clock_ns(job, host) / 1e6);
    if (hosts > 1)
        print_fact(term, "Clocks",
                   rs_arena_format(arena, "%s%s ms, host by host", offsets,
                                   hosts > MOST_HOSTS_SHOWN ? ", ..." : ""));
}

static void print_faults(const rs_terminal *term, const rs_sim_job *job, const rs_sim_truth *truth)
{
    rs_print_heading(term, "Planted faults, and their true cost per step");
    if (!job->faults.count) {
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, "None: the job is healthy. --fault plants one.");
        return;
    }
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_WORD, "Kind");
    rs_grid_add_column(&grid, RS_NAME, "Ranks");
    rs_grid_add_column(&grid, RS_NAME, "Steps");
    rs_grid_add_column(&grid, RS_NUMBER, "Factor");
    rs_grid_add_column(&grid, RS_NUMBER, "Cost (ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "Of the step");
    for (size_t i = 0; i < job->faults.count; i++) {
        const rs_sim_fault *fault = &job->faults.at[i];
        const rs_sim_verdict *verdict = &truth->faults.at[i];
        rs_grid_add(&grid, rs_sim_fault_names[fault->kind]);
        rs_grid_add(&grid, show_set(term, &fault->ranks, "each replica in turn"));
        rs_grid_add(&grid, show_set(term, &fault->steps, "all"));
        rs_grid_add(&grid, rs_show_real(term, verdict->factor, 2));
        rs_grid_add(&grid, rs_show_scaled(term, verdict->cost_ns, 1e6, 2));
        rs_grid_add(&grid, rs_show_percent(term, (double)verdict->cost_ns / (double)truth->step_ns));
    }
    rs_grid_finish(&grid);
}

static void print_network(const rs_terminal *term, const rs_sim_job *job, const rs_sim_truth *truth)
{
    rs_arena *arena = term->arena;
    const rs_sim_incast *incast = rs_sim_incast_of(job);
    size_t planted = 0;
    RS_EACH (const rs_sim_episode, episode, truth->episodes)
        planted += episode->planted;
    if (rs_sim_host_count(job) > 1)
        print_fact(term, "Switches",
                   rs_arena_format(arena, "%s/" RS_SIM_TOPOLOGY_FILE ", for --topology", job->folder));
    if (incast)
        print_fact(
            term, "Incast",
            rs_arena_format(arena, "%zu episode%s of %s at %s", planted, rs_plural(planted),
                            rs_sim_case_names[incast->kind],
                            incast->kind == RS_SIM_AT_CARD
                                ? rs_arena_format(arena, "rank %d", incast->target)
                                : rs_arena_format(arena, "the uplink of " RS_SIM_LEAF_NAME, incast->leaf)));
    if (truth->episodes.count > planted)
        print_fact(term, "Overloads",
                   rs_arena_format(
                       arena,
                       "%zu by the job's own traffic, which they do not slow; simulation.json lists them",
                       truth->episodes.count - planted));
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    (void)question;
    const rs_sim_job *job = &options->simulation;
    rs_sim_truth truth;
    bool ok = rs_simulate(job, options->request.threads, &truth, err);
    if (ok && options->json) {
        rs_sim_truth_json(job, &truth, term->file);
    } else if (ok) {
        print_job(term, job, truth.step_ns);
        print_network(term, job, &truth);
        print_faults(term, job, &truth);
    }
    rs_sim_truth_free(&truth);
    return ok;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    if (options->request.paths.count)
        return rs_fail(err, RS_ERR_USAGE, "simulate reads no profile; to write one there, say -o %s",
                       options->request.paths.at[0]);
    if (!options->simulation.folder || !*options->simulation.folder)
        return rs_fail(err, RS_ERR_USAGE, "say where to write with -o DIR; see `ringside simulate --help`");
    return rs_sim_job_prepare(&options->simulation, err);
}

const rs_command rs_simulate_command = {
    .name = "simulate",
    .synopsis = "-o DIR",
    .purpose = "Write the profile of a simulated training job, with planted faults whose true cost is known.",
    .bit = RS_FOR_SIMULATE,
    .own_options = rs_simulate_options,
    .finish_options = finish_options,
    .examples = {"simulate -o ./simulated --fault slow_device:ranks=5,cost=10%",
                 "simulate -o ./moe --format kineto --strategy tp=2,ep=4,dp=8,pp=4 --overlap",
                 "simulate -o ./two --fault slow_link:ranks=3,link=rdma,factor=4 --fault slow_host:host=1"},
    .run_alone = run,
};
