#include "analyze/diagnosis/kernels.h"

#include "base/names.h"
#include "base/sort.h"

typedef struct {
    const rs_kernel_total *at;
    size_t count;
} totals;

static totals totals_of(const rs_inquiry *inquiry, size_t leg)
{
    const rs_kernels *kernels = &rs_rank_of_leg(inquiry, leg)->kernels;
    int64_t step = inquiry->cluster->step_ids.at[leg % inquiry->chain->step_count];
    size_t end = RS_COUNT_UP_TO(kernels->totals, step),
           first = step == RS_NO_STEP ? 0 : RS_COUNT_UP_TO(kernels->totals, step - 1);
    return end > first ? (totals){kernels->totals.at + first, end - first} : (totals){0};
}

/* Such kernels take longer on other data of the same shapes, or hold communication. */
static bool depends_on_data(const rs_signature *signature)
{
    static const char *const signs[] = {"varlen",    "flash",         "fmha",    "attention",
                                        "attn",      "grouped",       "moe",     "allreduce",
                                        "allgather", "reducescatter", "alltoall"};
    for (size_t i = 0; signature->name && i < RS_COUNT(signs); i++)
        if (rs_str_contains_nocase(rs_str_of(signature->name), rs_str_of(signs[i])))
            return true;
    return false;
}

static double mean_of(const rs_kernel_total *total)
{
    return total->alone_count ? rs_real(total->alone_ns) / total->alone_count
                              : rs_real(total->time_ns) / total->count;
}

/* One signature in one step, on all ranks that run it. */
typedef struct {
    rs_samples means_ns;
    double reference_ns;
    bool varies;
} benchmark;

static rs_pace pace_of(totals kernels, const uint32_t *numbers, const benchmark *marks)
{
    const double least_coverage = 0.5, part_of_excess = 0.3;
    rs_pace pace = {0};
    double steady_ns = 0, shaped_ns = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        const benchmark *mark = &marks[numbers[i]];
        double own_ns = mean_of(&kernels.at[i]) * kernels.at[i].count;
        steady_ns += mark->varies ? 0 : own_ns;
        if (mark->varies || isnan(mark->reference_ns))
            continue;
        pace.own_ns += own_ns;
        pace.reference_ns += mark->reference_ns * kernels.at[i].count;
        shaped_ns += kernels.at[i].signature->shapes ? own_ns : 0;
    }
    if (!(pace.reference_ns > 0 && pace.own_ns > 0) || pace.own_ns < least_coverage * steady_ns)
        return (rs_pace){NAN, NAN, NAN, shaped_ns > 0};
    double slower = 1 + part_of_excess * (pace.own_ns / pace.reference_ns - 1);
    for (size_t i = 0; i < kernels.count; i++) {
        const benchmark *mark = &marks[numbers[i]];
        if (!mark->varies && mean_of(&kernels.at[i]) > slower * mark->reference_ns)
            pace.slower_share += mark->reference_ns * kernels.at[i].count / pace.reference_ns;
    }
    pace.has_shapes = shaped_ns * 2 > pace.own_ns;
    return pace;
}

static totals comparable_totals(const rs_inquiry *inquiry, size_t leg)
{
    return rs_is_comparable(inquiry, leg) ? totals_of(inquiry, leg) : (totals){0};
}

/* Kernels with shapes compare across the cluster. Without, only peers are sure to give them the same work. */
static void measure_step(const rs_inquiry *inquiry, size_t step, rs_pace *paces)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    size_t steps = inquiry->chain->step_count, count = 0;
    for (size_t leg = step; leg < rs_leg_count(inquiry); leg += steps)
        count += comparable_totals(inquiry, leg).count;
    uint32_t *numbers = rs_alloc(count, sizeof *numbers);
    benchmark *marks = rs_alloc(count, sizeof *marks); /* by number; most stay untouched */
    size_t mark_count = 0;
    for (size_t leg = step, next = 0; leg < rs_leg_count(inquiry); leg += steps) {
        totals kernels = comparable_totals(inquiry, leg);
        for (size_t i = 0; i < kernels.count; i++) {
            const rs_signature *signature = kernels.at[i].signature;
            uint64_t key[] = {signature->key,
                              (signature->shapes ? 0 : inquiry->peer_set[leg / steps] + UINT64_C(1)) << 1 |
                                  (kernels.at[i].alone_count > 0)};
            uint32_t number = rs_names_add(&keys, RS_KEY(key));
            if (number == mark_count)
                marks[mark_count++].varies = depends_on_data(signature);
            rs_sample(&marks[number].means_ns, mean_of(&kernels.at[i]));
            numbers[next++] = number;
        }
    }
    for (benchmark *mark = marks; mark < marks + mark_count; mark++) {
        mark->reference_ns = mark->means_ns.count > 1 ? rs_low_median(&mark->means_ns) : NAN;
        RS_FREE(mark->means_ns);
    }
    for (size_t leg = step, next = 0; leg < rs_leg_count(inquiry); leg += steps) {
        totals kernels = comparable_totals(inquiry, leg);
        paces[leg] = pace_of(kernels, numbers + next, marks);
        next += kernels.count;
    }
    free(marks);
    free(numbers);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

