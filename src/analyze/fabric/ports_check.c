#include "analyze/fabric/ports.h"
#include "base/sort.h"

/* Two samples of a watch, between which something is looked for. */
typedef struct {
    rs_port_moment *first, *last;
} stretch;

static rs_port *port_of(const rs_ports *ports, int32_t rank)
{
    bool has_one = rank >= 0 && (size_t)rank < ports->rank_count && ports->of_rank[rank] != RS_NONE;
    return has_one ? &ports->all.at[ports->of_rank[rank]] : NULL;
}

/* From the last sample before a window to the first after it, as far as the samples reach. */
static stretch around(const rs_port_watch *watch, int64_t start_ns, int64_t end_ns)
{
    size_t before = RS_COUNT_UP_TO(watch->moments, start_ns),
           after = RS_COUNT_UP_TO(watch->moments, end_ns - 1);
    return (stretch){watch->moments.at + (before ? before - 1 : 0),
                     watch->moments.at + (after < watch->moments.count ? after : after - 1)};
}

static stretch near(const rs_port_watch *watch, int64_t start_ns, int64_t end_ns)
{
    return around(watch, start_ns - watch->slack_ns, end_ns + watch->slack_ns);
}

static bool reaches(const rs_port_watch *watch, int64_t start_ns, int64_t end_ns)
{
    return watch->moments.at[0].time_ns < end_ns && RS_LAST(watch->moments)->time_ns > start_ns;
}

static bool covers(const rs_port_watch *watch, int64_t start_ns, int64_t end_ns)
{
    return watch->moments.at[0].time_ns <= start_ns && RS_LAST(watch->moments)->time_ns >= end_ns;
}

typedef enum { UNWATCHED, PAUSED_SOME_TIME, QUIET, NOTIFIED, PAUSED_THEN } evidence;

static evidence watch_evidence(const rs_ports *ports, const rs_port_watch *watch, int64_t start_ns,
                               int64_t end_ns)
{
    if (!reaches(watch, start_ns, end_ns))
        return UNWATCHED;
    stretch seen = near(watch, start_ns, end_ns);
    if (seen.last->pauses > seen.first->pauses) {
        stretch run = around(watch, ports->start_ns, ports->end_ns);
        return run.last - run.first > 1 ||
                       run.last->time_ns - run.first->time_ns < ports->end_ns - ports->start_ns
                   ? PAUSED_THEN
                   : PAUSED_SOME_TIME;
    }
    return !covers(watch, start_ns, end_ns)     ? UNWATCHED
           : seen.last->cnps > seen.first->cnps ? NOTIFIED
                                                : QUIET;
}

/* Of a port's sources, the finest that says anything counts. */
static evidence port_evidence(const rs_ports *ports, const rs_port *port, int64_t start_ns, int64_t end_ns)
{
    evidence best = port->undated_pauses > 0 ? PAUSED_SOME_TIME : UNWATCHED;
    int64_t finest_ns = INT64_MAX;
    RS_EACH (const rs_port_watch, watch, port->watches) {
        evidence found = watch_evidence(ports, watch, start_ns, end_ns);
        if (found != UNWATCHED && watch->slack_ns < finest_ns) {
            best = found;
            finest_ns = watch->slack_ns;
        }
    }
    return best;
}

rs_counter_check rs_check_ports(const rs_ports *ports, const rs_rank_list *senders, double start_ns,
                                double end_ns, bool *is_for_whole_run)
{
    bool has[PAUSED_THEN + 1] = {[UNWATCHED] = !ports->all.count || !senders->count};
    int64_t start = rs_whole(start_ns), end = rs_whole(end_ns);
    for (int32_t i = 0; ports->all.count && i < senders->count && !has[PAUSED_THEN]; i++) {
        const rs_port *port = port_of(ports, rs_rank_list_at(senders, i));
        has[port && rs_known(start) && rs_known(end) ? port_evidence(ports, port, start, end) : UNWATCHED] =
            true;
    }
    if (is_for_whole_run)
        *is_for_whole_run = has[PAUSED_SOME_TIME] && !has[PAUSED_THEN];
    if (has[PAUSED_THEN] || has[PAUSED_SOME_TIME])
        return RS_PAUSES_SEEN;
    /* The pauses may all have gone to the one sender that nobody watched. */
    return has[UNWATCHED] ? RS_UNCHECKED : has[NOTIFIED] ? RS_HANDLED_BY_ECN : RS_CONTRADICTED;
}

void rs_explain_pauses(rs_ports *ports, const rs_rank_list *ranks, double start_ns, double end_ns)
{
    int64_t start = rs_whole(start_ns), end = rs_whole(end_ns);
    for (int32_t i = 0; ports->all.count && rs_known(start) && rs_known(end) && i < ranks->count; i++) {
        rs_port *port = port_of(ports, rs_rank_list_at(ranks, i));
        if (!port)
            continue;
        port->has_episode = true;
        RS_EACH (rs_port_watch, watch, port->watches) {
            stretch seen = near(watch, start, end);
            if (seen.first >= seen.last)
                continue;
            seen.first[1].explanations++;
            if (seen.last < RS_LAST(watch->moments))
                seen.last[1].explanations--;
        }
    }
}

static int64_t left_over(const rs_ports *ports, const rs_port_watch *watch)
{
    stretch run = around(watch, ports->start_ns, ports->end_ns);
    int64_t pauses = 0, explanations = 0;
    for (const rs_port_moment *moment = watch->moments.at + 1; moment <= run.last; moment++) {
        explanations += moment->explanations;
        if (moment > run.first && !explanations)
            pauses += moment->pauses - moment[-1].pauses;
    }
    return pauses;
}

int64_t rs_unexplained_pauses(const rs_ports *ports, const rs_port *port)
{
    int64_t most = RS_UNKNOWN, finest_ns = INT64_MAX;
    RS_EACH (const rs_port_watch, watch, port->watches) {
        /* A coarser source also counts what came before the job and after it. */
        if (reaches(watch, ports->start_ns, ports->end_ns) && watch->slack_ns < finest_ns) {
            most = left_over(ports, watch);
            finest_ns = watch->slack_ns;
        }
    }
    if (rs_known(most) || !rs_known(port->undated_pauses))
        return most;
    return port->has_episode ? 0 : port->undated_pauses;
}
