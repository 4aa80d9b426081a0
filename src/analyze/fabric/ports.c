#include "analyze/fabric/ports.h"

#include "analyze/fabric/ports_placing.h"
#include "base/names.h"
#include "base/sort.h"

#define SECOND_NS INT64_C(1000000000)
/* A reading may lag by a sample, but not by the minutes that lie between snapshots. */
#define LONGEST_LAG_NS 1e8
/* Local time is at most 14 hours from UTC. */
#define WIDEST_ZONE_NS (14 * 3600 * 1e9)

typedef struct {
    const rs_matching *matching;
    rs_card_places cards;
    rs_ports *ports;
    rs_names keys; /* numbers the ports */
    rs_arena arena;
    rs_log *log;
    bool told_of_other_time, told_of_undated;
} gathering;

/* After a reset, all that a counter shows is new. */
static int64_t rise_between(int64_t earlier, int64_t later)
{
    return !rs_known(earlier) || !rs_known(later) ? 0 : later >= earlier ? later - earlier : later;
}

static int64_t add_capped(int64_t sum, int64_t rise)
{
    return rs_min(sum + rs_min(rise, RS_DECIMAL_MAX), RS_DECIMAL_MAX);
}

typedef struct {
    int64_t rise; /* unknown with fewer than two readings */
    double span_ns;
    size_t resets;
} course;

static bool has_reading(const rs_port_sample *sample, rs_port_counter counter)
{
    return sample->totals[counter] >= 0;
}

static course follow(const rs_port_samples *samples, rs_port_counter counter)
{
    course seen = {RS_UNKNOWN, NAN, 0};
    const rs_port_sample *first = NULL, *last = NULL;
    RS_EACH (const rs_port_sample, sample, *samples) {
        if (!has_reading(sample, counter))
            continue;
        if (last) {
            seen.rise = add_capped(rs_max(seen.rise, 0),
                                   rise_between(last->totals[counter], sample->totals[counter]));
            seen.resets += sample->totals[counter] < last->totals[counter];
            seen.span_ns = rs_real(rs_subtract(sample->time_ns, first->time_ns));
        }
        first = first ? first : sample;
        last = sample;
    }
    seen.span_ns = seen.span_ns > 0 ? seen.span_ns : NAN;
    return seen;
}

static bool has_any(const int64_t figures[RS_PORT_COUNTERS])
{
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
        if (rs_known(figures[c]))
            return true;
    return false;
}

static void count(rs_port *port, const rs_port_samples *samples)
{
    course courses[RS_PORT_COUNTERS];
    int64_t rises[RS_PORT_COUNTERS];
    for (rs_port_counter c = 0; c < RS_PORT_COUNTERS; c++) {
        courses[c] = follow(samples, c);
        rises[c] = courses[c].rise;
    }
    port->samples += samples->count;
    if (!has_any(rises)) {
        if (samples->count && !has_any(port->rises)) {
            memcpy(port->rises, RS_LAST(*samples)->totals, sizeof port->rises);
            port->is_since_boot = has_any(port->rises);
        }
        return;
    }
    const course *pauses = &courses[RS_PAUSES_RECEIVED], *paused = &courses[RS_PAUSED_NS];
    if (pauses->span_ns > 0 && !(pauses->span_ns <= port->span_ns)) {
        port->span_ns = pauses->span_ns;
        port->per_second = rs_real(pauses->rise) / pauses->span_ns * 1e9;
    }
    port->paused_share = fmax(port->paused_share, rs_real(paused->rise) / paused->span_ns);
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++) {
        port->rises[c] = port->is_since_boot ? rises[c] : rs_max(port->rises[c], rises[c]);
        port->resets = courses[c].resets > port->resets ? courses[c].resets : port->resets;
    }
    port->is_since_boot = false;
}

/* The index of a captured rank that shares the clock of the rank with this id, or RS_NONE. */
static uint32_t clock_of(const gathering *g, int32_t id)
{
    const rs_cluster *cluster = g->matching->cluster;
    uint32_t index = rs_rank_index(cluster, id);
    int32_t host = g->cards.at[id].host;
    for (uint32_t i = 0; index == RS_NONE && host != RS_NO_RANK && i < cluster->ranks.count; i++)
        if (g->cards.at[cluster->ranks.at[i].id].host == host)
            index = i;
    return index;
}

