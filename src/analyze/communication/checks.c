#include "analyze/communication/checks.h"

#include "analyze/communication/speeds.h"
#include "analyze/communication/waiting.h"
#include "base/sort.h"

/* What one check has found on one rank. */
typedef struct {
    rs_check figures;
    bool is_recorded, occurs;
    double taken_ns, expected_ns; /* by the pieces that could be compared */
    double worst_ns;
} tally;

typedef struct {
    const rs_traffic *traffic;
    rs_speeds speeds;
    uint64_t *last_small; /* for each group and kind, the rank and step of its last small call */
    tally found[RS_CHECK_KINDS];

    /* Of the call at hand. */
    const rs_call *call;
    const rs_instance *instance;
    rs_pieces pieces;
    rs_company company;
    double transfer_ns, pieces_ns;
} inspection;

static void add_loss(inspection *in, rs_check_kind kind, double lost_ns)
{
    tally *found = &in->found[kind];
    found->figures.call_count++;
    found->figures.stake_ns += lost_ns;
    if (lost_ns > found->worst_ns) {
        found->worst_ns = lost_ns;
        found->figures.worst = in->call->seats[0].instance;
    }
}

/* The time of the piece's bytes at full speed. Without large pieces to show that, a slow link's stands in. */
static double full_speed_ns(const inspection *in, const rs_piece *piece)
{
    const double slow_bytes_per_ns = 1;
    double speed = rs_speed_of_large(&in->speeds, rs_conditions_of(in->call, in->company, piece).route);
    return (double)piece->size_bytes * piece->count / (isnan(speed) ? slow_bytes_per_ns : speed);
}

/* Merging a step's small collectives of one group and kind would leave one, and the bytes of the rest. */
static void check_small_packets(inspection *in)
{
    double needed_ns = 0;
    in->found[RS_SMALL_PACKETS].is_recorded = true;
    if (in->instance->is_pair)
        return;
    RS_EACH (const rs_piece, piece, in->pieces) {
        if (piece->size_bytes >= RS_LARGE_BYTES)
            return;
        needed_ns += full_speed_ns(in, piece);
    }
    size_t group =
        in->call->group == RS_NONE ? in->traffic->matching->cluster->groups.count : in->call->group;
    uint64_t *last = &in->last_small[group * RS_COMM_KINDS + in->call->kind];
    uint64_t here = ((uint64_t)in->call->rank << 32 | in->call->step) + 1;
    if (*last == here) {
        /* One that was held up for another reason counts as long as its like. */
        double usual_ns = fmin(in->transfer_ns, in->instance->typical_ns);
        in->found[RS_SMALL_PACKETS].occurs = true;
        add_loss(in, RS_SMALL_PACKETS,
                 fmax(usual_ns - needed_ns * fmin(in->transfer_ns / in->pieces_ns, 1), 0));
    }
    *last = here;
}

/* Compares the suspect pieces with those that differ in that one condition. Gains count too, or scatter alone
 * would add up to a loss. */
static void check_condition(inspection *in, rs_check_kind kind)
{
    tally *found = &in->found[kind];
    double taken_ns = 0, expected_ns = 0;
    RS_EACH (const rs_piece, piece, in->pieces) {
        rs_conditions sound = rs_conditions_of(in->call, in->company, piece);
        bool is_suspect;
        if (kind == RS_UNALIGNED_SIZES) {
            found->is_recorded |= piece->transport != NULL;
            is_suspect = sound.is_unaligned;
            sound.is_unaligned = false;
        } else {
            found->is_recorded |= in->company != RS_COMPANY_UNKNOWN;
            is_suspect = in->company == RS_BESIDE_COMPUTING && piece->size_bytes >= RS_LARGE_BYTES;
            sound.company = RS_ALONE;
        }
        found->occurs |= is_suspect;
        double speed = is_suspect ? rs_speed_under(&in->speeds, sound) : NAN;
        if (isnan(speed))
            continue;
        taken_ns += piece->time_ns;
        expected_ns += (double)piece->size_bytes * piece->count / speed;
    }
    if (taken_ns == 0)
        return;
    found->taken_ns += taken_ns;
    found->expected_ns += expected_ns;
    /* Planes run side by side, so the call loses less than their sum. */
    add_loss(in, kind, (taken_ns - expected_ns) * fmin(in->transfer_ns / in->pieces_ns, 1));
}

/* A lost packet is sent again after 4.096 us x 2^HCCL_RDMA_TIMEOUT, by default 4.3 s. No member of the
 * operation can end sooner. */
static void check_retransmission(inspection *in)
{
    const double timeout_ns = 4e9, slow_bytes_per_ns = 1;
    double shortest_ns = in->instance->transfer_ns + in->instance->hidden_ns, stalled_ns = 0;
    RS_EACH (const rs_piece, piece, in->pieces) {
        in->found[RS_RETRANSMISSION].is_recorded |= piece->transport != NULL;
        if (shortest_ns < timeout_ns || !piece->transport || strcmp(piece->transport, "RDMA") != 0)
            continue;
        /* The stalled transfer may be the rank's only large one. */
        double needed_ns =
            fmin(full_speed_ns(in, piece), (double)piece->size_bytes * piece->count / slow_bytes_per_ns);
        if (piece->time_ns >= fmax(timeout_ns, 2 * needed_ns))
            stalled_ns = fmax(stalled_ns, piece->time_ns - needed_ns);
    }
    if (stalled_ns == 0)
        return;
    in->found[RS_RETRANSMISSION].occurs = true;
    add_loss(in, RS_RETRANSMISSION, fmin(stalled_ns, shortest_ns));
}

