#include "read/timeline/overlap.h"

#include "base/sort.h"

static const char *const event_names[] = {"Computing", "Communication", "Communication(Not Overlapped)",
                                          "Free"};

rs_overlap rs_overlap_named(rs_str name)
{
    rs_overlap which = RS_OVERLAP_COMPUTING;
    while (which < RS_OVERLAP_LANES && !rs_str_is(name, event_names[which]))
        which++;
    return which;
}

rs_draft_lane *rs_overlap_lane(rs_draft *draft, rs_overlap which)
{
    return rs_draft_named_lane(draft, (rs_lane_key){RS_LANE_OVERLAP, 0, which},
                               which == RS_OVERLAP_EXPOSED ? "Communication not overlapped"
                                                           : event_names[which]);
}

/* One of the four lanes while it is filled. */
typedef struct {
    rs_draft_spans *spans;
    uint32_t name;
} stretches;

static stretches stretches_of(rs_draft *draft, rs_overlap which)
{
    return (stretches){&rs_overlap_lane(draft, which)->spans,
                       rs_names_add(draft->strings, rs_str_of(event_names[which]))};
}

static void add(stretches to, int64_t start_ns, int64_t end_ns)
{
    if (end_ns > start_ns)
        RS_PUSH(*to.spans, (rs_draft_span){.start_ns = start_ns, .end_ns = end_ns, .name = to.name});
}

static void unite(stretches to, const rs_draft *draft, rs_span_role role)
{
    RS_EACH (rs_draft_lane *const, lane, draft->lanes) {
        /* A host's call counts where the digest made it an operation, and is then in a group's lane. */
        if ((*lane)->key.kind == RS_LANE_OVERLAP ||
            (role == RS_ROLE_COMMUNICATION && (*lane)->key.kind == RS_LANE_HOST))
            continue;
        RS_EACH (const rs_draft_span, span, (*lane)->spans)
            if (span->role == role)
                add(to, span->start_ns, span->end_ns);
    }
    RS_SORT_BY_KEY(*to.spans);
    size_t kept = 0;
    RS_EACH (const rs_draft_span, span, *to.spans) {
        rs_draft_span *last = kept ? &to.spans->at[kept - 1] : NULL;
        if (last && span->start_ns <= last->end_ns)
            last->end_ns = rs_max(last->end_ns, span->end_ns);
        else
            to.spans->at[kept++] = *span;
    }
    to.spans->count = to.spans->capacity = kept;
    to.spans->at = rs_resize(to.spans->at, kept, sizeof *to.spans->at);
}

static void subtract(stretches to, const rs_draft_spans *from, const rs_draft_spans *hidden)
{
    size_t next = 0;
    RS_EACH (const rs_draft_span, span, *from) {
        int64_t start_ns = span->start_ns;
        while (next < hidden->count && hidden->at[next].end_ns <= start_ns)
            next++;
        for (size_t i = next; i < hidden->count && hidden->at[i].start_ns < span->end_ns; i++) {
            add(to, start_ns, hidden->at[i].start_ns);
            start_ns = hidden->at[i].end_ns;
        }
        add(to, start_ns, span->end_ns);
    }
}

static void add_gaps(stretches to, const rs_draft_spans *a, const rs_draft_spans *b)
{
    int64_t busy_until_ns = RS_UNKNOWN;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && a->at[i].start_ns <= b->at[j].start_ns);
        const rs_draft_span *span = from_a ? &a->at[i++] : &b->at[j++];
        if (rs_known(busy_until_ns))
            add(to, busy_until_ns, span->start_ns);
        busy_until_ns = rs_max(busy_until_ns, span->end_ns);
    }
}

void rs_derive_overlap(rs_draft *draft, bool is_whole)
{
    stretches computing = stretches_of(draft, RS_OVERLAP_COMPUTING),
              communication = stretches_of(draft, RS_OVERLAP_COMMUNICATION);
    unite(computing, draft, RS_ROLE_COMPUTING);
    unite(communication, draft, RS_ROLE_COMMUNICATION);
    if (!computing.spans->count || !is_whole)
        return;
    subtract(stretches_of(draft, RS_OVERLAP_EXPOSED), communication.spans, computing.spans);
    add_gaps(stretches_of(draft, RS_OVERLAP_FREE), computing.spans, communication.spans);
}
