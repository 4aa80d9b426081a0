/* link_scan: measures every round, then again those in which a pair was slow. A whole round is repeated, so
 * that the pair meets the same load as its references did. */
#include "base/log.h"
#include "base/new_file.h"
#include "base/statistics.h"
#include "collective/check.h"
#include "collective/scan/survey.h"

#include <inttypes.h>
#include <unistd.h>

/* One rank's side of a meeting. */
typedef struct {
    double sending_us, receiving_us;
    uint64_t wrong_bytes;
} meeting;

typedef struct {
    rs_run *run;
    rs_schedule schedule;
    rs_checker checker;
    uint64_t seed;
    meeting *meetings; /* of each rank, in the last round */
    rs_survey survey;
    size_t *round_starts; /* where each round's pairs begin in the survey */
} scanner;

static bool plan(rs_run *run)
{
    const double usual_share = 0.7, crowded_share = 0.4;
    rs_settings *s = &run->settings;
    if (run->world.is_crowded && !run->backend.device_count) {
        if (!s->pairs_at_once || s->slow_below == 0)
            rs_world_warn(&run->world, "so by default pairs take turns here, and slow means below %.0f%%",
                          100 * crowded_share);
        s->pairs_at_once = s->pairs_at_once ? s->pairs_at_once : 1;
        s->slow_below = s->slow_below != 0 ? s->slow_below : crowded_share;
    }
    s->slow_below = s->slow_below != 0 ? s->slow_below : usual_share;
    run->backend.send_bytes = run->backend.recv_bytes = s->min_bytes;
    return run->world.size > 1 ||
           rs_fail(&run->err, RS_ERR_USAGE,
                   "a scan needs two ranks or more; start one for each card with mpirun -n");
}

static bool pass_messages(rs_run *run, int count, int peer, bool sends)
{
    rs_backend *backend = &run->backend;
    for (int i = 0; i < count; i++, rs_watch_progress())
        if (!backend->ops->transfer(backend, sends ? backend->send : backend->recv, run->settings.min_bytes,
                                    peer, sends, &run->err))
            return false;
    return true;
}

/* The warm-up also brings the two ends into step. */
static bool time_direction(rs_run *run, int peer, bool sends, double *us)
{
    rs_backend *backend = &run->backend;
    const rs_backend_ops *ops = backend->ops;
    return pass_messages(run, run->settings.warmup_iters, peer, sends) && ops->mark(backend, 0, &run->err) &&
           pass_messages(run, run->settings.iters, peer, sends) && ops->mark(backend, 1, &run->err) &&
           ops->wait(backend, &run->err) && ops->elapsed(backend, 0, 1, us, &run->err);
}

static bool meet(rs_run *run, int peer, meeting *own)
{
    bool sends_first = run->world.rank < peer;
    rs_watch_peer(peer);
    return time_direction(run, peer, sends_first, sends_first ? &own->sending_us : &own->receiving_us) &&
           time_direction(run, peer, !sends_first, sends_first ? &own->receiving_us : &own->sending_us);
}

/* Gives how many turns the round takes. */
static int find_turn(const scanner *s, int round, int *own_turn)
{
    int pairs = 0,
        at_once = s->run->settings.pairs_at_once ? s->run->settings.pairs_at_once : s->run->world.size;
    *own_turn = -1;
    for (int rank = 0; rank < s->run->world.size; rank++) {
        int partner = rs_schedule_partner(&s->schedule, round, rank);
        if (partner > rank && (rank == s->run->world.rank || partner == s->run->world.rank))
            *own_turn = pairs / at_once;
        pairs += partner > rank;
    }
    return (int)rs_divide_up((uint64_t)pairs, (uint64_t)at_once);
}

static bool play_round(scanner *s, int round)
{
    rs_run *run = s->run;
    uint64_t bytes = run->settings.min_bytes;
    int rank = run->world.rank, peer = rs_schedule_partner(&s->schedule, round, rank), own_turn;
    bool checks = peer >= 0 && run->settings.check;
    rs_block outgoing = rs_moved_block(++s->seed, rank, peer), incoming = rs_moved_block(s->seed, peer, rank);
    rs_watch_phase(RS_PHASE_CHECKING, bytes);
    if (!rs_run_agree(
            run,
            !checks || (rs_check_fill(&s->checker, &outgoing, false, run->backend.send, bytes, &run->err) &&
                        rs_check_fill(&s->checker, &incoming, true, run->backend.recv, bytes, &run->err))))
        return false;
    meeting own = {0};
    for (int turn = 0, turns = find_turn(s, round, &own_turn); turn < turns; turn++) {
        rs_watch_phase(RS_PHASE_TIMING, bytes);
        if (!rs_run_agree(run, turn != own_turn || meet(run, peer, &own)))
            return false;
    }
    rs_watch_phase(RS_PHASE_CHECKING, bytes);
    rs_verdict verdict = {0};
    if (!rs_run_agree(run, !checks || rs_check_compare(&s->checker, &incoming, run->backend.recv, bytes,
                                                       &verdict, &run->err)))
        return false;
    own.wrong_bytes = verdict.wrong_count;
    rs_world_all_gather(&run->world, &own, sizeof own, s->meetings);
    return true;
}