static void add_watch(const gathering *g, rs_port *port, const rs_port_samples *samples, uint32_t clock)
{
    rs_port_watch watch = {0};
    rs_samples gaps = {0};
    rs_port_moment moment = {0};
    int64_t pauses = RS_UNKNOWN, cnps = RS_UNKNOWN;
    bool in_whole_seconds = true;
    RS_EACH (const rs_port_sample, sample, *samples) {
        int64_t time_ns = rs_known(sample->time_ns)
                              ? rs_whole(rs_aligned(g->matching, clock, sample->time_ns))
                              : RS_UNKNOWN;
        if (!rs_known(time_ns) || !has_reading(sample, RS_PAUSES_RECEIVED) ||
            (watch.moments.count && time_ns < moment.time_ns))
            continue;
        if (watch.moments.count)
            rs_sample(&gaps, (double)(time_ns - moment.time_ns));
        moment.time_ns = time_ns;
        moment.pauses = add_capped(moment.pauses, rise_between(pauses, sample->totals[RS_PAUSES_RECEIVED]));
        pauses = sample->totals[RS_PAUSES_RECEIVED];
        if (has_reading(sample, RS_CNPS_RECEIVED)) {
            moment.cnps = add_capped(moment.cnps, rise_between(cnps, sample->totals[RS_CNPS_RECEIVED]));
            cnps = sample->totals[RS_CNPS_RECEIVED];
        }
        in_whole_seconds &= sample->time_ns % SECOND_NS == 0;
        RS_PUSH(watch.moments, moment);
    }
    if (gaps.count) {
        double error_ns = rs_clamp(g->matching->clocks[clock].error_ns, 0, 1e12);
        watch.slack_ns = rs_whole(rs_lesser(rs_median(&gaps), LONGEST_LAG_NS) + error_ns) +
                         (in_whole_seconds ? SECOND_NS : 0);
        RS_PUSH(port->watches, watch);
    } else {
        RS_FREE(watch.moments);
    }
    RS_FREE(gaps);
}

/* Whether samples can have been taken around the job, when their times may be off by `doubt_ns`. */
static bool may_span_job(const gathering *g, const rs_port_samples *samples, uint32_t clock, double doubt_ns)
{
    int64_t first = samples->at[0].time_ns, last = RS_LAST(*samples)->time_ns;
    return !rs_known(first) || !rs_known(last) ||
           (rs_aligned(g->matching, clock, first) - doubt_ns < (double)g->ports->end_ns &&
            rs_aligned(g->matching, clock, last) + doubt_ns > (double)g->ports->start_ns);
}

static void relate_to_job(gathering *g, rs_port *port, const rs_port_series *series)
{
    int64_t pauses = follow(&series->samples, RS_PAUSES_RECEIVED).rise;
    if (!rs_known(g->ports->start_ns) || port->rank == RS_NO_RANK || !rs_known(pauses))
        return;
    uint32_t clock = clock_of(g, port->rank);
    bool is_timed = series->is_dated && clock != RS_NONE;
    double doubt_ns = series->is_dated ? 0 : WIDEST_ZONE_NS;
    if (!may_span_job(g, &series->samples, clock == RS_NONE ? 0 : clock, doubt_ns)) {
        if (!g->told_of_other_time)
            rs_note(g->log, "counters_of_another_time", series->path,
                    "these counters were not read during the profile, so they check no episode");
        g->told_of_other_time = true;
    } else if (is_timed) {
        add_watch(g, port, &series->samples, clock);
    } else {
        if (!g->told_of_undated)
            rs_note(g->log, "counters_for_whole_run", series->path,
                    "these counters are not on the profile's clock. They are taken to span the run, and can "
                    "show only that a sender was paused at some time in it, which is weaker evidence");
        g->told_of_undated = true;
        port->undated_pauses = rs_max(port->undated_pauses, pauses);
    }
}

static void add_series(gathering *g, const rs_port_series *series, int32_t rank)
{
    const char *key = rank != RS_NO_RANK
                          ? rs_arena_format(&g->arena, "%d", rank)
                          : rs_arena_format(&g->arena, "%d/%s/%s", series->device, series->host,
                                            series->interface ? series->interface : "");
    uint32_t index = rs_names_add(&g->keys, rs_str_of(key));
    if (index == g->ports->all.count) {
        const rs_card_place *card = rank == RS_NO_RANK ? NULL : &g->cards.at[rank];
        rs_port port = {.host = card && card->names[0] ? card->names[0] : series->host,
                        .device = card ? card->device : series->device,
                        .rank = rank,
                        .per_second = NAN,
                        .span_ns = NAN,
                        .paused_share = NAN,
                        .undated_pauses = RS_UNKNOWN};
        for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
            port.rises[c] = RS_UNKNOWN;
        RS_PUSH(g->ports->all, port);
    }
    rs_port *port = &g->ports->all.at[index];
    port->interface = port->interface ? port->interface : series->interface;
    count(port, &series->samples);
    relate_to_job(g, port, series);
}

