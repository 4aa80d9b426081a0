#include "collective/measure.h"

#include "base/sort.h"
#include "launch/interrupt.h"

#include <string.h>

rs_call rs_call_of(const rs_run *run)
{
    const rs_settings *s = &run->settings;
    return (rs_call){.collective = s->collective,
                     .type = s->type,
                     .op = s->op,
                     .rank = run->world.rank,
                     .rank_count = run->world.size,
                     .root = s->root,
                     .uneven = s->uneven,
                     .always_pads = s->pads_alltoall};
}

rs_meter rs_meter_make(rs_run *run)
{
    rs_meter meter = {.run = run,
                      .call = rs_call_of(run),
                      .checker = {.backend = &run->backend},
                      .start_s = rs_seconds_now(),
                      .ranks = rs_alloc((size_t)run->world.size, sizeof *meter.ranks)};
    meter.call.recv = run->backend.recv + (run->settings.check ? RS_GUARD_BYTES : 0);
    meter.call.send = rs_works_in_place(meter.call.collective) ? meter.call.recv : run->backend.send;
    return meter;
}

/* With `marked`, a mark follows each of the first so many calls. */
static bool queue_calls(rs_meter *meter, int count, int marked)
{
    rs_backend *backend = &meter->run->backend;
    rs_error *err = &meter->run->err;
    for (int done = 1; done <= count; done++) {
        if (!backend->ops->call(backend, &meter->call, err) ||
            (done <= marked && !backend->ops->mark(backend, (size_t)done, err)))
            return false;
        rs_watch_progress();
    }
    return true;
}

static bool run_calls(rs_meter *meter, int count)
{
    return queue_calls(meter, count, 0) &&
           meter->run->backend.ops->wait(&meter->run->backend, &meter->run->err);
}

/* `each_us` gets the times of the first `marked` calls. */
static bool time_calls(rs_meter *meter, int count, bool holds, double *mean_us, int marked, double *each_us)
{
    rs_backend *backend = &meter->run->backend;
    const rs_backend_ops *ops = backend->ops;
    rs_error *err = &meter->run->err;
    size_t end = (size_t)marked + 1;
    if (holds && !ops->hold(backend, err))
        return false;
    /* Ranks are not released at the same moment, and one untimed call takes that up. */
    bool ok = queue_calls(meter, holds, 0) && ops->mark(backend, 0, err) &&
              queue_calls(meter, count, marked) && ops->mark(backend, end, err);
    if (holds)
        ok = ops->release(backend, count + 1, ok ? err : &(rs_error){0}) && ok;
    if (!ok || !ops->wait(backend, err) || !ops->elapsed(backend, 0, end, mean_us, err))
        return false;
    *mean_us /= count;
    for (size_t i = 0; ok && i < (size_t)marked; i++)
        ok = ops->elapsed(backend, i, i + 1, &each_us[i], err);
    return ok;
}

static int ascending(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const double *)a, *(const double *)b);
}

/* It sorts the values. */
static rs_spread spread_of(double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    rs_sort(values, count, sizeof *values, ascending, NULL);
    return (rs_spread){values[0], sum / (double)count, values[rs_divide_up(99 * count, 100) - 1],
                       values[count - 1]};
}

static bool time_size(rs_meter *meter, rs_row *row, double *own_us)
{
    enum { MOST_HOST_MARKS = 1000000, MOST_DEVICE_MARKS = 1000 };
    rs_run *run = meter->run;
    const rs_settings *s = &run->settings;
    bool on_device = run->backend.device_count > 0, holds = row->device_time_only;
    int marked = s->json_path || s->csv_path
                     ? (int)rs_min(s->iters, on_device ? MOST_DEVICE_MARKS : MOST_HOST_MARKS)
                     : 0;
    double *each_us = rs_alloc((size_t)marked, sizeof *each_us), unused_us;
    rs_watch_phase(RS_PHASE_TIMING, row->size_bytes);
    /* An event between a device's calls takes time of its own, so there the iterations get a second pass. */
    bool ok = rs_run_agree(run, time_calls(meter, s->iters, holds, own_us, on_device ? 0 : marked, each_us));
    if (ok && marked && on_device)
        ok = rs_run_agree(run, time_calls(meter, marked, holds, &unused_us, marked, each_us));
    if (ok && marked) {
        rs_world_maximum(&run->world, each_us, (size_t)marked);
        row->iteration_us = spread_of(each_us, (size_t)marked);
    }
    free(each_us);
    return ok;
}

