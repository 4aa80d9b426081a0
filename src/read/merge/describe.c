#include "base/names.h"
#include "base/sort.h"
#include "read/merge/reconcile.h"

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
            if (rs_names_add_new(&seen, RS_KEY(step->id)))
                RS_PUSH(cluster->step_ids, step->id);
    RS_SORT_BY_KEY(cluster->step_ids);
    rs_names_free(&seen);
    rs_arena_free(&scratch);
}

/* Hosts' clocks can be off too, so this proves nothing. */
static void note_distant_captures(const rs_cluster *cluster, rs_log *log)
{
    const int64_t minute_ns = INT64_C(60000000000);
    const rs_rank *first = NULL;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        if (rank->captured_ns <= 0 || !rank->steps.count)
            continue;
        first = first ? first : rank;
        if (rank->steps.at[0].id == first->steps.at[0].id &&
            rs_differ(rank->captured_ns, first->captured_ns, RS_UNKNOWN, 10 * minute_ns)) {
            rs_note(log, "distant_captures", rank->path,
                    "rank %d was captured %lld minutes apart from rank %d; unless a clock is wrong, they are "
                    "of different runs",
                    rank->id, llabs(rank->captured_ns - first->captured_ns) / minute_ns, first->id);
            return;
        }
    }
}

static void note_simulated(const rs_cluster *cluster, rs_log *log)
{
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        if (rank->simulated) {
            rs_note(log, "simulated", NULL, "this profile is simulated: `ringside simulate` wrote it");
            return;
        }
    }
}

static bool sizes_differ(const rs_sizes *a, const rs_sizes *b)
{
    return rs_differ(a->tp, b->tp, 0, 0) || rs_differ(a->pp, b->pp, 0, 0) || rs_differ(a->dp, b->dp, 0, 0) ||
           rs_differ(a->cp, b->cp, 0, 0) || rs_differ(a->ep, b->ep, 0, 0);
}

void rs_describe_cluster(rs_cluster *cluster, rs_log *log)
{
    const rs_rank *stranger = NULL;
    cluster->format = cluster->ranks.at[0].format;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        cluster->format = rank->format == cluster->format ? cluster->format : RS_FORMAT_MIXED;
        cluster->data_bytes += rank->data_bytes;
        bool has_sizes = rank->sizes.tp && rank->sizes.pp && rank->sizes.dp;
        if (has_sizes && (!cluster->sizes.tp || (!cluster->sizes.ep && rank->sizes.ep &&
                                                 !sizes_differ(&rank->sizes, &cluster->sizes))))
            cluster->sizes = rank->sizes;
        if (!cluster->world_size)
            cluster->world_size = rank->world_size;
        if (rs_differ(rank->world_size, cluster->world_size, 0, 0) ||
            sizes_differ(&rank->sizes, &cluster->sizes))
            stranger = stranger ? stranger : rank;
    }
    if (stranger)
        rs_warn(log, stranger->path,
                "rank %d records other parallel sizes or another world size than the ranks before it; are "
                "these two jobs? Give the paths of one only",
                stranger->id);
    note_simulated(cluster, log);
    list_steps(cluster);
    note_distant_captures(cluster, log);
    warn_of_missing_ranks(cluster, log);
}
