/* suspect_ranks.c: operators, computing and idle time that differ, each with the ranks that share the change.
 */
#include "analyze/comparison/suspects.h"

#include "base/names.h"
#include "base/sort.h"

/* One rank's kernels by name, on one side. */
typedef struct {
    RS_VEC(double) ns; /* name after name, step after step */
    bool *has_step;
    size_t step_count;
} kernel_times;

typedef struct {
    rs_names names, signatures;
    rs_indexes name_of_signature;
    RS_VEC(const char *) spellings;
} name_book;

static uint32_t name_of(name_book *book, const rs_signature *signature)
{
    uint32_t seen = rs_names_add(&book->signatures, RS_KEY(signature->key));
    if (seen == book->name_of_signature.count) {
        const char *name = signature->name ? signature->name : "";
        if (rs_names_add_new(&book->names, rs_str_of(name)))
            RS_PUSH(book->spellings, name);
        RS_PUSH(book->name_of_signature, rs_names_find(&book->names, rs_str_of(name)));
    }
    return book->name_of_signature.at[seen];
}

static void make_room(kernel_times *times, size_t name_count)
{
    while (times->ns.count < name_count * times->step_count)
        RS_PUSH(times->ns, times->has_step[times->ns.count % times->step_count] ? 0 : NAN);
}

static kernel_times times_of(const rs_compared *run, uint32_t rank, name_book *book)
{
    const rs_kernels *kernels = &run->cluster->ranks.at[rank].kernels;
    kernel_times times = {.has_step = rs_alloc(run->chain->step_count, sizeof(bool)),
                          .step_count = run->chain->step_count};
    RS_EACH (const rs_step_work, work, kernels->steps) {
        uint32_t step = rs_step_index(run->cluster, work->step);
        if (rs_counts_step(run, step))
            times.has_step[step] = true;
    }
    RS_EACH (const rs_kernel_total, total, kernels->totals) {
        uint32_t step = rs_step_index(run->cluster, total->step);
        if (!rs_counts_step(run, step))
            continue;
        size_t name = name_of(book, total->signature);
        make_room(&times, name + 1);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a counted step makes the room non-empty
        times.ns.at[name * times.step_count + step] += rs_real(total->time_ns);
    }
    return times;
}

static rs_series series_of(const kernel_times *times, size_t name)
{
    return rs_series_of(times->ns.at + name * times->step_count, times->step_count);
}

/* What the device did to all kernels alike: the median ratio of the names that take any time to speak of. */
static double common_factor(const rs_case *c, const kernel_times *own, const kernel_times *other,
                            size_t names)
{
    enum { FEWEST = 3 };
    rs_samples ratios = {0};
    for (size_t name = 0; name < names; name++) {
        double own_ns = series_of(own, name).mean, other_ns = series_of(other, name).mean;
        if (rs_lesser(own_ns, other_ns) > RS_LEAST_EDIT * c->quicker->step.mean)
            rs_sample(&ratios, own_ns / other_ns);
    }
    double factor = ratios.count >= FEWEST ? rs_median(&ratios) : 1;
    RS_FREE(ratios);
    return factor;
}

/* Kernels on two streams overlap, so not all that they gain is computing time. */
static double share_that_counts(double busy_excess_ns, const kernel_times *own, const kernel_times *other,
                                size_t names)
{
    double excess_ns = 0;
    for (size_t name = 0; name < names; name++)
        excess_ns += series_of(own, name).mean - series_of(other, name).mean;
    const double rounding_ns = 1e4;
    return fabs(excess_ns - busy_excess_ns) > rounding_ns && excess_ns != 0
               ? rs_clamp(busy_excess_ns / excess_ns, 0, 1)
               : 1;
}