static int worst_first(const void *first, const void *second, const void *context)
{
    static const rs_port_counter order[] = {RS_PAUSES_RECEIVED, RS_PAUSES_SENT, RS_RETRANSMISSIONS,
                                            RS_CNPS_RECEIVED, RS_CNPS_SENT};
    const rs_port *a = first, *b = second;
    const bool *all_have_rates = context;
    if (a->is_since_boot != b->is_since_boot)
        return RS_ORDER(a->is_since_boot, b->is_since_boot);
    if (*all_have_rates && rs_greater(a->per_second, 0) != rs_greater(b->per_second, 0))
        return RS_ORDER(rs_greater(b->per_second, 0), rs_greater(a->per_second, 0));
    for (size_t i = 0; i < RS_COUNT(order); i++)
        if (a->rises[order[i]] != b->rises[order[i]])
            return RS_ORDER(b->rises[order[i]], a->rises[order[i]]);
    return 0;
}

static void put_in_order(rs_ports *ports)
{
    /* Ports are watched for different lengths of time, so rates compare better than counts. */
    bool all_have_rates = true;
    RS_EACH (const rs_port, port, ports->all)
        all_have_rates &= port->is_since_boot || port->rises[RS_PAUSES_RECEIVED] <= 0 || port->per_second > 0;
    RS_SORT(ports->all, worst_first, &all_have_rates);
    ports->of_rank = rs_alloc(ports->rank_count, sizeof *ports->of_rank);
    for (size_t id = 0; id < ports->rank_count; id++)
        ports->of_rank[id] = RS_NONE;
    for (uint32_t i = 0; i < ports->all.count; i++)
        if (ports->all.at[i].rank != RS_NO_RANK)
            ports->of_rank[ports->all.at[i].rank] = i;
}

static void measure_job(const rs_matching *matching, rs_ports *ports)
{
    double start_ns = INFINITY, end_ns = -INFINITY;
    RS_EACH (const rs_call, call, matching->calls) {
        start_ns = rs_lesser(call->start_ns, start_ns);
        end_ns = rs_greater(call->end_ns, end_ns);
    }
    if (rs_known(rs_whole(start_ns)) && rs_known(rs_whole(end_ns))) {
        ports->start_ns = rs_whole(start_ns);
        ports->end_ns = rs_whole(end_ns);
    }
}

static bool has_own_counters(const rs_cluster *cluster)
{
    for (size_t i = 0; cluster && i < cluster->ranks.count; i++)
        if (cluster->ranks.at[i].port.count)
            return true;
    return false;
}

void rs_gather_ports(const rs_counters *counters, const rs_cluster *cluster, const rs_matching *matching,
                     const rs_layout *layout, rs_log *log, rs_ports *ports)
{
    const rs_counters *saved = counters ? counters : &(const rs_counters){0};
    cluster = matching ? matching->cluster : cluster;
    *ports = (rs_ports){.start_ns = RS_UNKNOWN, .end_ns = RS_UNKNOWN};
    if (!saved->count && !has_own_counters(cluster))
        return;
    gathering g = {matching, rs_place_cards(cluster, layout), ports, .keys.arena = &g.arena, .log = log};
    ports->rank_count = g.cards.count;
    if (matching)
        measure_job(matching, ports);
    for (size_t i = 0; cluster && i < cluster->ranks.count; i++) {
        const rs_rank *rank = &cluster->ranks.at[i];
        if (rank->port.count)
            add_series(&g, &(rs_port_series){.path = rank->path, .is_dated = true, .samples = rank->port},
                       rank->id);
    }
    int32_t *ranks = rs_place_counters(saved, &g.cards, log);
    for (size_t i = 0; i < saved->count; i++)
        add_series(&g, &saved->at[i], ranks[i]);
    put_in_order(ports);
    free(ranks);
    RS_FREE(g.cards);
    rs_names_free(&g.keys);
    rs_arena_free(&g.arena);
}

void rs_ports_free(rs_ports *ports)
{
    RS_EACH (rs_port, port, ports->all) {
        RS_EACH (rs_port_watch, watch, port->watches)
            RS_FREE(watch->moments);
        RS_FREE(port->watches);
    }
    RS_FREE(ports->all);
    free(ports->of_rank);
    *ports = (rs_ports){0};
}
