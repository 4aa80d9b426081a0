#include "read/merge/reconcile.h"

#include "base/sort.h"
#include "read/facts.h"

static int by_id_and_time(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_rank *x = a, *y = b;
    if (x->id != y->id || x->captured_ns != y->captured_ns || !x->steps.count || !y->steps.count)
        return x->id != y->id ? RS_ORDER(x->id, y->id) : RS_ORDER(x->captured_ns, y->captured_ns);
    return RS_ORDER(x->steps.at[0].id, y->steps.at[0].id);
}

/* Between two windows lie the steps that were skipped, and the hours that parsing the first can take. */
static bool follows_in_time(const rs_rank *run, const rs_rank *window)
{
    const double longest_pause_ns = 6 * 3600e9, slowdown = 10;
    double steps = (double)RS_LAST(window->steps)->id - (double)run->steps.at[0].id;
    double step_ns = (double)rs_max(rs_step_total_ns(&run->steps.at[0]), 0);
    return run->captured_ns <= 0 || window->captured_ns <= 0 ||
           (double)(window->captured_ns - run->captured_ns) <= longest_pause_ns + slowdown * steps * step_ns;
}

/* A later window continues a run when its steps come later, and nothing shows another process. */
static bool continues(const rs_rank *run, const rs_rank *window)
{
    const int64_t clock_slack_ns = INT64_C(60000000000);
    if (!run->steps.count || !window->steps.count || run->steps.at[0].id == RS_NO_STEP ||
        window->steps.at[0].id <= RS_LAST(run->steps)->id)
        return false;
    return run->format == window->format && follows_in_time(run, window) &&
           (!run->settings || !window->settings || run->settings == window->settings) &&
           !rs_differ(run->process_id, window->process_id, RS_UNKNOWN, 0) &&
           !rs_differ(run->device, window->device, RS_NO_RANK, 0) &&
           !rs_differ(run->world_size, window->world_size, 0, 0) &&
           !rs_differ(run->boot_ns, window->boot_ns, RS_UNKNOWN, clock_slack_ns) &&
           !(run->host_id && window->host_id && strcmp(run->host_id, window->host_id) != 0);
}

#define APPEND(type, to, from) \
    RS_EACH (type, item, from) \
    RS_PUSH(to, *item)

static void join_window(rs_rank *run, rs_rank *window, rs_log *log)
{
    rs_note(log, "joined_windows", window->path, "it continues %s, and is joined to it", run->path);
    APPEND(rs_step, run->steps, window->steps);
    APPEND(rs_comm_op, run->comm_ops, window->comm_ops);
    APPEND(rs_link, run->links, window->links);
    APPEND(rs_operator, run->operators, window->operators);
    APPEND(rs_step_work, run->kernels.steps, window->kernels.steps);
    APPEND(rs_kernel_total, run->kernels.totals, window->kernels.totals);
    APPEND(rs_op_context, run->kernels.contexts, window->kernels.contexts);
    APPEND(int64_t, run->kernels.products_ns, window->kernels.products_ns);
    APPEND(rs_task_wait, run->waits, window->waits);
    APPEND(rs_event_source, run->sources, window->sources);
    APPEND(rs_transit, run->transits, window->transits);
    APPEND(rs_transit_volume, run->volumes, window->volumes);
    APPEND(rs_matrix_cell, run->matrix, window->matrix);
    APPEND(rs_sending, run->sendings, window->sendings);
    APPEND(rs_port_sample, run->port, window->port);
    APPEND(rs_expert_kernel, run->expert_kernels, window->expert_kernels);
    APPEND(rs_layer_mark, run->layer_marks, window->layer_marks);
    run->capture_length_ns = rs_add(run->capture_length_ns, window->capture_length_ns);
    run->data_bytes += window->data_bytes;
    /* A bubble needs every window's receives; links and operators are shown as far as they go. */
    run->parts = (run->parts | window->parts) & ~((run->parts ^ window->parts) & RS_PART_RECEIVES);
    run->pack = run->pack ? run->pack : window->pack;
    run->damaged |= window->damaged;
    rs_rank_fill_identity(run, window);
    rs_rank_free(window);
}

static void join_windows(rs_cluster *cluster, rs_log *log)
{
    rs_rank *ranks = cluster->ranks.at;
    size_t kept = 0;
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        size_t run = kept;
        while (run && ranks[run - 1].id == ranks[i].id && !continues(&ranks[run - 1], &ranks[i]))
            run--;
        if (run && ranks[run - 1].id == ranks[i].id)
            join_window(&ranks[run - 1], &ranks[i], log);
        else
            ranks[kept++] = ranks[i];
    }
    cluster->ranks.count = kept;
}

/* The median time of the ranks that were captured only once; with none, later than any. */
static int64_t time_of_the_rest(const rs_cluster *cluster)
{
    RS_VEC(int64_t) times = {0};
    const rs_rank *ranks = cluster->ranks.at;
    for (size_t i = 0; i < cluster->ranks.count; i++)
        if (ranks[i].captured_ns > 0 && !(i && ranks[i - 1].id == ranks[i].id) &&
            !(i + 1 < cluster->ranks.count && ranks[i + 1].id == ranks[i].id))
            RS_PUSH(times, ranks[i].captured_ns);
    RS_SORT_BY_KEY(times);
    int64_t median = times.count ? times.at[times.count / 2] : INT64_MAX;
    RS_FREE(times);
    return median;
}

static bool has_figures(const rs_rank *rank)
{
    return rank->steps.count && rs_known(rank->steps.at[0].computing_ns);
}

static bool is_better(const rs_rank *rank, const rs_rank *than, int64_t reference_ns)
{
    if (has_figures(rank) != has_figures(than))
        return has_figures(rank);
    return llabs(reference_ns - rs_max(rank->captured_ns, 0)) <
           llabs(reference_ns - rs_max(than->captured_ns, 0));
}

static void choose_captures(rs_cluster *cluster, rs_log *log)
{
    int64_t reference_ns = time_of_the_rest(cluster);
    rs_rank *ranks = cluster->ranks.at;
    size_t kept = 0;
    for (size_t first = 0, last; first < cluster->ranks.count; first = last) {
        size_t best = first;
        for (last = first; last < cluster->ranks.count && ranks[last].id == ranks[first].id; last++)
            best = is_better(&ranks[last], &ranks[best], reference_ns) ? last : best;
        for (size_t i = first; i < last; i++) {
            if (i == best)
                continue;
            if (ranks[i].steps.count)
                rs_warn(log, ranks[i].path,
                        "rank %d was captured more than once: this capture is left out, and %s is used. To "
                        "choose, give the paths of one capture only",
                        ranks[i].id, ranks[best].path);
            rs_rank_free(&ranks[i]);
        }
        ranks[kept++] = ranks[best];
    }
    cluster->ranks.count = kept;
}

void rs_reconcile_ranks(rs_cluster *cluster, rs_log *log)
{
    rs_number_ranks(cluster, log);
    RS_SORT(cluster->ranks, by_id_and_time, NULL);
    join_windows(cluster, log);
    choose_captures(cluster, log);
}
