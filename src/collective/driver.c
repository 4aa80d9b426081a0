/* The eleven programs: a sweep over sizes, and HCCL Test's table. */
#include "base/log.h"
#include "collective/message.h"
#include "collective/results.h"
#include "collective/sweep.h"
#include "launch/interrupt.h"

#include <inttypes.h>

static bool is_printer(const rs_run *run)
{
    return run->world.rank == run->settings.root;
}

static void warn_of_idle_options(rs_run *run)
{
    rs_settings *s = &run->settings;
    const rs_backend *backend = &run->backend;
    rs_backend_ignore(backend, &(bool){s->has_step && s->step_factor > 0}, "-i", "-f is given too, and wins");
    rs_backend_ignore(backend, &(bool){s->has_op && !s->collective->reduces}, "-o",
                      "this collective reduces nothing");
    if (!s->collective->varies)
        rs_backend_ignore(backend, &s->uneven, "--uneven",
                          "only the v programs take blocks of unequal length");
}

static bool plan(rs_run *run)
{
    const rs_settings *s = &run->settings;
    warn_of_idle_options(run);
    rs_sweep sweep = rs_sweep_of(s, run->world.size);
    rs_call call = rs_call_of(run);
    rs_call_lay_out(&call, rs_sweep_largest(&sweep));
    /* Rounding can give an uneven block one more element at a smaller size. */
    double slack = s->uneven ? (double)s->type->width : 0;
    double bytes[] = {(double)call.send_bytes + slack,
                      (double)call.recv_bytes + slack + (s->check ? 2 * RS_GUARD_BYTES : 0)};
    rs_call_free(&call);
    rs_world_maximum(&run->world, bytes, RS_COUNT(bytes));
    run->backend.send_bytes = (uint64_t)bytes[0];
    run->backend.recv_bytes = (uint64_t)bytes[1];
    return s->root < run->world.size ||
           rs_fail(&run->err, RS_ERR_USAGE, "[-r,--root] is %d, but the ranks are 0 to %d", s->root,
                   run->world.size - 1);
}

static void announce(const rs_run *run)
{
    rs_sweep sweep = rs_sweep_of(&run->settings, run->world.size);
    if (is_printer(run))
        printf("the minbytes is %" PRIu64 ", maxbytes is %" PRIu64 ", iters is %d, warmup_iters is %d\n",
               sweep.first_bytes, sweep.bound_bytes, run->settings.iters, run->settings.warmup_iters);
}

/* It starts as HCCL Test's line does, for those who search their logs for that. */
static void tell_wrong_rank(const rs_run *run, const rs_row *row, int rank)
{
    const rs_verdict *verdict = &row->ranks[rank].verdict;
    char expected[RS_ELEMENT_TEXT_SIZE], actual[RS_ELEMENT_TEXT_SIZE], origin[64] = "", device[32] = "";
    rs_element_show(run->settings.type, verdict->expected, expected);
    rs_element_show(run->settings.type, verdict->actual, actual);
    if (verdict->is_outside)
        snprintf(origin, sizeof origin, ", which is outside the output,");
    else if (verdict->from >= 0)
        snprintf(origin, sizeof origin, ", from rank %d,", verdict->from);
    if (run->devices[rank] >= 0)
        snprintf(device, sizeof device, ", device %d", run->devices[rank]);
    rs_say("local rank_id %d, check result failed, on %s%s at size %" PRIu64 ": %" PRIu64
           " wrong element%s; the first, at index %" PRId64 "%s should be %s but is %s",
           rank, run->world.members[rank].host, device, row->size_bytes, verdict->wrong_count,
           rs_plural(verdict->wrong_count), verdict->index, *origin ? origin : ",", expected, actual);
}

