#include "read/kernels.h"

#include "base/sort.h"
#include "base/text.h"
#include "read/expert_work.h"

static uint64_t mix(uint64_t hash, rs_str text)
{
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    for (size_t i = 0; i < text.len; i += 8) {
        uint64_t word = 0;
        if (text.len - i >= 8)
            memcpy(&word, text.at + i, 8);
        else
            for (size_t last = text.len; last > i; last--)
                word = word << 8 | (unsigned char)text.at[last - 1];
        hash = (hash ^ word) * odd;
        hash ^= hash >> 29;
    }
    return (hash ^ text.len) * odd;
}

/* A GPU kernel's name can run to kilobytes, and every rank keeps a copy. */
static const char *keep_short(rs_reading *reading, rs_str text)
{
    enum { LONGEST = 120 };
    rs_arena scratch = {0};
    text = rs_text_from_legacy(&scratch, text);
    const char *kept = rs_reading_keep(reading, text.len > LONGEST ? rs_text_prefix(text, LONGEST) : text);
    rs_arena_free(&scratch);
    return kept;
}

uint32_t rs_activity_signature(rs_activity *activity, rs_reading *reading, rs_str name, rs_str shapes,
                               rs_str variant)
{
    if (!(reading->wanted & RS_SIGNED_PARTS))
        return 0;
    uint64_t key = mix(mix(mix(0, name), shapes), variant);
    activity->signature_keys.arena = &activity->scratch;
    uint32_t index = rs_names_add(&activity->signature_keys, RS_KEY(key));
    if (index == activity->signatures.count) {
        rs_signature *signature = rs_arena_alloc(reading->names->arena, 1, sizeof *signature);
        *signature = (rs_signature){key, keep_short(reading, name), keep_short(reading, shapes),
                                    rs_expert_role_of(name)};
        RS_PUSH(activity->signatures, signature);
    }
    return index + 1;
}

/* A stretch with at least one kernel running. */
typedef struct {
    int64_t start_ns, end_ns, busy_before_ns;
} stretch;
typedef RS_VEC(stretch) stretches;

static const stretch *last_of(const stretches *busy, size_t started)
{
    return started ? &busy->at[started - 1] : NULL;
}

static int64_t busy_until(const stretch *last, int64_t time_ns)
{
    return last ? last->busy_before_ns + rs_min(time_ns, last->end_ns) - last->start_ns : 0;
}

static rs_op_context context_of(const stretches *busy, const rs_work *op, const rs_step_work *step,
                                int64_t base_ns)
{
    /* The kernel that waited for an operation can be stamped some microseconds before its end. */
    enum { JITTER_NS = 30000 };
    size_t before_end =
        RS_COUNT_UP_TO(*busy, op->end_ns - 1 - rs_min(JITTER_NS, (op->end_ns - op->start_ns) / 2));
    int64_t before_ns = busy_until(last_of(busy, RS_COUNT_UP_TO(*busy, op->start_ns)), op->start_ns);
    const stretch *last = last_of(busy, before_end);
    int64_t stopped_ns = last ? last->end_ns : step->first_ns;
    int64_t resumed_ns = before_end < busy->count ? busy->at[before_end].start_ns : step->last_ns;
    return (rs_op_context){op->start_ns + base_ns,
                           op->end_ns + base_ns,
                           before_ns,
                           rs_max(busy_until(last, op->end_ns) - before_ns, 0),
                           rs_max(op->end_ns - stopped_ns, 0),
                           stopped_ns > op->end_ns ? 0 : rs_max(resumed_ns - op->end_ns, 0)};
}