rs_pace *rs_measure_paces(const rs_inquiry *inquiry)
{
    rs_pace *paces = rs_alloc(rs_leg_count(inquiry), sizeof *paces);
    for (size_t step = 0; step < inquiry->chain->step_count; step++)
        measure_step(inquiry, step, paces);
    return paces;
}

/* Shapes are spelt as in "8,64;64,16" or "[[8, 64], [64, 16]]". */
static double first_input_elements(const char *shapes)
{
    double elements = NAN;
    for (char *at = (char *)shapes; at && *(at += strspn(at, "[\", ")) >= '0' && *at <= '9';)
        elements = (isnan(elements) ? 1 : elements) * (double)strtoull(at, &at, 10);
    return elements;
}

double rs_routed_elements(const rs_inquiry *inquiry, size_t leg)
{
    totals kernels = totals_of(inquiry, leg);
    double elements = 0;
    for (size_t i = 0; i < kernels.count; i++)
        if (kernels.at[i].signature->role == RS_GROUPED_PRODUCT)
            elements += first_input_elements(kernels.at[i].signature->shapes) * kernels.at[i].count;
    return elements > 0 ? elements : NAN;
}

typedef struct {
    double ns[2]; /* per leg, on either side */
    const rs_signature *signature;
    int64_t heaviest_ns; /* the signature shown is that of most time */
} contrast;
typedef RS_VEC(contrast) contrasts;

static bool add_side(const rs_inquiry *inquiry, const rs_indexes *legs, int side, bool by_shapes,
                     rs_names *keys, contrasts *found)
{
    enum { ENOUGH_LEGS = 64 };
    size_t stride = legs->count / ENOUGH_LEGS + 1, with_kernels = 0;
    for (size_t i = 0; i < legs->count; i += stride)
        with_kernels += totals_of(inquiry, legs->at[i]).count > 0;
    for (size_t i = 0; i < legs->count; i += stride) {
        totals kernels = totals_of(inquiry, legs->at[i]);
        for (size_t k = 0; k < kernels.count; k++) {
            const rs_kernel_total *total = &kernels.at[k];
            const rs_signature *signature = total->signature;
            rs_str key = by_shapes || !signature->name ? RS_KEY(signature->key) : rs_str_of(signature->name);
            uint32_t number = rs_names_add(keys, key);
            if (number >= found->count)
                RS_PUSH(*found, (contrast){.signature = signature});
            contrast *entry = &found->at[number];
            entry->ns[side] += rs_real(total->time_ns) / (double)with_kernels;
            if (!side && total->time_ns > entry->heaviest_ns)
                *entry = (contrast){{entry->ns[0], entry->ns[1]}, signature, total->time_ns};
        }
    }
    return with_kernels;
}

static int by_falling_excess(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const contrast *x = a, *y = b;
    return RS_ORDER(y->ns[0] - y->ns[1], x->ns[0] - x->ns[1]);
}

void rs_show_kernels(const rs_inquiry *inquiry, const rs_indexes *legs, const rs_indexes *others,
                     bool by_shapes, rs_finding *finding)
{
    enum { MOST_SHOWN = 4, LEAST_PART = 10 };
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    contrasts found = {0};
    bool comparable = add_side(inquiry, legs, 0, by_shapes, &keys, &found) &&
                      add_side(inquiry, others, 1, by_shapes, &keys, &found);
    RS_SORT(found, by_falling_excess, NULL);
    for (size_t i = 0; comparable && i < found.count && i < MOST_SHOWN; i++) {
        const contrast *entry = &found.at[i];
        if ((entry->ns[0] - entry->ns[1]) * LEAST_PART > found.at->ns[0] - found.at->ns[1])
            RS_PUSH(finding->evidence,
                    (rs_evidence){RS_SHOWN_BY_KERNEL, entry->ns[0], entry->ns[1],
                                  .subject = entry->signature->name, .detail = entry->signature->shapes});
    }
    RS_FREE(found);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}
