#include "read/timeline/rows.h"

#include "base/parallel.h"
#include "base/sort.h"

typedef struct {
    int64_t end_ns; /* of its last span */
    size_t count;
} open_row;

typedef struct {
    RS_VEC(open_row) rows;
    RS_VEC(const rs_draft_span *) holders; /* of the last span, outermost first, and that span */
    size_t last_row;
} packing;

static bool find_free_row(const packing *p, size_t from, int64_t start_ns, size_t *row)
{
    enum { MOST_TRIES = 64 };
    for (*row = from; *row < p->rows.count && *row < from + MOST_TRIES; ++*row)
        if (p->rows.at[*row].end_ns <= start_ns)
            return true;
    return false;
}

/* The first free row below the span's holders. Where very many overlap, the search goes on from the last
 * span's row instead, so that it takes no longer than a constant. */
static uint32_t choose_row(packing *p, const rs_draft_span *span)
{
    while (p->holders.count && ((*RS_LAST(p->holders))->end_ns < span->end_ns ||
                                (*RS_LAST(p->holders))->end_ns <= span->start_ns))
        p->holders.count--;
    size_t top = p->holders.count ? (*RS_LAST(p->holders))->row + 1 : 0, row;
    if (!find_free_row(p, top, span->start_ns, &row) &&
        !find_free_row(p, row > p->last_row ? row : p->last_row, span->start_ns, &row)) {
        row = p->rows.count;
        RS_PUSH(p->rows, (open_row){0});
    }
    p->rows.at[row].end_ns = span->end_ns;
    p->rows.at[row].count++;
    p->last_row = row;
    RS_PUSH(p->holders, span);
    return (uint32_t)row;
}

/* Copies from the end and gives back what is copied, so that the spans are never held twice. */
static void fill_rows(rs_draft_spans *spans, const packing *p, rs_lane *lane)
{
    enum { PIECE = 1 << 16 };
    RS_RESERVE(lane->spans, spans->count);
    RS_RESERVE(lane->rows, p->rows.count);
    RS_EACH (const open_row, row, p->rows) {
        lane->spans.count += row->count;
        RS_PUSH(lane->rows, (rs_span_row){lane->spans.at + lane->spans.count, row->count});
    }
    for (size_t left = spans->count; left--;) {
        const rs_draft_span *span = &spans->at[left];
        size_t place = (size_t)(--lane->rows.at[span->row].at - lane->spans.at);
        lane->spans.at[place] =
            (rs_span){span->start_ns, span->end_ns, 0, span->name, span->details, span->link};
        if (left % PIECE == 0)
            spans->at = rs_resize(spans->at, left, sizeof *spans->at);
    }
    RS_FREE(*spans);
    RS_EACH (const rs_span_row, row, lane->rows) {
        rs_span *span = lane->spans.at + (row->at - lane->spans.at);
        for (size_t i = 1; i < row->count; i++)
            span[i].busy_before_ns = span[i - 1].busy_before_ns + (span[i - 1].end_ns - span[i - 1].start_ns);
    }
}

typedef struct {
    RS_VEC(rs_draft_lane *) drafts;
    rs_lane *lanes;
} layout;

static void lay_out_lane(void *context, size_t index)
{
    layout *l = context;
    rs_draft_lane *draft = l->drafts.at[index];
    rs_lane *lane = &l->lanes[index];
    if (draft->samples.count) {
        lane->samples.count = lane->samples.capacity = draft->samples.count;
        lane->samples.at = rs_resize(draft->samples.at, draft->samples.count, sizeof *lane->samples.at);
        draft->samples.at = NULL;
        return;
    }
    packing p = {0};
    RS_EACH (rs_draft_span, span, draft->spans)
        span->row = choose_row(&p, span);
    fill_rows(&draft->spans, &p, lane);
    RS_FREE(p.rows);
    RS_FREE(p.holders);
}

static int in_shown_order(const void *a, const void *b, const void *context)
{
    const rs_draft_lane *x = *(rs_draft_lane *const *)a, *y = *(rs_draft_lane *const *)b;
    int64_t x_section = x->key.kind == RS_LANE_PLANE ? RS_LANE_GROUP : x->key.kind;
    int64_t y_section = y->key.kind == RS_LANE_PLANE ? RS_LANE_GROUP : y->key.kind;
    if (x_section != y_section)
        return RS_ORDER(x_section, y_section);
    if (x_section == RS_LANE_COUNTER)
        return strverscmp(rs_draft_text(context, x->name).at, rs_draft_text(context, y->name).at);
    return x->key.scope != y->key.scope ? RS_ORDER((uint64_t)x->key.scope, (uint64_t)y->key.scope)
           : x->key.kind != y->key.kind ? RS_ORDER(x->key.kind, y->key.kind)
                                        : RS_ORDER(x->key.number, y->key.number);
}

void rs_lay_out_rows(rs_draft *draft, int threads, rs_events *events)
{
    layout l = {0};
    rs_draft_sort(draft, threads);
    RS_EACH (rs_draft_lane *, lane, draft->lanes)
        if ((*lane)->key.kind >= RS_LANE_HOST && ((*lane)->spans.count || (*lane)->samples.count))
            RS_PUSH(l.drafts, *lane);
    RS_SORT(l.drafts, in_shown_order, draft);
    RS_EACH (rs_draft_lane *, lane, l.drafts) {
        rs_lane_kind kind = (rs_lane_kind)(*lane)->key.kind;
        bool of_group = kind == RS_LANE_GROUP || kind == RS_LANE_PLANE;
        RS_PUSH(events->lanes, (rs_lane){.kind = kind,
                                         .name = rs_event_text(events, (*lane)->name),
                                         .group_id = of_group ? (uint64_t)(*lane)->key.scope : RS_NO_GROUP});
    }
    l.lanes = events->lanes.at;
    rs_parallel_for(threads, l.drafts.count, lay_out_lane, &l);
    RS_FREE(l.drafts);
    rs_draft_free(draft);
}
