#include "read/timeline/draft.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "base/stable_hash.h"

#include <inttypes.h>

static bool has_key(const rs_draft_lane *lane, rs_lane_key key)
{
    return lane && lane->key.number == key.number && lane->key.kind == key.kind &&
           lane->key.scope == key.scope;
}

rs_draft_lane *rs_draft_lane_of(rs_draft *draft, rs_lane_key key)
{
    /* Traces stay on one lane, or alternate between a launch's and its kernel's. */
    for (size_t i = 0; i < RS_COUNT(draft->recent); i++)
        if (has_key(draft->recent[i], key))
            return draft->recent[i];
    draft->keys.arena = &draft->arena;
    uint32_t index = rs_names_add(&draft->keys, RS_KEY(key));
    if (index == draft->lanes.count) {
        rs_draft_lane *lane = rs_arena_alloc(&draft->arena, 1, sizeof *lane);
        lane->key = key;
        RS_PUSH(draft->lanes, lane);
    }
    draft->recent[1] = draft->recent[0];
    return draft->recent[0] = draft->lanes.at[index];
}

rs_draft_lane *rs_draft_find(const rs_draft *draft, rs_lane_key key)
{
    uint32_t index = rs_names_find(&draft->keys, RS_KEY(key));
    return index == RS_NO_NAME ? NULL : draft->lanes.at[index];
}

rs_draft_lane *rs_draft_named_lane(rs_draft *draft, rs_lane_key key, const char *name)
{
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    if (!lane->name)
        lane->name = rs_names_add(draft->strings, rs_str_of(name));
    return lane;
}

rs_draft_lane *rs_draft_numbered_lane(rs_draft *draft, rs_lane_key key, const char *word)
{
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    if (lane->name)
        return lane;
    return rs_draft_named_lane(
        draft, key,
        rs_known(key.number) ? rs_arena_format(&draft->arena, "%s %" PRId64, word, key.number) : word);
}

rs_draft_lane *rs_draft_counter(rs_draft *draft, int64_t scope, const char *name)
{
    int64_t number = (int64_t)rs_stable_hash(RS_EMPTY_HASH, rs_str_of(name));
    return rs_draft_named_lane(draft, (rs_lane_key){RS_LANE_COUNTER, scope, number}, name);
}

/* Copies from the end and gives back what is copied, so that the items are never held twice. */
static void *append(void *items, size_t count, void *more, size_t more_count, size_t item_size)
{
    enum { PIECE = 1 << 16 };
    if (!count) {
        free(items);
        return more;
    }
    char *all = rs_resize(items, count + more_count, item_size);
    for (size_t left = more_count; left;) {
        size_t piece = left < PIECE ? left : PIECE;
        left -= piece;
        memcpy(all + (count + left) * item_size, (char *)more + left * item_size, piece * item_size);
        more = rs_resize(more, left, item_size);
    }
    free(more);
    return all;
}

#define MOVE_TO_END(to, from)                                                         \
    ((to).at = append((to).at, (to).count, (from).at, (from).count, sizeof *(to).at), \
     (to).capacity = (to).count += (from).count, (from).at = NULL, (from).count = (from).capacity = 0)

void rs_draft_move_lane(rs_draft_lane *lane, rs_draft_lane *from)
{
    lane->name = lane->name ? lane->name : from->name;
    MOVE_TO_END(lane->spans, from->spans);
    MOVE_TO_END(lane->samples, from->samples);
}

static void renumber_strings(rs_draft *draft, rs_names *strings)
{
    uint32_t *numbers = rs_alloc(draft->strings->texts.count, sizeof *numbers);
    for (size_t i = 0; i < draft->strings->texts.count; i++)
        numbers[i] = rs_names_add(strings, draft->strings->texts.at[i]);
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        (*lane)->name = numbers[(*lane)->name];
        RS_EACH (rs_draft_span, span, (*lane)->spans) {
            span->name = numbers[span->name];
            span->details = numbers[span->details];
        }
    }
    free(numbers);
}