static void add_operator_edits(rs_case *c, const rs_edit *computing, name_book *book, rs_edits *edits)
{
    kernel_times own = times_of(c->slower, computing->target, book),
                 other = times_of(c->quicker, rs_twin_of(c->slower, computing->target, c->quicker), book);
    size_t names = book->spellings.count;
    make_room(&own, names);
    make_room(&other, names);
    double factor = common_factor(c, &own, &other, names),
           share = share_that_counts(computing->excess_ns, &own, &other, names);
    for (size_t name = 0; name < names; name++) {
        rs_series now = series_of(&own, name), before = series_of(&other, name);
        double excess_ns = rs_series_mean(now) - factor * rs_series_mean(before);
        if (!(fabs(share * excess_ns) > RS_LEAST_EDIT * c->quicker->step.mean))
            continue;
        rs_edit edit = {(int64_t)name,
                        book->spellings.at[name],
                        computing->target,
                        rs_arena_alloc(&c->scratch, own.step_count, sizeof(double)),
                        now.mean,
                        before.mean,
                        share * excess_ns,
                        excess_ns / rs_greater(now.mean, factor * before.mean),
                        false};
        edit.is_sure =
            rs_series_differ_surely(now, before, excess_ns) && fabs(edit.score) > fabs(factor - 1) / 2;
        for (size_t step = 0; step < own.step_count; step++)
            edit.amounts_ns[step] = share * (own.ns.at[name * own.step_count + step] - factor * before.mean);
        RS_PUSH(*edits, edit);
    }
    RS_FREE(own.ns);
    RS_FREE(other.ns);
    free(own.has_step);
    free(other.has_step);
}

static int by_score(const void *a, const void *b, const void *context)
{
    const rs_edit *first = a, *second = b;
    double sign = *(const double *)context;
    return RS_ORDER(sign * second->score, sign * first->score);
}

/* How many of the leading edits belong together: those before the widest gap in the scores, the one down to
 * no change included. */
static size_t leading_alike(const rs_edit *edits, size_t count, double sign)
{
    size_t alike = 0;
    double widest = 0;
    for (size_t i = 0; i < count && sign * edits[i].score > 0; i++) {
        double gap = sign * edits[i].score - (i + 1 < count ? rs_greater(sign * edits[i + 1].score, 0) : 0);
        if (gap > widest) {
            widest = gap;
            alike = i + 1;
        }
    }
    return alike;
}

static void gather(rs_case *c, rs_spent part, rs_edit *edits, size_t count, double sign)
{
    enum { MOST_SETS = 3 };
    rs_sort(edits, count, sizeof *edits, by_score, &sign);
    for (int set = 0; set < MOST_SETS; set++) {
        size_t alike = leading_alike(edits, count, sign), sure = 0;
        for (size_t i = 0; i < alike; i++)
            sure += edits[i].is_sure;
        /* A fault in only some steps widens its own noise, so the step's change may vouch for it. */
        if (!alike ||
            (3 * sure < alike &&
             !(sign * edits->excess_ns > (c->slower->step.mean - c->quicker->step.mean) / 2 && alike == 1)))
            return;
        rs_edits chosen = {0};
        rs_ranks ranks = {0};
        for (size_t i = 0; i < alike; i++) {
            RS_PUSH(chosen, edits[i]);
            RS_PUSH(ranks, c->slower->cluster->ranks.at[edits[i].target].id);
        }
        rs_add_change_suspect(c, (rs_cause){.part = part, .name = edits->name}, &ranks, &chosen);
        edits += alike;
        count -= alike;
    }
}

static void gather_both_ways(rs_case *c, rs_spent part, rs_edit *edits, size_t count)
{
    gather(c, part, edits, count, 1);
    gather(c, part, edits, count, -1);
}

/* A slow host idles each of its devices by another amount, so what is alike is the order of magnitude. */
static double idle_score(const rs_case *c, double excess_ns, double usual_ns)
{
    const double negligible = 0.005;
    return copysign(log1p(fabs(excess_ns) / (usual_ns + negligible * c->quicker->step.mean)), excess_ns);
}

/* Its excess is NaN for a rank that cannot be compared. `taken_ns` is what other edits cover, step by step.
 */
