#include "base/sort.h"
#include "view/timeline.h"

static void put_captured(rs_json_writer *out, const char *key, const rs_cluster *cluster,
                         const rs_rank_list *ranks)
{
    rs_put_array(out, key);
    for (int32_t i = 0; i < ranks->count; i++)
        if (rs_cluster_rank(cluster, rs_rank_list_at(ranks, i)))
            rs_put_int(out, NULL, rs_rank_list_at(ranks, i));
    rs_put_array_end(out);
}

static void put_group(rs_json_writer *out, const rs_question *question, const rs_group *group, bool is_used)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "id", group - question->cluster->groups.at);
    rs_put_string(out, "kind", group->kind);
    rs_put_string(out, "name", rs_group_title(group, question->arena));
    put_captured(out, "ranks", question->cluster, &group->members);
    rs_put_ranks(out, "members", &group->members);
    rs_put_bool(out, "used", is_used);
    if (group->cross_host == RS_UNCERTAIN)
        rs_put_null(out, "cross_host");
    else
        rs_put_bool(out, "cross_host", group->cross_host == RS_YES);
    rs_put_object_end(out);
}

void rs_timeline_groups_json(const rs_timeline *timeline, const rs_outline *outline, FILE *file)
{
    const rs_question *question = timeline->question;
    rs_rank_list ids = rs_cluster_rank_ids(question->cluster, question->arena);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_ranks(out, "ranks", &ids);
    bool *is_used = rs_alloc(question->cluster->groups.count, sizeof *is_used);
    RS_EACH (const rs_call, call, timeline->matching->calls)
        if (call->group != RS_NONE)
            is_used[call->group] = true;
    rs_put_array(out, "groups");
    RS_EACH (const rs_group, group, question->cluster->groups)
        put_group(out, question, group, is_used[group - question->cluster->groups.at]);
    rs_put_array_end(out);
    free(is_used);
    rs_put_array(out, "steps");
    RS_EACH (const rs_step_span, step, outline->steps) {
        rs_put_object(out, NULL);
        rs_put_int(out, "step", step->id);
        rs_put_time(out, "start_us", rs_reframe(timeline->matching, 0, step->start_ns, true));
        rs_put_time(out, "end_us", rs_reframe(timeline->matching, 0, step->end_ns, true));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}

/* Sorted by key, the largest comes first. */
typedef struct {
    int64_t negative_ns;
    uint32_t index;
} ranking;

static void put_path_shares(rs_json_writer *out, const rs_cluster *cluster, const rs_outline *outline)
{
    enum { MOST_RANKS = 10 };
    ranking *shares = rs_alloc(cluster->ranks.count, sizeof *shares);
    double *lengths_ns = rs_alloc(cluster->ranks.count, sizeof *lengths_ns), total_ns = 0;
    RS_EACH (const rs_path_segment, segment, outline->path) {
        lengths_ns[segment->rank] += segment->end_ns - segment->start_ns;
        total_ns += segment->end_ns - segment->start_ns;
    }
    for (uint32_t i = 0; i < cluster->ranks.count; i++)
        shares[i] = (ranking){rs_whole(-lengths_ns[i]), i};
    rs_sort_by_key(shares, cluster->ranks.count, sizeof *shares);
    rs_put_array(out, "ranks");
    for (size_t i = 0; i < cluster->ranks.count && i < MOST_RANKS && shares[i].negative_ns; i++) {
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", cluster->ranks.at[shares[i].index].id);
        rs_put_real(out, "share", lengths_ns[shares[i].index] / total_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    free(lengths_ns);
    free(shares);
}

void rs_path_json(const rs_timeline *timeline, const rs_outline *outline, rs_shown_range range, FILE *file)
{
    static const char *const kinds[] = {
        [RS_PATH_WORK] = "work", [RS_PATH_TRANSFER] = "transfer", [RS_PATH_ABSENT] = "absent"};
    const rs_cluster *cluster = timeline->question->cluster;
    double pixel_ns = (range.to_ns - range.from_ns) / range.pixels, taken_pixel = NAN;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "segments");
    RS_EACH (const rs_path_segment, segment, outline->path) {
        double start_ns = rs_reframe(timeline->matching, segment->rank, segment->start_ns, timeline->aligns);
        double end_ns = start_ns + (segment->end_ns - segment->start_ns),
               pixel = floor((start_ns - range.from_ns) / pixel_ns);
        if (end_ns <= range.from_ns || start_ns >= range.to_ns ||
            (end_ns - start_ns < pixel_ns && pixel == taken_pixel))
            continue;
        taken_pixel = pixel;
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", cluster->ranks.at[segment->rank].id);
        rs_put_string(out, "kind", kinds[segment->kind]);
        rs_put_time(out, "start_us", start_ns);
        rs_put_time(out, "end_us", end_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    put_path_shares(out, cluster, outline);
    rs_document_end(out, timeline->question->log);
}

enum { MOST_OF_A_SIDE = 4 };

typedef struct {
    rs_ranks culprits, victims;
    RS_VEC(const char *) lanes;
    double from_ns, to_ns;
} place;

static bool holds(const rs_ranks *ranks, int32_t id)
{
    RS_EACH (const int32_t, rank, *ranks)
        if (*rank == id)
            return true;
    return false;
}

/* The members that waited longest, and the culprits among them. */
static void take_members(const rs_timeline *timeline, const rs_finding *finding, const rs_instance *instance,
                         place *found)
{
    const rs_matching *matching = timeline->matching;
    ranking *order = rs_alloc(instance->count, sizeof *order);
    for (uint32_t i = 0; i < instance->count; i++)
        order[i] = (ranking){rs_whole(-rs_call_length(rs_member(matching, instance, i))), i};
    rs_sort_by_key(order, instance->count, sizeof *order);
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(matching, instance, order[i].index);
        int32_t id = matching->cluster->ranks.at[call->rank].id;
        rs_ranks *side =
            rs_rank_list_find(&finding->ranks, id) == RS_NO_RANK ? &found->victims : &found->culprits;
        if (side->count == MOST_OF_A_SIDE || holds(side, id))
            continue;
        RS_PUSH(*side, id);
        RS_PUSH(found->lanes, rs_lane_name_of_call(timeline, call));
        found->from_ns =
            fmin(found->from_ns, rs_reframe(matching, call->rank, call->start_ns, timeline->aligns));
        found->to_ns = fmax(found->to_ns, rs_reframe(matching, call->rank, call->end_ns, timeline->aligns));
    }
    free(order);
}

static void put_ids(rs_json_writer *out, const rs_ranks *ids)
{
    RS_EACH (const int32_t, id, *ids)
        rs_put_int(out, NULL, *id);
}

void rs_finding_place_json(const rs_timeline *timeline, const rs_finding *finding, FILE *file)
{
    const rs_instance *witness = rs_witness_of(timeline->matching, finding);
    place found = {.from_ns = NAN, .to_ns = NAN};
    if (witness)
        take_members(timeline, finding, witness, &found);
    for (int32_t i = 0; i < finding->ranks.count && found.culprits.count < MOST_OF_A_SIDE; i++) {
        int32_t id = rs_rank_list_at(&finding->ranks, i);
        uint32_t rank = rs_rank_index(timeline->question->cluster, id);
        if (rank == RS_NONE || holds(&found.culprits, id))
            continue;
        RS_PUSH(found.culprits, id);
        const rs_call *call = witness ? rs_call_nearest(timeline->matching, rank,
                                                        rs_member(timeline->matching, witness, 0)->end_ns)
                                      : NULL;
        if (call)
            RS_PUSH(found.lanes, rs_lane_name_of_call(timeline, call));
    }
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "ranks");
    put_ids(out, &found.culprits);
    put_ids(out, &found.victims);
    rs_put_array_end(out);
    rs_put_array(out, "culprits");
    put_ids(out, &found.culprits);
    rs_put_array_end(out);
    /* What made the culprit late lies before the wait. */
    double length_ns = found.to_ns - found.from_ns;
    rs_put_time(out, "from_us", found.from_ns - length_ns);
    rs_put_time(out, "to_us", found.to_ns + length_ns / 4);
    rs_put_array(out, "lanes");
    RS_EACH (const char *const, lane, found.lanes)
        rs_put_string(out, NULL, *lane);
    rs_put_array_end(out);
    rs_document_end(out, timeline->question->log);
    RS_FREE(found.culprits);
    RS_FREE(found.victims);
    RS_FREE(found.lanes);
}