void rs_draft_adopt(rs_draft *draft, rs_draft *from)
{
    if (from->strings != draft->strings)
        renumber_strings(from, draft->strings);
    RS_EACH (rs_draft_lane *, later, from->lanes) {
        rs_draft_lane *lane = rs_draft_lane_of(draft, (*later)->key);
        lane->name = (*later)->name ? (*later)->name : lane->name;
        rs_draft_move_lane(lane, *later);
    }
    rs_draft_free(from);
}

static int in_nesting_order(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_draft_span *x = a, *y = b;
    return x->start_ns != y->start_ns ? RS_ORDER(x->start_ns, y->start_ns) : RS_ORDER(y->end_ns, x->end_ns);
}

static void sort_lane(void *context, size_t index)
{
    rs_draft_lane *lane = ((rs_draft *)context)->lanes.at[index];
    size_t sorted = 1;
    while (sorted < lane->spans.count &&
           in_nesting_order(&lane->spans.at[sorted - 1], &lane->spans.at[sorted], NULL) <= 0)
        sorted++;
    if (sorted < lane->spans.count)
        RS_SORT(lane->spans, in_nesting_order, NULL);
    RS_SORT_BY_KEY(lane->samples);
}

void rs_draft_sort(rs_draft *draft, int threads)
{
    rs_parallel_for(threads, draft->lanes.count, sort_lane, draft);
}

size_t rs_draft_shift(rs_draft *draft, int64_t by_ns)
{
    size_t lost = 0;
    RS_EACH (rs_draft_lane *, entry, draft->lanes) {
        rs_draft_lane *lane = *entry;
        size_t spans = 0, samples = 0;
        RS_EACH (rs_draft_span, span, lane->spans) {
            span->start_ns = rs_add(span->start_ns, by_ns);
            span->end_ns = rs_add(span->end_ns, by_ns);
            if (rs_is_time(span->start_ns) && rs_is_time(span->end_ns))
                lane->spans.at[spans++] = *span;
        }
        RS_EACH (rs_counter_sample, sample, lane->samples) {
            sample->time_ns = rs_add(sample->time_ns, by_ns);
            if (rs_is_time(sample->time_ns))
                lane->samples.at[samples++] = *sample;
        }
        lost += lane->spans.count - spans + lane->samples.count - samples;
        lane->spans.count = spans;
        lane->samples.count = samples;
    }
    return lost;
}

bool rs_draft_has(const rs_draft *draft, rs_lane_kind kind)
{
    RS_EACH (rs_draft_lane *const, lane, draft->lanes)
        if ((*lane)->key.kind == kind && ((*lane)->spans.count || (*lane)->samples.count))
            return true;
    return false;
}

bool rs_draft_is_empty(const rs_draft *draft)
{
    for (rs_lane_kind kind = RS_LANE_HOST; kind <= RS_LANE_COUNTER; kind++)
        if (rs_draft_has(draft, kind))
            return false;
    return true;
}

void rs_draft_free(rs_draft *draft)
{
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        RS_FREE((*lane)->spans);
        RS_FREE((*lane)->samples);
    }
    RS_FREE(draft->lanes);
    rs_names_free(&draft->keys);
    rs_arena_free(&draft->arena);
    *draft = (rs_draft){.strings = draft->strings};
}

rs_draft_span *rs_operator_around(const rs_draft_lane *lane, int64_t start_ns, int64_t end_ns)
{
    /* An operator launches early, or soon after its last inner one. */
    enum { FURTHEST = 64 };
    size_t started = lane ? RS_COUNT_UP_TO(lane->spans, start_ns) : 0;
    for (size_t back = 1; back <= started && back <= FURTHEST; back++) {
        rs_draft_span *span = &lane->spans.at[started - back];
        if (span->role == RS_ROLE_OPERATOR && span->end_ns >= end_ns)
            return span;
    }
    return NULL;
}