static rs_edit rank_edit(rs_case *c, uint32_t rank, rs_spent part, const double *taken_ns)
{
    const rs_chain *own = c->slower->chain, *other = c->quicker->chain;
    uint32_t twin = rs_twin_of(c->slower, rank, c->quicker);
    bool is_idle = part == RS_SPENT_IDLE;
    if (twin == RS_NONE)
        return (rs_edit){.excess_ns = NAN};
    double *amounts_ns =
        rs_lengths_by_step(c->slower, rank, is_idle ? own->idle_ns.at : own->busy_ns.at, &c->scratch);
    rs_series now = rs_series_of(amounts_ns, own->step_count),
              before = rs_series_of(rs_lengths_by_step(c->quicker, twin,
                                                       is_idle ? other->idle_ns.at : other->busy_ns.at,
                                                       &c->scratch),
                                    other->step_count);
    for (size_t step = 0; step < own->step_count; step++)
        amounts_ns[step] -= rs_series_mean(before) + (taken_ns ? taken_ns[step] : 0);
    double excess_ns = rs_series_mean(rs_series_of(amounts_ns, own->step_count));
    return (rs_edit){.target = rank,
                     .amounts_ns = amounts_ns,
                     .own_ns = now.mean,
                     .other_ns = before.mean,
                     .excess_ns = excess_ns,
                     .score =
                         is_idle ? idle_score(c, excess_ns, rs_lesser(now.mean, before.mean)) : excess_ns,
                     .is_sure = rs_series_differ_surely(now, before, excess_ns)};
}

static void suspect_operators(rs_case *c)
{
    name_book book = {.names = {.arena = &c->scratch}, .signatures = {.arena = &c->scratch}};
    rs_edits edits = {0};
    for (uint32_t rank = 0; rank < c->slower->chain->rank_count; rank++) {
        rs_edit computing = rank_edit(c, rank, RS_SPENT_COMPUTING, NULL);
        if (!isnan(computing.excess_ns))
            add_operator_edits(c, &computing, &book, &edits);
    }
    RS_SORT_BY_KEY(edits);
    for (size_t first = 0, end = 0; first < edits.count; first = end) {
        end = RS_COUNT_UP_TO(edits, edits.at[first].subject);
        gather_both_ways(c, RS_SPENT_COMPUTING, edits.at + first, end - first);
    }
    RS_FREE(edits);
    rs_names_free(&book.names);
    rs_names_free(&book.signatures);
    RS_FREE(book.name_of_signature);
    RS_FREE(book.spellings);
}

static void suspect_whole_ranks(rs_case *c, rs_spent part)
{
    size_t ranks = c->slower->chain->rank_count, steps = c->slower->chain->step_count;
    double *taken_ns = rs_alloc(ranks * steps, sizeof *taken_ns);
    RS_EACH (const rs_change_suspect, suspect, c->suspects)
        RS_EACH (const rs_edit, edit, suspect->edits)
            for (size_t step = 0; suspect->cause.part == part && step < steps; step++)
                taken_ns[edit->target * steps + step] += edit->amounts_ns[step];
    rs_edits edits = {0};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        rs_edit edit = rank_edit(c, rank, part, taken_ns + rank * steps);
        if (fabs(edit.excess_ns) > RS_LEAST_EDIT * c->quicker->step.mean)
            RS_PUSH(edits, edit);
    }
    gather_both_ways(c, part, edits.at, edits.count);
    RS_FREE(edits);
    free(taken_ns);
}

void rs_suspect_changed_ranks(rs_case *c, const rs_run_changes *changes)
{
    if (changes->same_operators)
        suspect_operators(c);
    RS_EACH (rs_change_suspect, suspect, c->suspects)
        if (suspect->cause.name)
            suspect->cause.shapes = rs_shapes_to_blame(changes, suspect->cause.name);
    suspect_whole_ranks(c, RS_SPENT_COMPUTING);
    suspect_whole_ranks(c, RS_SPENT_IDLE);
}
