#include "simulate/write/capture.h"

#include "simulate/noise.h"

static void add_step(rs_sim_capture *capture, int32_t step, int32_t sequences[RS_SIM_ROLES])
{
    const rs_sim_timeline *timeline = capture->timeline;
    const rs_sim_program *program = &timeline->programs[rs_sim_stage_of(capture->job, capture->rank)];
    int64_t clock_ns = capture->clock_ns;
    rs_sim_host_step host =
        timeline->host_steps[(size_t)capture->rank * (size_t)(capture->job->steps + 1) + (size_t)step];
    RS_PUSH(capture->steps, (rs_sim_host_step){host.start_ns + clock_ns, host.end_ns + clock_ns});
    capture->end_ns = rs_max(capture->end_ns, host.end_ns + clock_ns);
    RS_EACH (const rs_sim_instruction, each, *program) {
        const rs_sim_event *event =
            &timeline->events[capture->rank][(size_t)step * program->count + (size_t)each->place];
        if (!event->end_ns)
            continue;
        rs_sim_record record = {
            each,
            rs_sim_kernel_load(capture->job, &timeline->conditions[step], capture->rank, each),
            event->launch_ns + clock_ns,
            event->start_ns + clock_ns,
            event->end_ns + clock_ns,
            step,
            0,
            NULL};
        if (each->communicates) {
            /* A planted send takes no number from the collectives, whose names must agree between ranks. */
            record.sequence = each->op.planted ? step - 1 : sequences[each->op.role]++;
            record.meeting = &timeline->meetings.at[event->meeting];
        }
        RS_PUSH(capture->records, record);
        capture->start_ns = rs_min(capture->start_ns, host.start_ns + clock_ns);
        capture->end_ns = rs_max(capture->end_ns, record.end_ns);
    }
}

rs_sim_capture rs_sim_capture_of(const rs_sim_timeline *timeline, int32_t rank)
{
    enum { FIRST_PROCESS = 40000 };
    const rs_sim_job *job = timeline->job;
    rs_sim_capture capture = {.job = job,
                              .timeline = timeline,
                              .rank = rank,
                              .device = rs_sim_device_of(job, rank),
                              .host = rs_sim_host_of(job, rank),
                              .process = FIRST_PROCESS + rank,
                              .clock_ns = RS_SIM_START_NS + rs_sim_rank_clock_ns(job, rank),
                              .start_ns = INT64_MAX};
    for (rs_sim_role role = RS_SIM_WORLD; role < RS_SIM_ROLES; role++) {
        rs_sim_group members = rs_sim_group_of(job, role, rank);
        capture.groups[role] =
            (rs_sim_membership){rs_sim_has_group(job, role, rank), members,
                                rs_sim_group_number(job, role, rank), rs_sim_position(&members, rank)};
    }
    int32_t sequences[RS_SIM_ROLES] = {0};
    for (int32_t step = 1; step <= job->steps; step++)
        add_step(&capture, step, sequences);
    return capture;
}

void rs_sim_capture_free(rs_sim_capture *capture)
{
    RS_FREE(capture->steps);
    RS_FREE(capture->records);
}

void rs_sim_print_members(FILE *file, const rs_sim_group *group, int32_t most)
{
    int32_t size = rs_sim_group_size(group);
    for (int32_t i = 0; i < size && i < most; i++)
        fprintf(file, "%s%d", i ? ", " : "[", rs_sim_member(group, i));
    fputs(size > most ? ", ...]" : "]", file);
}
