#include "analyze/matching/report.h"

#include "base/names.h"

static rs_host_clock clock_of(const rs_matching *matching, const rs_indexes *ranks, rs_arena *arena)
{
    rs_host_clock host = {matching->cluster->ranks.at[ranks->at[0]].host_name, .error_ns = NAN, .weak = true};
    rs_samples offsets = {0}, drifts = {0};
    rs_ranks ids = {0};
    RS_EACH (const uint32_t, rank, *ranks) {
        const rs_clock *clock = &matching->clocks[*rank];
        RS_PUSH(ids, matching->cluster->ranks.at[*rank].id);
        if (clock->root)
            continue;
        rs_sample(&offsets, clock->offset_ns);
        rs_sample(&drifts, clock->drift);
        host.error_ns = fmax(host.error_ns, clock->error_ns);
        host.weak &= clock->weak;
    }
    host.ranks = rs_rank_list_of(arena, &ids);
    host.offset_ns = rs_median(&offsets);
    host.drift = rs_median(&drifts);
    RS_FREE(offsets);
    RS_FREE(drifts);
    RS_FREE(ids);
    return host;
}

static void list_hosts(const rs_matching *matching, rs_arena *arena, rs_match_report *report)
{
    rs_names keys = {.arena = arena};
    RS_VEC(rs_indexes) hosts = {0};
    for (uint32_t rank = 0; rank < matching->cluster->ranks.count; rank++) {
        int32_t host = rs_likely_host(&matching->cluster->ranks.at[rank]);
        uint32_t number = rs_names_add(&keys, RS_KEY(host));
        if (number >= hosts.count)
            RS_PUSH(hosts, (rs_indexes){0});
        RS_PUSH(hosts.at[number], rank);
    }
    double first_ns = NAN;
    RS_EACH (rs_indexes, ranks, hosts) {
        rs_host_clock host = clock_of(matching, ranks, arena);
        first_ns = report->hosts.count ? first_ns : host.offset_ns;
        host.offset_ns -= first_ns;
        RS_PUSH(report->hosts, host);
        RS_FREE(*ranks);
    }
    RS_FREE(hosts);
    rs_names_free(&keys);
}

rs_match_report rs_report_matching(const rs_matching *matching, rs_arena *arena)
{
    double total_ns = 0, whole_ns = 0;
    RS_EACH (const rs_call, call, matching->calls) {
        total_ns += rs_call_length(call);
        whole_ns += rs_instance_of(matching, call)->absent ? 0 : rs_call_length(call);
    }
    rs_match_report report = {
        rs_matched_share(matching), total_ns > 0 ? whole_ns / total_ns : NAN, matching->misfit_ns, {0}};
    list_hosts(matching, arena, &report);
    return report;
}
