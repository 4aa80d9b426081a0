#include "read/merge/reconcile.h"

#include "base/names.h"
#include "base/sort.h"
#include "read/facts.h"
#include "read/parallel_metadata.h"

/* "rank3" in the name of the file or folder, or of the two folders above it. */
static int32_t rank_in_path(const char *path)
{
    int32_t rank = RS_NO_RANK;
    rs_str rest = rs_str_of(path);
    for (int level = 0; level < 3 && rank == RS_NO_RANK; level++, rest = rs_path_parent(rest))
        rank = rs_rank_in_name(rs_path_name(rest));
    return rank;
}

static bool is_located(const rs_rank *rank)
{
    return rank->host_id && rank->device != RS_NO_RANK && rank->format != RS_FORMAT_KINETO;
}

/* As the vendor numbers bare msprof output. Ranks with no host keep the order of their paths. */
static int by_host_and_device(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_rank *x = *(rs_rank *const *)a, *y = *(rs_rank *const *)b;
    if (!is_located(x) || !is_located(y))
        return is_located(y) - is_located(x);
    int order = strverscmp(x->host_id, y->host_id);
    return order ? order : RS_ORDER(x->device, y->device);
}

static bool claim(rs_names *taken, int32_t id)
{
    size_t known = taken->texts.count;
    return rs_names_add(taken, RS_KEY(id)) == known;
}

static void number_ranks(rs_cluster *cluster, rs_log *log)
{
    rs_arena scratch = {0};
    rs_names taken = {.arena = &scratch};
    RS_VEC(rs_rank *) unnumbered = {0};
    RS_EACH (rs_rank, rank, cluster->ranks)
        claim(&taken, rank->id);
    RS_EACH (rs_rank, rank, cluster->ranks) {
        int32_t named = rank->id == RS_NO_RANK ? rank_in_path(rank->path) : RS_NO_RANK;
        /* A profile's folder that names a recorded rank is another capture of it. */
        bool usable = named != RS_NO_RANK &&
                      (claim(&taken, named) || (rank->format != RS_FORMAT_KINETO &&
                                                (rank == cluster->ranks.at || rank[-1].path != rank->path)));
        if (usable) {
            rank->id = named;
            rs_warn(log, rank->path, "it records no rank; rank %d is assumed from its path", named);
        } else if (rank->id == RS_NO_RANK) {
            RS_PUSH(unnumbered, rank);
        }
    }
    RS_SORT(unnumbered, by_host_and_device, NULL);
    int32_t next = 0;
    for (size_t i = 0; i < unnumbered.count; i++) {
        rs_rank *rank = unnumbered.at[i];
        bool repeats = i && is_located(rank) && by_host_and_device(&unnumbered.at[i - 1], &rank, NULL) == 0;
        while (!repeats && !claim(&taken, next))
            next++;
        rank->id = next;
        rs_warn(log, rank->path,
                "it records no rank; rank %d is assumed%s. To number it yourself, put rank<N> in its name",
                next,
                unnumbered.count == 1 ? ""
                : is_located(rank)    ? ", by order of host and device"
                                      : ", by order of path");
    }
    RS_FREE(unnumbered);
    rs_names_free(&taken);
    rs_arena_free(&scratch);
}

static int by_id_and_time(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_rank *x = a, *y = b;
    if (x->id != y->id || x->captured_ns != y->captured_ns || !x->steps.count || !y->steps.count)
        return x->id != y->id ? RS_ORDER(x->id, y->id) : RS_ORDER(x->captured_ns, y->captured_ns);
    return RS_ORDER(x->steps.at[0].id, y->steps.at[0].id);
}

static bool differ(int64_t a, int64_t b, int64_t unknown, int64_t tolerance)
{
    return a != unknown && b != unknown && (a > b ? a - b : b - a) > tolerance;
}