static bool warm_up(rs_meter *meter, rs_row *row)
{
    rs_run *run = meter->run;
    const rs_backend_ops *ops = run->backend.ops;
    rs_watch_phase(RS_PHASE_WARM_UP, row->size_bytes);
    bool ok = !ops->prepare || ops->prepare(&run->backend, &meter->call, &row->device_time_only, &run->err);
    /* A first call sets up connections, which a held stream could block. */
    return rs_run_agree(
        run, ok && run_calls(meter, (int)rs_max(run->settings.warmup_iters, row->device_time_only)));
}

static bool check_size(rs_meter *meter, uint64_t size_bytes, rs_verdict *verdict)
{
    rs_run *run = meter->run;
    rs_watch_phase(RS_PHASE_CHECKING, size_bytes);
    /* No rank may write into a peer's output before the peer has poisoned it. */
    return rs_run_agree(run, rs_check_prepare(&meter->checker, &meter->call, ++meter->seed, &run->err)) &&
           rs_run_agree(run, run_calls(meter, 1) &&
                                 rs_check_output(&meter->checker, &meter->call, verdict, &run->err));
}

static void sum_up(const rs_meter *meter, rs_row *row)
{
    const rs_settings *s = &meter->run->settings;
    int ranks = meter->call.rank_count;
    double *times_us = rs_alloc((size_t)ranks, sizeof *times_us);
    for (int rank = 0; rank < ranks; rank++) {
        const rs_rank_result *result = &meter->ranks[rank];
        times_us[rank] = result->time_us;
        row->is_last |= result->wants_end;
        if (result->time_us > meter->ranks[row->slowest_rank].time_us)
            row->slowest_rank = rank;
        row->wrong_count += result->verdict.wrong_count;
        if (result->verdict.wrong_count && !row->wrong_rank_count++)
            row->first_wrong_rank = rank;
    }
    row->rank_us = spread_of(times_us, (size_t)ranks);
    free(times_us);
    row->time_us = s->time_choice == RS_TIME_OF_ROOT ? meter->ranks[s->root].time_us
                   : s->time_choice == RS_TIME_MEAN  ? row->rank_us.mean
                                                     : row->rank_us.max;
    row->alg_gb_per_s = (double)row->moved_bytes / row->time_us / 1000;
    row->bus_gb_per_s = row->alg_gb_per_s * rs_bus_factor(s->collective, ranks);
    row->check = !s->check ? NULL : row->wrong_count ? "failed" : "success";
}

bool rs_meter_measure(rs_meter *meter, uint64_t size_bytes, rs_row *row)
{
    rs_run *run = meter->run;
    rs_call_lay_out(&meter->call, size_bytes);
    *row = (rs_row){.size_bytes = size_bytes,
                    .moved_bytes = meter->call.moved_bytes,
                    .device_time_only = run->settings.device_time_only,
                    .ranks = meter->ranks};
    rs_rank_result own;
    memset(&own, 0, sizeof own); /* its padding is sent too */
    if (!warm_up(meter, row) || !time_size(meter, row, &own.time_us) ||
        (run->settings.check && !check_size(meter, size_bytes, &own.verdict)))
        return false;
    rs_watch_phase(RS_PHASE_REPORTING, size_bytes);
    own.wants_end =
        rs_has_postponed_interrupt() ||
        (run->settings.duration_s > 0 && rs_seconds_now() - meter->start_s >= run->settings.duration_s);
    rs_world_all_gather(&run->world, &own, sizeof own, meter->ranks);
    row->at = rs_date_now();
    sum_up(meter, row);
    return true;
}

void rs_meter_free(rs_meter *meter)
{
    rs_call_free(&meter->call);
    rs_checker_free(&meter->checker);
    free(meter->ranks);
}
