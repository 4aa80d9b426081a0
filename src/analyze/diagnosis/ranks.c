/* Suspects among the captured ranks: slow devices, slow hosts, and more work than their peers have. */
#include "analyze/diagnosis/load.h"
#include "analyze/diagnosis/rank_figures.h"
#include "analyze/diagnosis/rank_repairs.h"
#include "analyze/diagnosis/segments.h"

#include "base/sort.h"

typedef struct {
    rs_fault fault;
    rs_evidence_kind shown_by;
    rs_repair_fn *repair, *second_opinion;
    const rs_figures *figures;
} test;

/* A slow leg, under the key of the suspect that it belongs to. */
typedef struct {
    int64_t key;
    uint32_t leg;
} charge;
typedef RS_VEC(charge) charges;

enum { KEY_ROTATING = -1, KEY_SHARED = -2, KEY_OF_FIRST_HOST = RS_MOST_RANKS };

static bool has_kernels(const rs_inquiry *inquiry, size_t leg)
{
    return rs_rank_of_leg(inquiry, leg)->parts & RS_PART_KERNELS;
}

static rs_form form_of(int64_t key)
{
    if (key == KEY_ROTATING)
        return RS_ROTATING;
    return key >= KEY_OF_FIRST_HOST ? RS_WHOLE_HOST : RS_USUAL_FORM;
}

static charges list_charges(const rs_inquiry *inquiry, const test *t)
{
    const rs_outliers *outliers = &t->figures->outliers;
    bool *whole_host = rs_slow_hosts(inquiry, t->figures);
    charges found = {0};
    for (uint32_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        size_t rank = leg / inquiry->chain->step_count;
        uint32_t host = inquiry->host[rank];
        bool rotates = outliers->rotates && outliers->patterns[rank] != RS_PERSISTENT;
        if (!(rotates ? outliers->stands_out : outliers->slow)[leg])
            continue;
        bool is_shared =
            t->figures->is_majority || (t->fault == RS_LOAD_IMBALANCE && has_kernels(inquiry, leg));
        int64_t key = whole_host[host] ? KEY_OF_FIRST_HOST + host : (int64_t)rank;
        if (is_shared)
            key = KEY_SHARED;
        else if (rotates)
            key = KEY_ROTATING;
        RS_PUSH(found, (charge){key, leg});
    }
    free(whole_host);
    RS_SORT_BY_KEY(found);
    return found;
}

static void show_detail(const rs_inquiry *inquiry, const test *t, const rs_indexes *legs, rs_finding *finding)
{
    enum { ENOUGH_LEGS = 16, PEERS_EACH = 4 };
    const double stall_share = 0.5;
    if (t->fault == RS_SLOW_HOST) {
        double excess_ns = finding->evidence.at->measured - finding->evidence.at->reference;
        if (rs_show_gaps(inquiry, legs, finding) > stall_share * excess_ns && finding->form != RS_ROTATING)
            finding->form = RS_STALL;
        return;
    }
    rs_indexes sampled = {0}, peers = {0};
    for (size_t i = 0; i < legs->count; i += legs->count / ENOUGH_LEGS + 1) {
        RS_PUSH(sampled, legs->at[i]);
        rs_sound_peers(inquiry, legs->at[i], PEERS_EACH, &peers);
    }
    rs_show_kernels(inquiry, &sampled, &peers, finding->fault == RS_SLOW_DEVICE, finding);
    RS_FREE(sampled);
    RS_FREE(peers);
}

/* Only shapes tell a slow device from more work, and only kernels show where time is lost. */
static void weigh(const rs_inquiry *inquiry, const test *t, size_t leg, rs_suspect *suspect)
{
    rs_finding *finding = &suspect->finding;
    if (t->fault == RS_SLOW_HOST) {
        finding->confidence = has_kernels(inquiry, leg) ? RS_HIGH_CONFIDENCE : RS_MEDIUM_CONFIDENCE;
        return;
    }
    bool has_shapes = false;
    RS_EACH (const rs_kernel_total, total, rs_rank_of_leg(inquiry, leg)->kernels.totals)
        has_shapes |= total->signature->shapes != NULL;
    finding->confidence = has_shapes ? RS_HIGH_CONFIDENCE : RS_LOW_CONFIDENCE;
    if (!has_kernels(inquiry, leg) && (finding->form != RS_ROTATING || t->fault == RS_LATE_RANK)) {
        finding->form = RS_CAUSE_UNCLEAR;
        finding->fault = t->fault == RS_LATE_RANK ? RS_LATE_RANK : RS_SLOW_DEVICE;
        suspect->repair = rs_repair_speed;
    }
}

