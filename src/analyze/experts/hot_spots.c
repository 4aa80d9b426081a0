#include "analyze/experts/hot_spots.h"

#include "analyze/experts/hot_spots_rows.h"
#include "base/names.h"

#include <math.h>

enum { LONGEST_LIST = 40 };

/* A map in the making. Ranks that run the same layers are a team, and share their rows. */
typedef struct {
    const rs_cluster *cluster;
    rs_pass_kind pass;
    rs_row_times *times; /* of each rank */
    uint32_t *teams;     /* the same */
    size_t fewest_laps;
    rs_log *log;
} survey;

static const char *lap_name(const survey *s)
{
    return s->pass == RS_UNTOLD_PASS ? "steps" : s->pass == RS_PREFILL ? "prefill passes" : "decode passes";
}

/* Pipeline stages run other layers, in another order. Where they are unknown, that order tells them apart. */
static uint64_t team_key(const rs_rank *rank)
{
    uint64_t key = (uint64_t)rank->stage;
    bool in_pipeline = false;
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        if (rank->stage != RS_NO_RANK || op->step != rank->comm_ops.at->step)
            break;
        in_pipeline |= rs_comm_is_point_to_point(op->kind);
        if (op->kind == RS_COMM_ALL_TO_ALL || rs_comm_is_point_to_point(op->kind))
            key = key * 1099511628211u + op->kind;
    }
    return in_pipeline ? key : (uint64_t)rank->stage;
}

/* Fills in where each team's rows begin, and one entry more. A rank with other rows than the most of its team
 * loses them. */
static void lay_out_rows(survey *s, size_t *first_rows)
{
    size_t count = s->cluster->ranks.count, *votes = rs_alloc(count, sizeof *votes), *rows = first_rows + 1;
    for (size_t i = 0; i < count; i++) {
        size_t team = s->teams[i], own = s->times[i].times_ns.count;
        /* A rank whose only pass began before the capture has too few layers, whatever the others have. */
        if (s->pass == RS_UNTOLD_PASS ? own && !votes[team] : own > rows[team])
            rows[team] = own;
        if (own)
            votes[team] = own == rows[team] ? votes[team] + 1 : votes[team] - 1;
    }
    s->fewest_laps = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        rs_row_times *own = &s->times[i];
        bool has_time = false;
        RS_EACH (const int64_t, ns, own->times_ns)
            has_time |= rs_known(*ns);
        if (!has_time || own->times_ns.count != rows[s->teams[i]])
            own->times_ns.count = own->laps = 0;
        else if (own->laps < s->fewest_laps)
            s->fewest_laps = own->laps;
    }
    for (size_t team = 0; team < count; team++)
        first_rows[team + 1] += first_rows[team];
    free(votes);
}

static void tell_of_gaps(const survey *s)
{
    rs_ranks missing = {0};
    size_t dropped = 0;
    bool scaled = false;
    for (size_t i = 0; i < s->cluster->ranks.count; i++) {
        dropped += s->times[i].dropped;
        scaled |= s->times[i].laps > s->fewest_laps;
        if (!s->times[i].laps)
            RS_PUSH(missing, s->cluster->ranks.at[i].id);
    }
    rs_rank_list list = rs_rank_list_of(&s->log->arena, &missing);
    if (missing.count)
        rs_warn(s->log, NULL,
                "rank%s %s: no whole %s with grouped matrix products, so the hot-spot map has gaps; capture "
                "for longer, and keep the trace or the profiler's database",
                rs_plural(missing.count), rs_rank_list_text(&s->log->arena, &list, LONGEST_LIST),
                lap_name(s));
    if (dropped)
        rs_note(s->log, "partial_passes", NULL,
                "the hot-spot map leaves out %s that are not whole: %zu over all ranks", lap_name(s),
                dropped);
    if (scaled)
        rs_note(s->log, "scaled_passes", NULL,
                "the ranks differ in their number of whole %s, so the hot-spot map scales each to the "
                "fewest, %zu",
                lap_name(s), s->fewest_laps);
    RS_FREE(missing);
}

