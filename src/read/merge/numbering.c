#include "base/names.h"
#include "base/sort.h"
#include "read/merge/reconcile.h"
#include "read/parallel_metadata.h"

int32_t rs_rank_in_path(const char *path)
{
    int32_t rank = RS_NO_RANK;
    rs_str rest = rs_str_of(path);
    for (int level = 0; level < 3 && rank == RS_NO_RANK; level++, rest = rs_path_parent(rest))
        if (!level || rs_str_starts_nocase(rs_path_name(rest), "rank"))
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

void rs_number_ranks(rs_cluster *cluster, rs_log *log)
{
    rs_arena scratch = {0};
    rs_names taken = {.arena = &scratch};
    RS_VEC(rs_rank *) unnumbered = {0};
    RS_EACH (rs_rank, rank, cluster->ranks)
        rs_names_add(&taken, RS_KEY(rank->id));
    RS_EACH (rs_rank, rank, cluster->ranks) {
        int32_t named = rank->id == RS_NO_RANK ? rs_rank_in_path(rank->path) : RS_NO_RANK;
        /* A profile's folder that names a recorded rank is another capture of it. */
        bool usable = named != RS_NO_RANK && (rs_names_add_new(&taken, RS_KEY(named)) ||
                                              (rank->format != RS_FORMAT_KINETO &&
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
        while (!repeats && !rs_names_add_new(&taken, RS_KEY(next)))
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