static void record_round(scanner *s, int round, bool is_repeat)
{
    const rs_settings *settings = &s->run->settings;
    for (int rank = 0; !is_repeat && rank < s->run->world.size; rank++) {
        int partner = rs_schedule_partner(&s->schedule, round, rank);
        if (partner >= 0)
            RS_PUSH(s->survey.pairs, (rs_pair){.src = partner, .dst = rank, .round = round});
    }
    if (!is_repeat)
        s->round_starts[round + 1] = s->survey.pairs.count;
    for (size_t i = s->round_starts[round]; i < s->round_starts[round + 1]; i++) {
        rs_pair *pair = &s->survey.pairs.at[i];
        /* A sender is done when its data is buffered, and a receiver may find some there already. */
        double us = fmax(s->meetings[pair->src].sending_us, s->meetings[pair->dst].receiving_us);
        double gb_per_s = (double)settings->min_bytes * settings->iters / us / 1000;
        if (!pair->measurements++)
            pair->first_gb_per_s = gb_per_s;
        pair->gb_per_s = fmax(pair->gb_per_s, gb_per_s);
        pair->has_wrong_data |= s->meetings[pair->dst].wrong_bytes > 0;
    }
}

/* Rank 0 tells the others which rounds hold a slow pair. Gives how many do. */
static int choose_repeats(const scanner *s, bool *is_due)
{
    int count = 0;
    memset(is_due, 0, (size_t)s->schedule.round_count);
    RS_EACH (const rs_pair, pair, s->survey.pairs)
        is_due[pair->round] |= rs_is_slow(&s->survey, pair);
    rs_world_broadcast(&s->run->world, is_due, (size_t)s->schedule.round_count, 0);
    for (int round = 0; round < s->schedule.round_count; round++)
        count += is_due[round];
    return count;
}

static bool play_rounds(scanner *s)
{
    const double quiet_s = 10;
    const rs_world *world = &s->run->world;
    int rounds = s->schedule.round_count, due = rounds;
    bool *is_due = rs_alloc((size_t)rounds, sizeof *is_due), ok = true;
    double told_s = rs_seconds_now();
    for (int pass = 0; ok && due && pass <= s->run->settings.repeats; pass++) {
        if (pass == 1)
            rs_world_say(world, "link_scan: measuring again the %d round%s with slow pairs", due,
                         rs_plural((size_t)due));
        for (int round = 0; ok && round < rounds; round++) {
            if (pass && !is_due[round])
                continue;
            ok = play_round(s, round);
            if (ok && world->rank == 0)
                record_round(s, round, pass > 0);
            if (rs_seconds_now() > told_s + quiet_s) {
                rs_world_say(world, "link_scan: round %d of %d%s", round + 1, rounds, pass ? ", again" : "");
                told_s = rs_seconds_now();
            }
        }
        if (ok && pass == 0 && world->rank == 0)
            rs_survey_set_references(&s->survey);
        due = ok ? choose_repeats(s, is_due) : 0;
    }
    free(is_due);
    return ok;
}

static bool conclude(rs_survey *survey, rs_exit_code *code, rs_error *err)
{
    const char *path = survey->run->settings.json_path;
    rs_survey_blame(survey);
    *code = !survey->findings.count                      ? RS_EXIT_PASSED
            : survey->findings.at->kind == RS_WRONG_DATA ? RS_EXIT_WRONG_DATA
                                                         : RS_EXIT_TOO_SLOW;
    rs_survey_print(survey);
    rs_new_file file;
    if (!path)
        return true;
    if (!rs_new_file_open(&file, path, err))
        return false;
    rs_survey_write_json(survey, *code, file.stream);
    return rs_new_file_commit(&file, err);
}

/* So that a long scan does not end at a mistyped path. */
static bool can_save(const char *path, rs_error *err)
{
    rs_new_file trial;
    if (!rs_new_file_open(&trial, path, err))
        return false;
    rs_new_file_discard(&trial);
    return true;
}

static void free_scanner(scanner *s)
{
    RS_EACH (rs_scan_finding, finding, s->survey.findings)
        RS_FREE(finding->ranks);
    RS_FREE(s->survey.findings);
    RS_FREE(s->survey.pairs);
    RS_FREE(s->survey.notes);
    rs_arena_free(&s->survey.arena);
    rs_checker_free(&s->checker);
    rs_schedule_free(&s->schedule);
    free(s->meetings);
    free(s->round_starts);
}

static bool measure(rs_run *run, rs_exit_code *code)
{
    const rs_settings *settings = &run->settings;
    bool keeps_survey = run->world.rank == 0;
    scanner s = {.run = run,
                 .schedule = rs_schedule_make(&run->world, settings),
                 .checker = {.backend = &run->backend},
                 .meetings = rs_alloc((size_t)run->world.size, sizeof *s.meetings),
                 .survey = {.run = run, .schedule = &s.schedule}};
    s.round_starts = rs_alloc((size_t)s.schedule.round_count + 1, sizeof *s.round_starts);
    rs_world_say(&run->world, "link_scan: %d round%s of %d messages of %" PRIu64 " bytes each way",
                 s.schedule.round_count, rs_plural((size_t)s.schedule.round_count), settings->iters,
                 settings->min_bytes);
    bool ok = rs_run_agree(run, !keeps_survey || !settings->json_path ||
                                    can_save(settings->json_path, &run->err)) &&
              play_rounds(&s);
    rs_watch_phase(RS_PHASE_REPORTING, 0);
    ok = ok && rs_run_agree(run, !keeps_survey || conclude(&s.survey, code, &run->err));
    rs_world_broadcast(&run->world, code, sizeof *code, 0);
    free_scanner(&s);
    return ok;
}

const rs_program rs_scan_program = {.plan = plan, .measure = measure};