static rs_expert_map draw_map(const survey *s, const size_t *first_rows)
{
    size_t count = s->cluster->ranks.count, all_rows = first_rows[count];
    bool *has_experts = rs_alloc(all_rows, sizeof *has_experts);
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < s->times[i].times_ns.count; row++)
            has_experts[first_rows[s->teams[i]] + row] |= rs_known(s->times[i].times_ns.at[row]);
    rs_ranks dense = {0};
    size_t *places = rs_alloc(all_rows, sizeof *places);
    for (size_t row = 0; row < all_rows; row++) {
        places[row] = row - dense.count;
        if (!has_experts[row])
            RS_PUSH(dense, (int32_t)row);
    }
    rs_expert_map map = rs_expert_map_new((int32_t)(all_rows - dense.count), (int32_t)count);
    map.pass = s->pass;
    map.version = RS_FROM_PROFILE;
    map.layer_count = (int32_t)all_rows;
    map.dense_layers = dense;
    for (size_t i = 0; i < count; i++) {
        const rs_row_times *own = &s->times[i];
        map.ranks[i] = s->cluster->ranks.at[i].id;
        for (size_t row = 0; row < own->times_ns.count; row++)
            if (rs_known(own->times_ns.at[row]))
                map.visits[places[first_rows[s->teams[i]] + row] * count + i] =
                    llround((double)own->times_ns.at[row] * (double)s->fewest_laps / (double)own->laps);
    }
    free(has_experts);
    free(places);
    return map;
}

static bool add_map(const rs_cluster *cluster, rs_pass_kind pass, rs_expert_maps *maps, rs_log *log)
{
    size_t count = cluster->ranks.count, *first_rows = rs_alloc(count + 1, sizeof *first_rows);
    survey s = {cluster, pass, rs_alloc(count, sizeof *s.times), rs_alloc(count, sizeof *s.teams), 0, log};
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    for (size_t i = 0; i < count; i++) {
        const rs_rank *rank = &cluster->ranks.at[i];
        uint64_t key = pass == RS_UNTOLD_PASS ? team_key(rank) : 0;
        s.times[i] = pass == RS_UNTOLD_PASS ? rs_times_by_stretch(rank) : rs_times_by_layer(rank, pass);
        s.teams[i] = rs_names_add(&keys, RS_KEY(key));
    }
    lay_out_rows(&s, first_rows);
    bool found = s.fewest_laps != SIZE_MAX;
    if (found) {
        RS_PUSH(*maps, draw_map(&s, first_rows));
        tell_of_gaps(&s);
    }
    for (size_t i = 0; i < count; i++)
        RS_FREE(s.times[i].times_ns);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
    free(s.times);
    free(s.teams);
    free(first_rows);
    return found;
}

void rs_find_hot_spots(const rs_cluster *cluster, rs_expert_maps *maps, rs_log *log)
{
    bool has_marks = false, has_products = false, found;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        has_marks |= rank->layer_marks.count > 0;
        RS_EACH (const rs_expert_kernel, kernel, rank->expert_kernels)
            has_products |= kernel->role == RS_GROUPED_PRODUCT;
    }
    if (has_marks) {
        found = add_map(cluster, RS_PREFILL, maps, log);
        found |= add_map(cluster, RS_DECODE, maps, log);
    } else {
        found = add_map(cluster, RS_UNTOLD_PASS, maps, log);
    }
    if (found && !has_marks)
        rs_note(log, "expert_stretches", NULL,
                "the profile marks no layers, so the hot-spot map's rows are the stretches of a step from a "
                "dispatch to its combine, in their order; each pipeline stage has rows of its own");
    if (!found && has_products)
        rs_warn(log, NULL, "the profile has grouped matrix products, but no hot-spot map: %s",
                has_marks
                    ? "none is linked to a launch in a whole pass; capture two passes or more, with the "
                      "host's calls"
                    : "it has neither MindIE's marks of layers nor all-to-alls to tell them apart");
}

bool rs_may_have_hot_spots(const rs_cluster *cluster)
{
    RS_EACH (const rs_rank, rank, cluster->ranks)
        RS_EACH (const rs_kernel_total, total, rank->kernels.totals)
            if (total->signature->role == RS_GROUPED_PRODUCT)
                return true;
    return false;
}
