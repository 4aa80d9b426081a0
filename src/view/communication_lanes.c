/* The chosen operations side by side, a lane for each rank. */
#include "view/communication.h"

enum { LANES_PER_PAGE = 32, SLOTS = 1024 };

typedef struct {
    const rs_matching *matching;
    bool *is_chosen; /* by instance */
    double from_ns, to_ns;
    bool is_reduced;
} lanes;

/* RS_NONE when the call is in no chosen instance. */
static uint32_t chosen_instance(const lanes *all, const rs_call *call)
{
    for (size_t s = 0; s < rs_seat_count(call); s++)
        if (all->is_chosen[call->seats[s].instance])
            return call->seats[s].instance;
    return RS_NONE;
}

/* Of the calls that are narrower than a slot, a crowded lane keeps the first in each. */
static rs_indexes calls_in_view(lanes *all, uint32_t rank)
{
    rs_indexes calls = {0};
    for (uint32_t i = all->matching->first_call[rank]; i < all->matching->first_call[rank + 1]; i++) {
        const rs_call *call = &all->matching->calls.at[i];
        if (call->end_ns >= all->from_ns && call->start_ns <= all->to_ns &&
            chosen_instance(all, call) != RS_NONE)
            RS_PUSH(calls, i);
    }
    if (calls.count <= SLOTS)
        return calls;
    double slot_ns = (all->to_ns - all->from_ns) / SLOTS, free_from_ns = -INFINITY;
    size_t kept = 0;
    RS_EACH (const uint32_t, index, calls) {
        const rs_call *call = &all->matching->calls.at[*index];
        if (rs_call_length(call) < slot_ns) {
            if (call->start_ns < free_from_ns)
                continue;
            free_from_ns = call->start_ns + slot_ns;
        }
        calls.at[kept++] = *index;
    }
    all->is_reduced |= kept < calls.count;
    calls.count = kept;
    return calls;
}

static void put_lane(rs_json_writer *out, lanes *all, uint32_t rank, const int32_t *last_ranks)
{
    const rs_matching *matching = all->matching;
    rs_indexes calls = calls_in_view(all, rank);
    rs_put_object(out, NULL);
    rs_put_int(out, "rank", matching->cluster->ranks.at[rank].id);
    rs_put_array(out, "calls");
    RS_EACH (const uint32_t, index, calls) {
        const rs_call *call = &matching->calls.at[*index];
        uint32_t instance = chosen_instance(all, call);
        rs_put_array(out, NULL);
        rs_put_int(out, NULL, instance);
        rs_put_string(out, NULL, rs_comm_kind_name(call->kind));
        rs_put_time(out, NULL, call->start_ns);
        rs_put_time(out, NULL, rs_call_length(call));
        rs_put_time(out, NULL, call->wait_ns);
        rs_put_time(out, NULL, rs_split_call(matching, call).transfer_ns);
        rs_put_index(out, NULL, last_ranks[instance]);
        rs_put_array_end(out);
    }
    rs_put_array_end(out);
    rs_put_object_end(out);
    RS_FREE(calls);
}

void rs_comm_lanes_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    const rs_matching *matching = query->traffic.matching;
    lanes all = {matching, rs_arena_alloc(question->arena, matching->instances.count, sizeof(bool)), NAN, NAN,
                 false};
    int32_t *last_ranks = rs_arena_alloc(question->arena, matching->instances.count, sizeof *last_ranks);
    bool *has_lane = rs_arena_alloc(question->arena, question->cluster->ranks.count, sizeof *has_lane);
    double first_ns = NAN, last_ns = NAN, unused_ns;
    rs_indexes instances = rs_comm_instances(question, query);
    RS_EACH (const uint32_t, index, instances) {
        const rs_instance *instance = &matching->instances.at[*index];
        all.is_chosen[*index] = true;
        last_ranks[*index] = rs_last_arrival(matching, instance, &unused_ns);
        for (uint32_t i = 0; i < instance->count; i++) {
            const rs_call *call = rs_member(matching, instance, i);
            has_lane[call->rank] = true;
            first_ns = rs_lesser(first_ns, call->start_ns);
            last_ns = rs_greater(last_ns, call->end_ns);
        }
    }
    RS_FREE(instances);
    all.from_ns = isnan(query->from_ns) ? first_ns : query->from_ns;
    all.to_ns = isnan(query->to_ns) ? last_ns : query->to_ns;

    rs_json_writer document, *out = &document;
    size_t total = 0;
    rs_document_begin(out, file);
    rs_put_time(out, "start_us", first_ns);
    rs_put_time(out, "end_us", last_ns);
    rs_put_array(out, "lanes");
    for (uint32_t rank = 0; rank < question->cluster->ranks.count; rank++) {
        if (has_lane[rank] && total >= query->offset && total < query->offset + LANES_PER_PAGE)
            put_lane(out, &all, rank, last_ranks);
        total += has_lane[rank];
    }
    rs_put_array_end(out);
    rs_put_int(out, "total", (int64_t)total);
    rs_put_int(out, "offset", (int64_t)query->offset);
    rs_put_int(out, "limit", LANES_PER_PAGE);
    rs_put_bool(out, "reduced", all.is_reduced);
    rs_document_end(out, question->log);
}
