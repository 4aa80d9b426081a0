/* ports.h: what the ports' counters say: how often each was paused, and whether that bears an episode out.
 * docs/counters.md has the rules. Times are the matching's. */
#pragma once
#include "analyze/fabric/episodes.h"

/* How far a port's pauses and CNPs had risen by one sample. */
typedef struct {
    int64_t time_ns; /* first, for searching */
    int64_t pauses, cnps;
    int32_t explanations; /* how many more episodes explain the stretch that ends here than the one before */
} rs_port_moment;

/* Dated samples from one source, on the job's clock. */
typedef struct {
    RS_VEC(rs_port_moment) moments;
    int64_t slack_ns; /* by how much a rise may miss the window that it belongs to */
} rs_port_watch;

typedef struct {
    const char *host, *interface; /* may be NULL */
    int32_t device, rank;         /* may be RS_NO_RANK */
    /* From the first sample to the last. Sources overlap, so each is the most that any one of them saw. */
    int64_t rises[RS_PORT_COUNTERS];
    double per_second;   /* pauses received; NaN without times */
    double span_ns;      /* that `per_second` was measured over */
    double paused_share; /* of the time; NaN where the port does not count it */
    size_t samples, resets;
    bool is_since_boot; /* there is one sample, so `rises` are its totals */

    RS_VEC(rs_port_watch) watches;
    int64_t undated_pauses; /* between snapshots that may have been taken around the run; may be unknown */
    bool has_episode;
} rs_port;

typedef struct {
    RS_VEC(rs_port) all; /* worst first; empty when there are no counters */
    uint32_t *of_rank;   /* by id: its place in `all`, or RS_NONE */
    size_t rank_count;
    int64_t start_ns, end_ns; /* of the job's operations; unknown without a matching */
} rs_ports;

/* Joins the saved `counters` with the ranks' own, and tells `log` which could not be given a rank. Any of the
 * first four may be NULL. The result borrows their strings. */
void rs_gather_ports(const rs_counters *counters, const rs_cluster *cluster, const rs_matching *matching,
                     const rs_layout *layout, rs_log *log, rs_ports *ports);
void rs_ports_free(rs_ports *ports);

/* What the senders' counters say of a window, by one search for each. `is_for_whole_run`, which may be NULL,
 * is set when pauses were seen, but only by samples that cannot tell when in the run. */
rs_counter_check rs_check_ports(const rs_ports *ports, const rs_rank_list *senders, double start_ns,
                                double end_ns, bool *is_for_whole_run);
/* Call it for the senders and the victims of each episode that is not harmless. */
void rs_explain_pauses(rs_ports *ports, const rs_rank_list *ranks, double start_ns, double end_ns);
/* The pauses received during the job that are left over; unknown when the port was not watched then. */
int64_t rs_unexplained_pauses(const rs_ports *ports, const rs_port *port);
