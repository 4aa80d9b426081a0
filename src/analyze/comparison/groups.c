/* groups.c: the time in each group and kind of group. Names and ids change from run to run, so groups are
 * matched by their members and kind. */
#include "analyze/comparison/runs.h"

#include "base/names.h"
#include "base/sort.h"

/* Summed over the members; each rank's own time is a mean over its steps. */
typedef struct {
    double time_ns, known_ns, waiting_ns;
    uint32_t members, last_member;
} sums;

typedef struct {
    const char *kind;
    rs_rank_list ranks;
    sums of[RS_SIDE_COUNT];
} entry;

typedef struct {
    rs_names keys;
    RS_VEC(entry) entries;
} table;

static rs_str key_of(rs_arena *arena, const rs_rank_list *ranks, const char *kind)
{
    rs_ranks set = {0};
    for (int32_t i = 0; i < ranks->count; i++)
        RS_PUSH(set, rs_rank_list_at(ranks, i));
    rs_ranks_make_set(&set);
    rs_rank_list sorted = rs_rank_list_of(arena, &set);
    RS_FREE(set);
    return rs_str_of(
        rs_arena_format(arena, "%s %s", rs_rank_list_text(arena, &sorted, SIZE_MAX), kind ? kind : ""));
}

bool rs_have_same_groups(const rs_compared *runs)
{
    rs_arena scratch = {0};
    rs_names all = {.arena = &scratch};
    size_t counts[RS_SIDE_COUNT];
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        rs_names own = {.arena = &scratch};
        for (size_t g = 0; g < runs[side].cluster->groups.count; g++) {
            rs_str key = key_of(&scratch, &runs[side].matching->groups[g].members, NULL);
            rs_names_add(&own, key);
            rs_names_add(&all, key);
        }
        counts[side] = own.texts.count;
        rs_names_free(&own);
    }
    bool same = counts[RS_BASELINE] == all.texts.count && counts[RS_NEW] == all.texts.count;
    rs_names_free(&all);
    rs_arena_free(&scratch);
    return same;
}

static uint32_t entry_for(table *t, rs_str key, const char *kind, rs_rank_list ranks)
{
    uint32_t index = rs_names_add(&t->keys, key);
    if (index == t->entries.count)
        RS_PUSH(t->entries, (entry){.kind = kind, .ranks = ranks});
    else if (!t->entries.at[index].kind)
        t->entries.at[index].kind = kind;
    return index;
}

static void add_call(const rs_compared *run, sums *sum, const rs_call *call, double weight)
{
    sum->members += sum->last_member != call->rank + 1;
    sum->last_member = call->rank + 1;
    sum->time_ns += weight * rs_call_length(call);
    if (rs_knows_waiting(run, call)) {
        sum->known_ns += weight * rs_call_length(call);
        sum->waiting_ns += weight * call->wait_ns;
    }
}

static void add_rank(const rs_compared *run, rs_side side, uint32_t rank, const uint32_t *places, table *t)
{
    double steps = 0;
    for (uint32_t step = 0; step < run->chain->step_count; step++)
        steps += rs_counts_step(run, step) && rs_leg_at(run->chain, rank, step)->call_count;
    for (uint32_t i = run->matching->first_call[rank]; i < run->matching->first_call[rank + 1]; i++) {
        const rs_call *call = &run->matching->calls.at[i];
        if (rs_counts_step(run, call->step) && call->group != RS_NONE && places[call->group] != RS_NONE)
            add_call(run, &t->entries.at[places[call->group]].of[side], call, 1 / steps);
    }
}

/* Where one side does not know a group's kind, its members alone decide. */
static void fill(const rs_compared *runs, bool by_kind, table *t)
{
    rs_arena *arena = t->keys.arena;
    rs_names kindless = {.arena = arena};
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        for (size_t g = 0; g < runs[side].cluster->groups.count; g++)
            if (!runs[side].matching->groups[g].kind)
                rs_names_add(&kindless, key_of(arena, &runs[side].matching->groups[g].members, NULL));
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        const rs_compared *run = &runs[side];
        uint32_t *places = rs_alloc(run->cluster->groups.count, sizeof *places);
        for (size_t g = 0; g < run->cluster->groups.count; g++) {
            const rs_group *group = &run->matching->groups[g];
            if (by_kind) {
                places[g] = group->kind ? entry_for(t, rs_str_of(group->kind), group->kind, (rs_rank_list){0})
                                        : RS_NONE;
                continue;
            }
            rs_str key = key_of(arena, &group->members, NULL);
            if (rs_names_find(&kindless, key) == RS_NO_NAME)
                key = key_of(arena, &group->members, group->kind);
            places[g] = entry_for(t, key, group->kind, group->members);
        }
        for (uint32_t rank = 0; rank < run->chain->rank_count; rank++)
            if (rs_counts_in_mean(run, &run->cluster->ranks.at[rank]))
                add_rank(run, side, rank, places, t);
        free(places);
    }
    rs_names_free(&kindless);
}

static rs_group_row row_of(const entry *e, rs_arena *arena)
{
    rs_ranks members = {0}; /* the matching's own list does not outlive it */
    for (int32_t i = 0; i < e->ranks.count; i++)
        RS_PUSH(members, rs_rank_list_at(&e->ranks, i));
    rs_group_row row = {.kind = e->kind, .ranks = rs_rank_list_of(arena, &members)};
    RS_FREE(members);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        const sums *sum = &e->of[side];
        double time_ns = sum->members ? sum->time_ns / sum->members : NAN;
        row.time.ns[side] = time_ns;
        row.waiting.ns[side] =
            sum->known_ns > sum->time_ns / 2 ? time_ns * sum->waiting_ns / sum->known_ns : NAN;
        row.transfer.ns[side] = time_ns - row.waiting.ns[side];
    }
    return row;
}

static int by_difference(const void *a, const void *b, const void *context)
{
    (void)context;
    const rs_group_row *first = a, *second = b;
    return RS_ORDER(fabs(rs_gross_difference(second->time)), fabs(rs_gross_difference(first->time)));
}

void rs_compare_groups(const rs_compared *runs, rs_arena *arena, rs_run_changes *changes)
{
    for (int by_kind = 0; by_kind < 2; by_kind++) {
        rs_arena scratch = {0};
        table t = {.keys = {.arena = &scratch}};
        fill(runs, by_kind, &t);
        RS_EACH (const entry, e, t.entries) {
            if (!e->of[RS_BASELINE].members && !e->of[RS_NEW].members)
                continue;
            if (by_kind)
                RS_PUSH(changes->group_kinds, row_of(e, arena));
            else
                RS_PUSH(changes->groups, row_of(e, arena));
        }
        RS_FREE(t.entries);
        rs_names_free(&t.keys);
        rs_arena_free(&scratch);
    }
    RS_SORT(changes->groups, by_difference, NULL);
    RS_SORT(changes->group_kinds, by_difference, NULL);
}