static void add_suspect(rs_inquiry *inquiry, const test *t, const charge *charged, size_t count)
{
    size_t steps = inquiry->chain->step_count;
    rs_suspect *suspect = rs_add_suspect(inquiry, t->fault, t->repair);
    rs_finding *finding = &suspect->finding;
    rs_evidence main = {.kind = t->shown_by};
    double *worst_ns = rs_alloc(steps, sizeof *worst_ns);
    rs_indexes legs = {0};
    suspect->second_opinion = t->second_opinion;
    for (size_t i = 0; i < count; i++) {
        uint32_t leg = charged[i].leg;
        double own_ns = t->figures->own_ns[leg], reference_ns = t->figures->reference_ns[leg];
        RS_PUSH(legs, leg);
        RS_PUSH(suspect->excesses, (rs_excess){.index = leg, .amount = own_ns - reference_ns});
        RS_PUSH(suspect->culprits, rs_rank_of_leg(inquiry, leg)->id);
        suspect->in_step[leg % steps] = true;
        worst_ns[leg % steps] = fmax(worst_ns[leg % steps], own_ns - reference_ns);
        main.measured += own_ns / (double)count;
        main.reference += reference_ns / (double)count;
    }
    finding->form = form_of(charged->key);
    if (t->fault == RS_LOAD_IMBALANCE && charged->key == KEY_SHARED)
        rs_find_heavy_ranks(inquiry, suspect);
    rs_ranks_make_set(&suspect->culprits);
    if (finding->form != RS_ROTATING)
        main.ranks = rs_rank_list_of(inquiry->arena, &suspect->culprits);
    finding->ceiling_ns = rs_mean_step(inquiry, worst_ns, NULL);
    RS_PUSH(finding->evidence, main);
    weigh(inquiry, t, charged->leg, suspect);
    show_detail(inquiry, t, &legs, finding);
    RS_FREE(legs);
    free(worst_ns);
}

static void run_test(rs_inquiry *inquiry, const test *t)
{
    charges found = list_charges(inquiry, t);
    for (size_t first = 0, end; first < found.count; first = end) {
        end = RS_COUNT_UP_TO(found, found.at[first].key);
        add_suspect(inquiry, t, found.at + first, end - first);
    }
    RS_FREE(found);
}

void rs_suspect_ranks(rs_inquiry *inquiry)
{
    rs_rank_figures f;
    rs_compare_speeds(inquiry, &f);
    rs_suspect_experts(inquiry);
    rs_compare_work_and_idle(inquiry, &f);
    const test tests[] = {
        {RS_SLOW_DEVICE, RS_SHOWN_BY_SPEED, rs_repair_speed, rs_borrow_computing, &f.speed},
        {RS_LOAD_IMBALANCE, RS_SHOWN_BY_WORK, rs_repair_load, NULL, &f.work},
        {RS_SLOW_HOST, RS_SHOWN_BY_IDLE, rs_repair_idle, rs_borrow_idle, &f.idle},
        {RS_LATE_RANK, RS_SHOWN_BY_OWN_TIME, rs_repair_speed, NULL, &f.own},
    };
    for (size_t i = 0; i < RS_COUNT(tests); i++)
        run_test(inquiry, &tests[i]);
    for (size_t rank = 0, steps = inquiry->chain->step_count; rank < inquiry->chain->rank_count; rank++) {
        bool compared = false;
        for (size_t leg = rank * steps; leg < (rank + 1) * steps; leg++)
            compared |= !isnan(inquiry->speeds[leg]) || !isnan(f.own.reference_ns[leg]);
        inquiry->diagnosis->compared_ranks += compared;
    }
    rs_rank_figures_free(&f);
}