/* A later window continues a run when its steps come later, and nothing shows another process. */
static bool continues(const rs_rank *run, const rs_rank *window)
{
    const int64_t clock_slack_ns = INT64_C(60000000000);
    if (!run->steps.count || !window->steps.count || run->steps.at[0].id == RS_NO_STEP ||
        window->steps.at[0].id <= RS_LAST(run->steps)->id)
        return false;
    return run->format == window->format && !differ(run->process_id, window->process_id, RS_UNKNOWN, 0) &&
           !differ(run->device, window->device, RS_NO_RANK, 0) &&
           !differ(run->world_size, window->world_size, 0, 0) &&
           !differ(run->boot_ns, window->boot_ns, RS_UNKNOWN, clock_slack_ns) &&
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
    run->capture_length_ns = rs_add(run->capture_length_ns, window->capture_length_ns);
    run->data_bytes += window->data_bytes;
    /* A bubble needs every window's receives; links and operators are shown as far as they go. */
    run->parts = (run->parts | window->parts) & ~((run->parts ^ window->parts) & RS_PART_RECEIVES);
    rs_rank_fill_identity(run, window);
    rs_rank_free(window);
}

static void join_windows(rs_cluster *cluster, rs_log *log)
{
    rs_rank *ranks = cluster->ranks.at;
    size_t kept = 0;
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        if (kept && ranks[kept - 1].id == ranks[i].id && continues(&ranks[kept - 1], &ranks[i]))
            join_window(&ranks[kept - 1], &ranks[i], log);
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
    number_ranks(cluster, log);
    RS_SORT(cluster->ranks, by_id_and_time, NULL);
    join_windows(cluster, log);
    choose_captures(cluster, log);
}

static void warn_of_missing_ranks(rs_cluster *cluster, rs_log *log)
{
    enum { LONGEST_LIST = 60 };
    /* Without a world size, only a gap shows that a rank is missing. */
    int32_t expected = (int32_t)rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
    if ((size_t)expected == cluster->ranks.count || (!cluster->world_size && cluster->ranks.count == 1))
        return;
    rs_ranks missing = {0};
    for (int32_t id = 0; id < expected; id++)
        if (!rs_cluster_rank(cluster, id))
            RS_PUSH(missing, id);
    rs_arena scratch = {0};
    rs_rank_list list = rs_rank_list_of(&scratch, &missing);
    rs_warn(log, NULL,
            "%zu of %s%d ranks %s missing (%s), and the figures cover only the rest; add the missing "
            "profiles if you have them",
            missing.count, cluster->world_size >= expected ? "" : "at least ", expected,
            missing.count == 1 ? "is" : "are", rs_rank_list_text(&scratch, &list, LONGEST_LIST));
    rs_arena_free(&scratch);
    RS_FREE(missing);
}

static void list_steps(rs_cluster *cluster)
{
    rs_arena scratch = {0};
    rs_names seen = {.arena = &scratch};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        RS_EACH (const rs_step, step, rank->steps)
            if (rs_names_add(&seen, RS_KEY(step->id)) == cluster->step_ids.count)
                RS_PUSH(cluster->step_ids, step->id);
    RS_SORT_BY_KEY(cluster->step_ids);
    rs_names_free(&seen);
    rs_arena_free(&scratch);
}

static bool sizes_differ(const rs_sizes *a, const rs_sizes *b)
{
    return differ(a->tp, b->tp, 0, 0) || differ(a->pp, b->pp, 0, 0) || differ(a->dp, b->dp, 0, 0) ||
           differ(a->cp, b->cp, 0, 0) || differ(a->ep, b->ep, 0, 0);
}

void rs_describe_cluster(rs_cluster *cluster, rs_log *log)
{
    const rs_rank *stranger = NULL;
    cluster->format = cluster->ranks.at[0].format;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        cluster->format = rank->format == cluster->format ? cluster->format : RS_FORMAT_MIXED;
        cluster->data_bytes += rank->data_bytes;
        if (!cluster->sizes.tp ||
            (!cluster->sizes.ep && rank->sizes.ep && !sizes_differ(&rank->sizes, &cluster->sizes)))
            cluster->sizes = rank->sizes;
        if (!cluster->world_size)
            cluster->world_size = rank->world_size;
        if (differ(rank->world_size, cluster->world_size, 0, 0) ||
            sizes_differ(&rank->sizes, &cluster->sizes))
            stranger = stranger ? stranger : rank;
    }
    if (stranger)
        rs_warn(log, stranger->path,
                "rank %d records other parallel sizes or another world size than the ranks before it; are "
                "these two jobs? Give the paths of one only",
                stranger->id);
    list_steps(cluster);
    warn_of_missing_ranks(cluster, log);
}
