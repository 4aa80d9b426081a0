#include "base/decimal.h"
#include "base/sort.h"
#include "read/counters/readings.h"

typedef struct {
    const rs_port_reading *reading;
    int64_t first_total; /* of its file, for this port */
} entry;

typedef RS_VEC(entry) entries;

/* Files that name no host have the one that the others in their folder agree on, or else the folder's name.
 */
static void name_hosts(rs_port_readings *readings)
{
    rs_arena arena = {0};
    rs_names places = {.arena = &arena};
    typedef struct {
        const char *host;
        bool disagree;
    } naming;
    naming *named = rs_alloc(readings->all.count, sizeof *named);
    RS_EACH (const rs_port_reading, reading, readings->all) {
        naming *place = &named[rs_names_add(&places, rs_str_of(reading->file->name.place))];
        place->disagree |= reading->host && place->host && reading->host != place->host;
        place->host = reading->host ? reading->host : place->host;
    }
    bool is_one_place = true;
    RS_EACH (rs_port_reading, reading, readings->all) {
        const naming *place = &named[rs_names_add(&places, rs_str_of(reading->file->name.place))];
        is_one_place &= place == named;
        if (!reading->host)
            reading->host = place->host && !place->disagree ? place->host : reading->file->name.folder;
    }
    /* A lone folder is seldom named after its host. */
    if (readings->all.count && is_one_place && !named->host)
        rs_note(readings->log, "counters_lack_host", NULL,
                "the counters name no host, so their folder's name \"%s\" stands for it",
                readings->all.at->host);
    free(named);
    rs_names_free(&places);
    rs_arena_free(&arena);
}

static int by_port(const rs_port_reading *a, const rs_port_reading *b)
{
    int order = strverscmp(a->host, b->host);
    order = order ? order : RS_ORDER(a->device, b->device);
    return order ? order : strverscmp(a->interface ? a->interface : "", b->interface ? b->interface : "");
}

static int by_series(const void *first, const void *second, const void *unused)
{
    (void)unused;
    const rs_port_reading *a = first, *b = second;
    int order = by_port(a, b);
    return order ? order : RS_ORDER(b->is_dated, a->is_dated);
}

/* Unknown when it has no counter of ours. */
static int64_t total_of(const rs_port_sample *sample)
{
    int64_t total = RS_UNKNOWN;
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
        if (rs_known(sample->totals[c]))
            total = rs_max(total, 0) + rs_min(sample->totals[c], INT64_MAX / RS_PORT_COUNTERS);
    return total;
}

/* Where neither dates nor names tell, the lower totals came first. Within a file the order stands. */
static int by_moment(const void *first, const void *second, const void *all_have_times)
{
    const entry *a = first, *b = second;
    int order =
        *(const bool *)all_have_times ? RS_ORDER(a->reading->sample.time_ns, b->reading->sample.time_ns) : 0;
    order = order ? order : RS_ORDER(a->reading->file->name.phase, b->reading->file->name.phase);
    return order ? order : RS_ORDER(a->first_total, b->first_total);
}

static bool is_copy(const rs_port_reading *a, const rs_port_reading *b)
{
    rs_phase phase = a->file->name.phase;
    return phase == b->file->name.phase && memcmp(&a->sample, &b->sample, sizeof a->sample) == 0 &&
           (rs_known(a->sample.time_ns) || (phase != RS_ANY_TIME && a->file != b->file));
}

static bool falls(const rs_port_sample *earlier, const rs_port_sample *later)
{
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
        if (rs_known(later->totals[c]) && later->totals[c] < earlier->totals[c])
            return true;
    return false;
}

/* Whether the file of entry `i`, or of the one before it, goes on beyond the other. */
static bool interleave(const entries *list, size_t i)
{
    for (size_t k = 0; k < list->count; k++)
        if (k != i && k != i - 1 && list->at[k].reading->file == list->at[k < i ? i : i - 1].reading->file)
            return true;
    return false;
}

/* The first entry that cannot be of the same port as the one before it, or 0. Two hosts' files in one folder
 * look so, and the difference between their totals must not pass for pauses. */
static size_t find_clash(const entries *list, bool all_have_times)
{
    for (size_t i = 1; i < list->count; i++) {
        const rs_port_reading *a = list->at[i - 1].reading, *b = list->at[i].reading;
        if (a->file == b->file || is_copy(a, b))
            continue;
        bool same_phase = a->file->name.phase != RS_ANY_TIME && a->file->name.phase == b->file->name.phase;
        if (same_phase || (all_have_times && falls(&a->sample, &b->sample) && interleave(list, i)))
            return i;
    }
    return 0;
}

typedef struct {
    rs_log *log;
    rs_names told;
} reporter;

static bool is_news(reporter *r, const rs_port_reading *reading)
{
    return rs_names_add_new(&r->told, rs_str_of(reading->file->path));
}

static rs_port_series series_of(const rs_port_reading *first, const rs_port_reading *end, reporter *r)
{
    rs_port_series series = {first->host,
                             first->file->name.folder,
                             first->interface,
                             first->file->path,
                             first->device,
                             first->is_dated,
                             {0}};
    entries list = {0};
    bool all_have_times = true;
    for (const rs_port_reading *reading = first; reading < end; reading++) {
        entry item = {reading, total_of(&reading->sample)};
        if (!rs_known(item.first_total)) {
            if (is_news(r, reading))
                rs_note(r->log, "counters_lack_pauses", reading->file->path,
                        "some of its readings have no counter of pauses, CNPs or retransmissions, and are "
                        "left out");
            continue;
        }
        if (list.count && RS_LAST(list)->reading->file == reading->file)
            item.first_total = RS_LAST(list)->first_total;
        all_have_times &= rs_known(reading->sample.time_ns);
        RS_PUSH(list, item);
    }
    RS_SORT(list, by_moment, &all_have_times);
    size_t clash = find_clash(&list, all_have_times);
    if (clash && is_news(r, list.at[clash].reading))
        rs_warn(
            r->log, list.at[clash].reading->file->path,
            "it seems to be of the same port as %s, but the two disagree, so that port's counters are left "
            "out. Keep one run's files in a folder for each host, named after the host",
            list.at[clash - 1].reading->file->path);
    for (size_t i = 0; !clash && i < list.count; i++) {
        rs_port_sample sample = list.at[i].reading->sample;
        sample.time_ns = all_have_times ? sample.time_ns : RS_UNKNOWN;
        if (!i || !is_copy(list.at[i - 1].reading, list.at[i].reading))
            RS_PUSH(series.samples, sample);
    }
    RS_FREE(list);
    return series;
}

void rs_join_readings(rs_port_readings *readings, rs_counters *counters)
{
    rs_arena arena = {0};
    reporter r = {readings->log, {.arena = &arena}};
    name_hosts(readings);
    RS_SORT(readings->all, by_series, NULL);
    rs_port_reading *all = readings->all.at;
    for (size_t first = 0, end; first < readings->all.count; first = end) {
        /* A port's one dated snapshot pairs with its undated ones. */
        if (first + 1 < readings->all.count && !by_port(&all[first], &all[first + 1]))
            all[first].is_dated = all[first + 1].is_dated;
        for (end = first + 1; end < readings->all.count && !by_series(&all[first], &all[end], NULL);)
            end++;
        RS_PUSH(*counters, series_of(&all[first], &all[end], &r));
    }
    rs_names_free(&r.told);
    rs_arena_free(&arena);
}
