/* The plain overlaps that a timeline shows: flows of several senders at one card or in one switch at once. */
#include "analyze/fabric/grade.h"
#include "base/sort.h"

/* Of one place, step and group; the nearest in time are merged to leave this many. */
enum { MOST_ALIKE = 4 };

/* Flows at one node that follow each other without a gap. */
typedef struct {
    double start_ns, end_ns;
    size_t first, count; /* in `members` */
    uint32_t step, group;
    bool mixes_groups;
} stretch;

/* A flow, and the hop by which it leaves the node. */
typedef struct {
    uint32_t flow, hop;
} member;

typedef RS_VEC(member) member_list; /* by start */

typedef struct {
    rs_grader *grader;
    bool keeps, at_card;
    member_list members; /* of the node in hand */
    RS_VEC(stretch) stretches;
    double *hop_bytes;
} finder;

static const rs_flow *flow_of(const finder *f, size_t position)
{
    return &f->grader->flows->all.at[f->members.at[position].flow];
}

/* For each node, the flows that pass it or, at a card, arrive. */
static member_list *list_members(const rs_grader *grader)
{
    const rs_layout *layout = grader->layout;
    member_list *lists = rs_alloc(layout->nodes.count, sizeof *lists);
    uint32_t hops[RS_MOST_HOPS];
    for (uint32_t flow = 0; flow < grader->flows->all.count; flow++) {
        size_t count =
            grader->overloads[flow] ? 0 : rs_flow_route(layout, &grader->flows->all.at[flow], hops);
        for (size_t i = 1; i < count; i++)
            RS_PUSH(lists[rs_hop_source(layout, hops[i])], (member){flow, hops[i]});
        if (count)
            RS_PUSH(lists[hops[count - 1] / 2], (member){flow, hops[count - 1]});
    }
    return lists;
}

static void find_stretches(finder *f)
{
    const rs_call *calls = f->grader->matching->calls.at;
    f->stretches.count = 0;
    for (size_t i = 0; i < f->members.count;) {
        const rs_flow *first = flow_of(f, i);
        stretch found = {first->start_ns, first->end_ns, i, .step = calls[first->call].step,
                         .group = calls[first->call].group};
        bool several_senders = false;
        for (i++; i < f->members.count && flow_of(f, i)->start_ns < found.end_ns - RS_TOUCHING_NS; i++) {
            const rs_flow *flow = flow_of(f, i);
            found.end_ns = rs_greater(flow->end_ns, found.end_ns);
            found.mixes_groups |= calls[flow->call].group != found.group;
            several_senders |= flow->src != first->src;
        }
        found.count = i - found.first;
        found.group = found.mixes_groups ? RS_NONE : found.group;
        if (several_senders)
            RS_PUSH(f->stretches, found);
    }
}

static int by_likeness(const void *first, const void *second, const void *context)
{
    const stretch *a = first, *b = second;
    (void)context;
    return a->step != b->step     ? RS_ORDER(a->step, b->step)
           : a->group != b->group ? RS_ORDER(a->group, b->group)
                                  : RS_ORDER(a->mixes_groups, b->mixes_groups);
}

static void add_merged(finder *f, const stretch *first, const stretch *end)
{
    rs_grader *grader = f->grader;
    grader->episodes->harmless_count++;
    if (!f->keeps)
        return;
    uint32_t busiest = RS_NONE;
    double busy_ns = 0, longest_ns = -1;
    grader->chosen.count = 0;
    for (const stretch *each = first; each < end; each++) {
        busy_ns += each->end_ns - each->start_ns;
        for (size_t i = each->first; i < each->first + each->count; i++) {
            uint32_t hop = f->members.at[i].hop;
            RS_PUSH(grader->chosen, f->members.at[i].flow);
            f->hop_bytes[hop] += flow_of(f, i)->size_bytes;
            double needed_ns = f->hop_bytes[hop] / rs_hop_node(grader->layout, hop)->bytes_per_ns;
            busiest = needed_ns > longest_ns ? hop : busiest;
            longest_ns = rs_greater(needed_ns, longest_ns);
        }
    }
    for (const stretch *each = first; each < end; each++)
        for (size_t i = each->first; i < each->first + each->count; i++)
            f->hop_bytes[f->members.at[i].hop] = 0;
    rs_episode episode = rs_episode_of_chosen(grader, busiest, f->at_card, first->start_ns, end[-1].end_ns);
    episode.step = first->step;
    episode.overlaps = (uint32_t)(end - first);
    episode.load = episode.fill = longest_ns > 0 ? longest_ns / busy_ns : NAN;
    RS_PUSH(grader->episodes->all, episode);
}

/* Cuts alike stretches at their widest gaps. */
static void add_alike(finder *f, const stretch *first, const stretch *end)
{
    const stretch *cuts[MOST_ALIKE] = {first};
    size_t count = 1;
    for (const stretch *each = first + 1; each < end; each++) {
        size_t narrowest = 1;
        for (size_t i = 2; i < count; i++)
            if (cuts[i]->start_ns - cuts[i][-1].end_ns <=
                cuts[narrowest]->start_ns - cuts[narrowest][-1].end_ns)
                narrowest = i;
        if (count == MOST_ALIKE) {
            if (each->start_ns - each[-1].end_ns <= cuts[narrowest]->start_ns - cuts[narrowest][-1].end_ns)
                continue;
            for (count--; narrowest < count; narrowest++)
                cuts[narrowest] = cuts[narrowest + 1];
        }
        cuts[count++] = each;
    }
    for (size_t i = 0; i < count; i++)
        add_merged(f, cuts[i], i + 1 < count ? cuts[i + 1] : end);
}

static void search_members(finder *f)
{
    find_stretches(f);
    RS_SORT(f->stretches, by_likeness, NULL);
    for (size_t first = 0, end = 0; first < f->stretches.count; first = end) {
        while (end < f->stretches.count && !by_likeness(&f->stretches.at[first], &f->stretches.at[end], NULL))
            end++;
        add_alike(f, f->stretches.at + first, f->stretches.at + end);
    }
}

void rs_find_overlaps(rs_grader *grader, bool keeps)
{
    finder f = {.grader = grader, .keeps = keeps};
    member_list *lists = list_members(grader);
    f.hop_bytes = rs_alloc(grader->episodes->offered.hop_count, sizeof *f.hop_bytes);
    for (uint32_t node = 0; node < grader->layout->nodes.count; node++) {
        f.members = lists[node];
        f.at_card = node < grader->layout->card_count;
        search_members(&f);
        RS_FREE(f.members);
    }
    free(lists);
    free(f.hop_bytes);
    RS_FREE(f.stretches);
}
