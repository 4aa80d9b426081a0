#include "view/matching.h"

void rs_put_matching(rs_json_writer *out, const rs_match_report *report)
{
    rs_put_object(out, "matching");
    rs_put_real(out, "matched_share", report->matched_share);
    rs_put_real(out, "complete_share", report->whole_share);
    rs_put_time(out, "clock_misfit_us", report->misfit_ns);
    rs_put_object_end(out);
    rs_put_array(out, "clocks");
    RS_EACH (const rs_host_clock, host, report->hosts) {
        rs_put_object(out, NULL);
        rs_put_string(out, "host", host->name);
        rs_put_ranks(out, "ranks", &host->ranks);
        rs_put_time(out, "offset_us", host->offset_ns);
        rs_put_time(out, "error_us", host->error_ns);
        rs_put_real(out, "drift_ppm", host->drift * 1e6);
        rs_put_bool(out, "weak", host->weak);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_note_matching(const rs_question *question, const rs_match_report *report)
{
    const double nearly_all = 0.95;
    size_t unaligned = 0;
    RS_EACH (const rs_host_clock, host, report->hosts)
        unaligned += isnan(host->offset_ns) ? 1 : 0;
    if (report->matched_share < nearly_all)
        rs_note(question->log, "unmatched_operations", NULL,
                "%.0f%% of the time in communication has no partner among the captured ranks, so its waiting "
                "is unknown",
                100 - report->matched_share * 100);
    if (unaligned && !isnan(report->matched_share))
        rs_note(
            question->log, "unaligned_clocks", NULL,
            "%zu of %zu hosts share%s no operation with the first, so the offset of their clocks is unknown",
            unaligned, report->hosts.count, unaligned == 1 ? "s" : "");
}

const char *rs_clocks_line(const rs_question *question, const rs_match_report *report)
{
    double least_ns = NAN, most_ns = NAN, error_ns = NAN;
    size_t aligned = 0;
    bool knows_hosts = false;
    RS_EACH (const rs_host_clock, host, report->hosts) {
        least_ns = fmin(least_ns, host->offset_ns);
        most_ns = fmax(most_ns, host->offset_ns);
        error_ns = fmax(error_ns, host->error_ns);
        aligned += isnan(host->offset_ns) ? 0 : 1;
        knows_hosts |= host->ranks.count > 1 ||
                       rs_cluster_rank(question->cluster, host->ranks.first)->host != RS_NO_RANK;
    }
    return aligned < 2
               ? NULL
               : RS_PHRASE(
                     question,
                     knows_hosts
                         ? "The clocks of %zu hosts are from %+.3f to %+.3f ms off the first's, to within %s."
                         : "The clocks of %zu ranks are from %+.3f to %+.3f ms off the first's, to within "
                           "%s.",
                     aligned, least_ns / 1e6, most_ns / 1e6,
                     rs_time_text(question->arena, fmax(error_ns, 1e3)));
}
