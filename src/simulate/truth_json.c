#include "simulate/fabric.h"
#include "simulate/noise.h"
#include "simulate/truth.h"

static void put_set(rs_json_writer *out, const char *key, const rs_ranks *set)
{
    rs_put_array(out, key);
    RS_EACH (const int32_t, item, *set)
        rs_put_int(out, NULL, *item);
    rs_put_array_end(out);
}

static void put_parameters(rs_json_writer *out, const rs_sim_job *job)
{
    const struct {
        const char *key;
        int32_t value;
    } counts[] = {{"tp", job->tp},
                  {"cp", job->cp},
                  {"ep", job->ep},
                  {"dp", job->dp},
                  {"pp", job->pp},
                  {"steps", job->steps},
                  {"layers", job->layers},
                  {"micro_batches", job->micro_batches},
                  {"extra_kernels", job->extra_kernels},
                  {"ranks_per_host", job->ranks_per_host}};
    rs_put_object(out, "parameters");
    rs_put_string(out, "format", rs_sim_format_names[job->format]);
    for (size_t i = 0; i < RS_COUNT(counts); i++)
        rs_put_int(out, counts[i].key, counts[i].value);
    rs_put_bool(out, "overlap", job->overlap);
    rs_put_bool(out, "plain_send", job->plain_send);
    rs_put_bool(out, "metadata", !job->no_metadata);
    rs_put_bool(out, "trace", !job->no_trace);
    rs_put_bool(out, "port_counters", job->port_counters);
    rs_put_real(out, "lasting_noise", job->lasting_noise);
    rs_put_real(out, "segment_noise", job->segment_noise);
    rs_put_us(out, "skew_us", job->skew_ns);
    rs_put_int(out, "seed", (int64_t)job->seed);
    if (job->run_seed)
        rs_put_int(out, "run_seed", (int64_t)job->run_seed);
    put_set(out, "omitted_ranks", &job->omitted);
    rs_put_object_end(out);
}

static void put_place(rs_json_writer *out, rs_sim_incast_case kind, int32_t target)
{
    char leaf[24];
    snprintf(leaf, sizeof leaf, RS_SIM_LEAF_NAME, target);
    rs_put_string(out, "case", rs_sim_case_names[kind]);
    if (kind == RS_SIM_AT_CARD)
        rs_put_int(out, "target", target);
    else
        rs_put_string(out, "target", leaf);
}

static void put_episode(rs_json_writer *out, const rs_sim_episode *episode)
{
    rs_put_object(out, NULL);
    put_place(out, episode->kind, episode->target);
    put_set(out, "senders", &episode->senders);
    rs_put_int(out, "step", episode->step);
    rs_put_us(out, "start_us", episode->start_ns);
    rs_put_us(out, "duration_us", episode->end_ns - episode->start_ns);
    rs_put_real(out, "load", episode->load);
    rs_put_bool(out, "planted", episode->planted);
    rs_put_object_end(out);
}

static void put_fault(rs_json_writer *out, const rs_sim_job *job, const rs_sim_fault *fault,
                      const rs_sim_verdict *verdict)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "kind", rs_sim_fault_names[fault->kind]);
    rs_put_string(out, "spec", fault->spec);
    put_set(out, "ranks", &fault->ranks);
    rs_put_array(out, "steps");
    for (int32_t step = 1; step <= job->steps; step++)
        if (!fault->steps.count || rs_ranks_contain(&fault->steps, step))
            rs_put_int(out, NULL, step);
    rs_put_array_end(out);
    rs_put_real(out, "factor", verdict->factor);
    rs_put_us(out, "cost_us", verdict->cost_ns);
    rs_put_us(out, "cost_alone_us", verdict->cost_alone_ns);
    if (fault->kind == RS_SIM_SLOW_LINK) {
        put_set(out, "slowed_ranks", &verdict->slowed_ranks);
        put_set(out, "link_ends", &verdict->link_ends);
    }
    if (fault->kind == RS_SIM_SLOW_KERNEL) {
        const rs_sim_kernel_names *names = rs_sim_names_of(&(rs_sim_kernel){.type = fault->kernel});
        rs_put_string(out, "kernel", job->format == RS_SIM_KINETO ? names->cuda : names->ascend);
        rs_put_string(out, "kernel_type", job->format == RS_SIM_KINETO ? names->torch : names->ascend_type);
    }
    if (fault->kind == RS_SIM_INCAST) {
        const rs_sim_incast *incast = &fault->incast;
        put_place(out, incast->kind, rs_sim_incast_place(incast));
        put_set(out, "receivers", &incast->receivers);
    }
    rs_put_object_end(out);
}

void rs_sim_truth_json(const rs_sim_job *job, const rs_sim_truth *truth, FILE *file)
{
    rs_json_writer out = {.file = file};
    rs_put_object(&out, NULL);
    rs_put_int(&out, "schema", 1);
    rs_put_bool(&out, "simulated", true);
    put_parameters(&out, job);
    rs_put_int(&out, "rank_count", rs_sim_world_size(job));
    rs_put_us(&out, "step_us", truth->step_ns);
    rs_put_array(&out, "faults");
    for (size_t i = 0; i < job->faults.count; i++)
        put_fault(&out, job, &job->faults.at[i], &truth->faults.at[i]);
    rs_put_array_end(&out);
    rs_put_array(&out, "episodes");
    RS_EACH (const rs_sim_episode, episode, truth->episodes)
        put_episode(&out, episode);
    rs_put_array_end(&out);
    rs_put_array(&out, "hosts");
    for (int32_t host = 0; host < rs_sim_host_count(job); host++) {
        rs_put_object(&out, NULL);
        rs_put_int(&out, "host", host);
        rs_put_int(&out, "first_rank", host * job->ranks_per_host);
        rs_put_us(&out, "clock_offset_us", rs_sim_host_clock_ns(job, host));
        rs_put_object_end(&out);
    }
    rs_put_array_end(&out);
    rs_put_array(&out, "warnings");
    rs_put_array_end(&out);
    rs_put_object_end(&out);
}
