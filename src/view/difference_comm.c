/* The differences of the Communication view. */
#include "base/sort.h"
#include "view/communication.h"
#include "view/difference.h"
#include "view/matrix.h"

enum { NO_COUNTERPART = -3 };

static double step_count(const rs_question *question)
{
    return question->selection.one_step ? 1 : (double)rs_max((int64_t)question->cluster->step_ids.count, 1);
}

static double baseline_scale(const rs_sides *sides)
{
    return step_count(&sides->shown.question) / step_count(&sides->baseline.question);
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

typedef enum { BY_NAME, BY_KIND, BY_MEMBERS, LIKENESS_COUNT } likeness;

static bool are_alike(const rs_group *a, const rs_group *b, likeness wanted)
{
    if (a->members.count != b->members.count || (wanted <= BY_KIND && !is_same_text(a->kind, b->kind)) ||
        (wanted == BY_NAME && (a->id != b->id || !is_same_text(a->name, b->name))))
        return false;
    for (int32_t i = 0; i < a->members.count; i++)
        if (rs_rank_list_at(&a->members, i) != rs_rank_list_at(&b->members, i))
            return false;
    return true;
}

typedef struct {
    int64_t first_member, index;
    bool is_paired;
} used_group;

typedef RS_VEC(used_group) used_groups;

/* Those that ran an operation in any step, by their first member. */
static used_groups groups_in_use(const rs_matching *matching, rs_arena *arena)
{
    bool *is_listed = rs_arena_alloc(arena, matching->cluster->groups.count + 1, sizeof *is_listed);
    used_groups used = {0};
    RS_EACH (const rs_instance, instance, matching->instances) {
        if (instance->group == RS_NONE || is_listed[instance->group])
            continue;
        const rs_rank_list *members = &matching->groups[instance->group].members;
        is_listed[instance->group] = true;
        RS_PUSH(used, (used_group){members->count ? rs_rank_list_at(members, 0) : 0, instance->group, false});
    }
    RS_SORT_BY_KEY(used);
    return used;
}

/* For each shown group, the index of the baseline's with the same members. Names need not outlast a run, so
 * they and the kinds only choose among such groups. */
static const int64_t *pair_groups(const rs_sides *sides)
{
    const rs_matching *shown = sides->shown.matching, *baseline = sides->baseline.matching;
    rs_arena *arena = sides->shown.question.arena;
    used_groups now = groups_in_use(shown, arena), before = groups_in_use(baseline, arena);
    int64_t *counterparts = rs_arena_alloc(arena, shown->cluster->groups.count + 1, sizeof *counterparts);
    for (size_t i = 0; i < shown->cluster->groups.count; i++)
        counterparts[i] = NO_COUNTERPART;
    for (likeness wanted = BY_NAME; wanted < LIKENESS_COUNT; wanted++) {
        RS_EACH (used_group, group, now) {
            size_t end = RS_COUNT_UP_TO(before, group->first_member);
            for (size_t i = RS_COUNT_UP_TO(before, group->first_member - 1); i < end && !group->is_paired;
                 i++) {
                used_group *other = &before.at[i];
                if (other->is_paired ||
                    !are_alike(&shown->groups[group->index], &baseline->groups[other->index], wanted))
                    continue;
                group->is_paired = other->is_paired = true;
                counterparts[group->index] = other->index;
            }
        }
    }
    RS_FREE(now);
    RS_FREE(before);
    return counterparts;
}

static rs_comm_query query_of(const rs_compared_side *side, int64_t group, const char *kind)
{
    rs_comm_query query = rs_default_comm_query(side->matching);
    query.group = group;
    query.kind = kind;
    return query;
}

static int64_t baseline_group(const rs_sides *sides)
{
    return sides->group < 0 ? sides->group : pair_groups(sides)[sides->group];
}

/* `before` is NULL for what only the shown side has. */
static void put_differences(rs_json_writer *out, const rs_sides *sides, const rs_waiting *now,
                            const rs_waiting *before)
{
    double scale = baseline_scale(sides);
    rs_put_string(out, "only_in", before ? NULL : "shown");
    rs_put_time(out, "wait_us", before ? now->wait_ns - scale * before->wait_ns : NAN);
    rs_put_time(out, "transfer_us", before ? now->transfer_ns - scale * before->transfer_ns : NAN);
}

static void end_document(rs_json_writer *out, const rs_sides *sides)
{
    rs_put_real(out, "baseline_scale", baseline_scale(sides));
    rs_document_end(out, sides->shown.question.log);
}

void rs_groups_difference_json(const rs_sides *sides, FILE *file)
{
    const rs_matching *shown = sides->shown.matching, *baseline = sides->baseline.matching;
    const rs_question *question = &sides->shown.question;
    rs_waiting_totals now, before;
    rs_sum_waiting(shown, &question->selection, NULL, &now);
    rs_sum_waiting(baseline, &sides->baseline.question.selection, NULL, &before);
    const int64_t *counterparts = pair_groups(sides);
    /* By the baseline's groups; the last is for operations that name none. */
    size_t ungrouped = baseline->cluster->groups.count;
    const rs_group_waiting **unpaired = rs_arena_alloc(question->arena, ungrouped + 1, sizeof *unpaired);
    RS_EACH (const rs_group_waiting, row, before.groups)
        unpaired[row->group ? (size_t)(row->group - baseline->groups) : ungrouped] = row;

    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "groups");
    RS_EACH (const rs_group_waiting, row, now.groups) {
        int64_t other = row->group ? counterparts[row->group - shown->groups] : (int64_t)ungrouped;
        const rs_group_waiting *counterpart = other == NO_COUNTERPART ? NULL : unpaired[other];
        rs_put_object(out, NULL);
        rs_put_int(out, "id", row->group ? row->group - shown->groups : RS_UNKNOWN);
        put_differences(out, sides, &row->mean, counterpart ? &counterpart->mean : NULL);
        rs_put_object_end(out);
        if (counterpart)
            unpaired[other] = NULL;
    }
    rs_put_array_end(out);
    rs_put_array(out, "only_in_baseline");
    for (size_t i = 0; i <= ungrouped; i++) {
        if (!unpaired[i])
            continue;
        rs_put_object(out, NULL);
        rs_put_group_waiting(out, question, unpaired[i]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    end_document(out, sides);
    rs_waiting_totals_free(&now);
    rs_waiting_totals_free(&before);
}

/* By rank, and only those that were captured. */
static rs_waitings ranks_of(const rs_compared_side *side, int64_t group, const char *kind)
{
    if (group == NO_COUNTERPART)
        return (rs_waitings){0};
    rs_comm_query query = query_of(side, group, kind);
    rs_indexes instances = rs_comm_instances(&side->question, &query);
    rs_waitings ranks = rs_sum_ranks(side->matching, &instances);
    size_t kept = 0;
    RS_EACH (const rs_waiting, row, ranks)
        if (row->call_count)
            ranks.at[kept++] = *row;
    ranks.count = kept;
    RS_FREE(instances);
    return ranks;
}

void rs_durations_difference_json(const rs_sides *sides, FILE *file)
{
    rs_waitings now = ranks_of(&sides->shown, sides->group, sides->kind),
                before = ranks_of(&sides->baseline, baseline_group(sides), sides->kind);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "ranks");
    for (size_t i = 0, j = 0; i < now.count || j < before.count;) {
        int order = i == now.count ? 1 : j == before.count ? -1 : RS_ORDER(now.at[i].rank, before.at[j].rank);
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", order > 0 ? before.at[j].rank : now.at[i].rank);
        if (order > 0) {
            rs_put_string(out, "only_in", "baseline");
            rs_put_null(out, "wait_us");
            rs_put_null(out, "transfer_us");
        } else {
            put_differences(out, sides, &now.at[i], order ? NULL : &before.at[j]);
        }
        rs_put_object_end(out);
        i += order <= 0;
        j += order >= 0;
    }
    rs_put_array_end(out);
    end_document(out, sides);
    RS_FREE(now);
    RS_FREE(before);
}

/* Those whose ends are both known, in the order of the matrix. */
static rs_link_totals links_of(const rs_compared_side *side, int64_t group, rs_arena *arena)
{
    rs_link_totals links = {0};
    if (group == NO_COUNTERPART)
        return links;
    rs_log notes = {0};
    rs_question question = side->question;
    question.arena = arena;
    question.log = &notes;
    rs_comm_query query = query_of(side, group, NULL);
    rs_matrix matrix;
    rs_view_links(&question, rs_comm_groups(&question, &query), RS_LINKS_BY_RANK, &matrix);
    RS_EACH (const rs_link_total, link, matrix.links)
        if (link->dst != RS_NO_RANK)
            RS_PUSH(links, *link);
    rs_matrix_free(&matrix);
    rs_log_free(&notes);
    return links;
}

static int by_ends(const void *a, const void *b, const void *context)
{
    (void)context;
    const rs_link_total *first = a, *second = b;
    return first->src != second->src ? RS_ORDER(first->src, second->src) : RS_ORDER(first->dst, second->dst);
}

static bool has_same_ends(const rs_link_totals *links, size_t index, const rs_link_total *link)
{
    return index < links->count && by_ends(&links->at[index], link, NULL) == 0;
}

/* The link between the same ends over the same transport; or over any, where each side has only one. */
static const rs_link_total *counterpart_of(const rs_link_totals *now, size_t index,
                                           const rs_link_totals *before)
{
    const rs_link_total *link = &now->at[index];
    size_t end = rs_count_before(before->at, before->count, sizeof *link, link, by_ends), first = end;
    for (; has_same_ends(before, first - 1, link); first--)
        if (is_same_text(before->at[first - 1].transport, link->transport))
            return &before->at[first - 1];
    bool is_alone = !has_same_ends(now, index - 1, link) && !has_same_ends(now, index + 1, link);
    return is_alone && end - first == 1 ? &before->at[first] : NULL;
}

typedef enum { BYTES, TIME, BANDWIDTH, MEASURE_COUNT } measure;

static void put_link_difference(rs_json_writer *out, const rs_link_total *now, const rs_link_total *before,
                                measure which, double scale)
{
    if (!before)
        rs_put_null(out, NULL);
    else if (which == BYTES)
        rs_put_int(out, NULL, rs_whole(rs_real(now->size_bytes) - scale * rs_real(before->size_bytes)));
    else if (which == TIME)
        rs_put_time(out, NULL, rs_real(now->time_ns) - scale * rs_real(before->time_ns));
    else
        rs_put_real(out, NULL, rs_link_gb_per_s(now) - rs_link_gb_per_s(before));
}

void rs_links_difference_json(const rs_sides *sides, FILE *file)
{
    static const char *const names[MEASURE_COUNT] = {"bytes", "time_us", "gb_per_s"};
    rs_arena *arena = sides->shown.question.arena;
    rs_link_totals now = links_of(&sides->shown, sides->group, arena),
                   before = links_of(&sides->baseline, baseline_group(sides), arena);
    const rs_link_total **counterparts = rs_arena_alloc(arena, now.count + 1, sizeof *counterparts);
    bool *is_paired = rs_arena_alloc(arena, before.count + 1, sizeof *is_paired);
    for (size_t i = 0; i < now.count; i++)
        if ((counterparts[i] = counterpart_of(&now, i, &before)))
            is_paired[counterparts[i] - before.at] = true;

    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_object(out, "differences");
    for (measure which = 0; which < MEASURE_COUNT; which++) {
        rs_put_array(out, names[which]);
        for (size_t i = 0; i < now.count; i++)
            put_link_difference(out, &now.at[i], counterparts[i], which, baseline_scale(sides));
        rs_put_array_end(out);
    }
    rs_put_object_end(out);
    rs_put_array(out, "only_in_baseline");
    for (size_t i = 0; i < before.count; i++)
        if (!is_paired[i])
            rs_put_ranks(
                out, NULL,
                &(rs_rank_list){.count = 2, .uneven = (int32_t[]){before.at[i].src, before.at[i].dst}});
    rs_put_array_end(out);
    end_document(out, sides);
    RS_FREE(now);
    RS_FREE(before);
}