static void inspect_call(inspection *in, const rs_call *call)
{
    const rs_matching *matching = in->traffic->matching;
    rs_pieces_of(in->traffic, call, &in->pieces);
    if (!in->pieces.count)
        return;
    in->call = call;
    in->instance = rs_instance_of(matching, call);
    in->company = rs_company_of(matching, call);
    in->transfer_ns = rs_call_length(call) - call->wait_ns;
    in->pieces_ns = 0;
    RS_EACH (const rs_piece, piece, in->pieces)
        in->pieces_ns += piece->time_ns;
    check_retransmission(in);
    if (isnan(in->transfer_ns))
        return;
    check_small_packets(in);
    check_condition(in, RS_UNALIGNED_SIZES);
    check_condition(in, RS_CONTENTION);
}

static rs_check judge(const tally *found, const rs_rank *rank, const rs_selection *selection)
{
    const double least_share = 0.01, least_slowdown = 1.2;
    double steps = 0, total_ns = 0;
    RS_EACH (const rs_step, step, rank->steps) {
        if (!rs_selects_step(selection, step->id) || step->empty)
            continue;
        steps++;
        total_ns += rs_real(rs_step_total_ns(step));
    }
    rs_check check = found->figures;
    check.rank = rank->id;
    check.step_share = total_ns > 0 ? fmax(check.stake_ns, 0) / total_ns : NAN;
    check.stake_ns = fmax(check.stake_ns, 0) / fmax(steps, 1);
    bool matters =
        check.kind == RS_RETRANSMISSION ||
        (check.step_share >= least_share && found->taken_ns >= least_slowdown * found->expected_ns);
    check.state = matters ? RS_CHECK_RAISED : RS_CHECK_MINOR;
    return check;
}

static int gravest_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_check *x = a, *y = b;
    return x->state != y->state ? RS_ORDER(x->state, y->state) : RS_ORDER(y->stake_ns, x->stake_ns);
}

typedef struct {
    RS_VEC(rs_check) of_ranks;
    bool is_recorded, occurs;
} survey;

/* Sizes and overlap come from the program, so most ranks must show their cost. A few slow ones are a slow
 * link. */
static rs_check conclude(survey *all, rs_check_kind kind)
{
    rs_check_state state = all->occurs        ? RS_CHECK_UNCOMPARED
                           : all->is_recorded ? RS_CHECK_CLEAR
                                              : RS_CHECK_UNRECORDED;
    rs_check check = {kind, state, RS_NO_RANK, RS_UNKNOWN, NAN, NAN, RS_NONE};
    RS_SORT(all->of_ranks, gravest_first, NULL);
    if (all->of_ranks.count)
        check = all->of_ranks
                    .at[kind == RS_UNALIGNED_SIZES || kind == RS_CONTENTION ? all->of_ranks.count / 2 : 0];
    RS_FREE(all->of_ranks);
    return check;
}

rs_checks rs_check_traffic(const rs_traffic *traffic, const rs_indexes *instances,
                           const rs_selection *selection)
{
    const rs_matching *matching = traffic->matching;
    inspection in = {
        .traffic = traffic,
        .last_small = rs_alloc((matching->cluster->groups.count + 1) * RS_COMM_KINDS, sizeof *in.last_small)};
    survey surveys[RS_CHECK_KINDS] = {0};
    rs_indexes calls = rs_calls_of(matching, instances);
    for (size_t next = 0; next < calls.count;) {
        uint32_t rank = matching->calls.at[calls.at[next]].rank;
        rs_speeds_learn(&in.speeds, traffic, rank);
        for (rs_check_kind kind = 0; kind < RS_CHECK_KINDS; kind++)
            in.found[kind] = (tally){.figures = {.kind = kind, .worst = RS_NONE}};
        for (; next < calls.count && calls.at[next] < matching->first_call[rank + 1]; next++)
            inspect_call(&in, &matching->calls.at[calls.at[next]]);
        for (rs_check_kind kind = 0; kind < RS_CHECK_KINDS; kind++) {
            surveys[kind].is_recorded |= in.found[kind].is_recorded;
            surveys[kind].occurs |= in.found[kind].occurs;
            if (in.found[kind].figures.call_count)
                RS_PUSH(surveys[kind].of_ranks,
                        judge(&in.found[kind], &matching->cluster->ranks.at[rank], selection));
        }
    }
    rs_checks checks;
    for (rs_check_kind kind = 0; kind < RS_CHECK_KINDS; kind++)
        checks.at[kind] = conclude(&surveys[kind], kind);
    rs_sort(checks.at, RS_CHECK_KINDS, sizeof *checks.at, gravest_first, NULL);
    RS_FREE(calls);
    RS_FREE(in.pieces);
    rs_speeds_free(&in.speeds);
    free(in.last_small);
    return checks;
}