static void add_totals(const rs_activity *activity, const rs_work *work, size_t count, rs_kernels *kernels)
{
    size_t *places = rs_alloc(activity->signatures.count + 1, sizeof *places), next_op = 0;
    int64_t communicating_until_ns = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        const rs_work *kernel = &work[i];
        if (!kernel->signature || kernel->kind == RS_WORK_COMMUNICATION)
            continue;
        for (; next_op < count && work[next_op].start_ns < kernel->end_ns; next_op++)
            if (work[next_op].kind == RS_WORK_COMMUNICATION)
                communicating_until_ns = rs_max(communicating_until_ns, work[next_op].end_ns);
        size_t *place = &places[kernel->signature];
        if (!*place) {
            RS_PUSH(kernels->totals,
                    (rs_kernel_total){.step = kernel->step,
                                      .signature = activity->signatures.at[kernel->signature - 1]});
            *place = kernels->totals.count;
        }
        rs_kernel_total *total = &kernels->totals.at[*place - 1];
        int64_t length_ns = kernel->end_ns - kernel->start_ns;
        bool alone = communicating_until_ns <= kernel->start_ns;
        total->count++;
        total->time_ns = rs_add(total->time_ns, length_ns);
        total->alone_count += alone;
        total->alone_ns = rs_add(total->alone_ns, alone ? length_ns : 0);
    }
    free(places);
}

/* A kernel's middle lies between the same operations even where two files' clocks differ a little. */
static void add_products(const rs_activity *activity, const rs_work *work, size_t count, rs_kernels *kernels)
{
    bool follows_operation = false;
    for (const rs_work *each = work; each < work + count; each++) {
        follows_operation |= each->kind == RS_WORK_COMMUNICATION;
        if (follows_operation && rs_activity_role(activity, each->signature) == RS_GROUPED_PRODUCT) {
            RS_PUSH(kernels->products_ns,
                    activity->base_ns + each->start_ns + (each->end_ns - each->start_ns) / 2);
            follows_operation = false;
        }
    }
}

void rs_fold_kernels(const rs_activity *activity, const rs_work *work, size_t count, const rs_step_mark *mark,
                     rs_kernels *kernels)
{
    stretches busy = {0};
    rs_step_work step = {work->step, INT64_MAX, INT64_MIN, 0, 0};
    for (const rs_work *each = work; each < work + count; each++) {
        if (each->kind == RS_WORK_UNCOUNTED)
            continue;
        step.first_ns = rs_min(step.first_ns, each->start_ns);
        step.last_ns = rs_max(step.last_ns, each->end_ns);
        if (each->kind != RS_WORK_COMPUTING)
            continue;
        if (!busy.count || each->start_ns > RS_LAST(busy)->end_ns)
            RS_PUSH(busy, (stretch){each->start_ns, each->start_ns, step.busy_ns});
        step.busy_ns += rs_max(each->end_ns - RS_LAST(busy)->end_ns, 0);
        RS_LAST(busy)->end_ns = rs_max(RS_LAST(busy)->end_ns, each->end_ns);
    }
    if (step.first_ns == INT64_MAX)
        return;
    if (mark && activity->on_host) {
        step.first_ns = rs_min(step.first_ns, mark->start_ns);
        step.last_ns = rs_max(step.last_ns, mark->end_ns);
    }
    if (mark && mark > activity->marks.at)
        step.unmarked_ns = rs_max(rs_subtract(mark->start_ns, mark[-1].end_ns), 0);
    for (size_t i = 0; i < count; i++) {
        if (work[i].kind != RS_WORK_COMMUNICATION)
            continue;
        rs_op_context context = context_of(&busy, &work[i], &step, activity->base_ns);
        RS_PUSH(kernels->contexts, context);
        if (rs_activity_role(activity, work[i].signature) == RS_FUSED_EXCHANGE)
            RS_PUSH(kernels->exchanges, (rs_expert_kernel){context.start_ns, context.end_ns, step.step,
                                                           RS_UNKNOWN, RS_FUSED_EXCHANGE});
    }
    add_totals(activity, work, count, kernels);
    add_products(activity, work, count, kernels);
    step.first_ns += activity->base_ns;
    step.last_ns += activity->base_ns;
    RS_PUSH(kernels->steps, step);
    RS_FREE(busy);
}