static void tell_wrong_ranks(const rs_run *run, const rs_row *row)
{
    enum { MOST_TOLD = 64 };
    rs_arena arena = {0};
    bool *is_wrong = rs_arena_alloc(&arena, (size_t)run->world.size, sizeof *is_wrong);
    int told = 0;
    for (int rank = 0; rank < run->world.size; rank++) {
        is_wrong[rank] = row->ranks[rank].verdict.wrong_count > 0;
        if (is_wrong[rank] && told++ < (run->settings.check > 1 ? MOST_TOLD : 1))
            tell_wrong_rank(run, row, rank);
    }
    if (row->wrong_rank_count > 1)
        rs_say("  in all, %" PRIu64 " wrong elements on ranks %s%s", row->wrong_count,
               rs_chosen_ranks_text(&arena, is_wrong, run->world.size),
               run->settings.check > 1 ? "" : "; -c 2 lists them");
    rs_arena_free(&arena);
}

typedef struct {
    uint64_t rows, wrong_rows, slow_rows;
} tally;

static void print_row(const rs_run *run, const rs_row *row, bool is_first, bool is_slow)
{
    const rs_settings *s = &run->settings;
    if (is_first)
        printf("data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:\n");
    printf("%-17" PRIu64 " | %-14.2f | %-20.5f | %s\n", row->size_bytes, row->time_us, row->alg_gb_per_s,
           row->check ? row->check : "NULL");
    if (s->timestamps)
        rs_say("%s size %" PRIu64 ": %.2f us, %.5f GB/s, slowest rank %d with %.2f us, check %s",
               row->at.text, row->size_bytes, row->time_us, row->alg_gb_per_s, row->slowest_rank,
               row->rank_us.max, row->check ? row->check : "off");
    if (row->wrong_count)
        tell_wrong_ranks(run, row);
    if (is_slow)
        rs_say("Error: [--min-bandwidth] size %" PRIu64
               " reached %.5f GB/s, below the floor of %g GB/s; link_scan "
               "looks for the cause",
               row->size_bytes, row->alg_gb_per_s, s->floor_gb_per_s);
}

static bool sweep_sizes(rs_run *run, rs_results *results, tally *seen)
{
    const rs_settings *s = &run->settings;
    rs_sweep sweep = rs_sweep_of(s, run->world.size);
    uint64_t largest = rs_sweep_largest(&sweep);
    rs_meter meter = rs_meter_make(run);
    bool ok = true, is_over = false, soaks = !sweep.step_bytes && sweep.factor == 0;
    if (soaks)
        rs_postpone_interrupts();
    for (uint64_t size = sweep.first_bytes; ok && size && !is_over; size = rs_sweep_next(&sweep, size)) {
        rs_row row;
        if (!(ok = rs_meter_measure(&meter, size, &row)))
            break;
        is_over = row.is_last;
        if (is_over && size < largest)
            rs_world_warn(&run->world, "--duration has ended the sweep before its larger sizes");
        /* The last size that --duration leaves is judged too, so that the floor cannot go unchecked. */
        bool is_slow = (size == largest || is_over) && row.alg_gb_per_s < s->floor_gb_per_s;
        if (is_printer(run))
            print_row(run, &row, !seen->rows, is_slow);
        *seen = (tally){seen->rows + 1, seen->wrong_rows + (row.wrong_count > 0), seen->slow_rows + is_slow};
        ok = rs_run_agree(run, rs_results_add(results, &row, &run->err));
    }
    if (soaks)
        rs_stop_heeding_interrupts();
    rs_meter_free(&meter);
    return ok;
}

static bool measure(rs_run *run, rs_exit_code *code)
{
    rs_results results = {0};
    tally seen = {0};
    bool ok = rs_run_agree(run, !is_printer(run) || rs_results_open(&results, run, &run->err)) &&
              sweep_sizes(run, &results, &seen);
    if (seen.wrong_rows && is_printer(run))
        rs_say("Error: the check failed in %" PRIu64 " of %" PRIu64 " row%s", seen.wrong_rows, seen.rows,
               rs_plural(seen.rows));
    *code = !ok               ? RS_EXIT_BACKEND
            : seen.wrong_rows ? RS_EXIT_WRONG_DATA
            : seen.slow_rows  ? RS_EXIT_TOO_SLOW
                              : RS_EXIT_PASSED;
    bool closed = rs_results_close(&results, *code, ok ? &run->err : &(rs_error){0});
    return ok && rs_run_agree(run, closed);
}

const rs_program rs_sweep_program = {plan, announce, measure};
