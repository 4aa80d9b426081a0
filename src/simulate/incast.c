#include "simulate/incast.h"

#include "simulate/fabric.h"

#include <math.h>

enum { USUAL_SENDERS = 4 };

/* One card of each other host, then a second of each, and so on. */
static void choose_senders_to_card(const rs_sim_job *job, rs_sim_incast *incast)
{
    for (int32_t i = 0; i < job->ranks_per_host; i++) {
        int32_t device = (rs_sim_device_of(job, incast->target) + i) % job->ranks_per_host;
        for (int32_t rank = device; rank < rs_sim_world_size(job); rank += job->ranks_per_host)
            if (incast->senders.count < USUAL_SENDERS &&
                rs_sim_host_of(job, rank) != rs_sim_host_of(job, incast->target))
                RS_PUSH(incast->senders, rank);
    }
    rs_ranks_make_set(&incast->senders);
}

static bool prepare_card(const rs_sim_job *job, rs_sim_incast *incast, rs_error *err)
{
    if (incast->leaf != RS_SIM_UNSET || incast->uplinks)
        return rs_fail(err, RS_ERR_USAGE, "case=npu takes target=RANK, and neither leaf nor uplinks");
    incast->target = incast->target == RS_SIM_UNSET ? 0 : incast->target;
    if (!incast->senders.count)
        choose_senders_to_card(job, incast);
    RS_EACH (const int32_t, sender, incast->senders) {
        if (rs_sim_host_of(job, *sender) == rs_sim_host_of(job, incast->target))
            return rs_fail(err, RS_ERR_USAGE,
                           "rank %d is on the host of rank %d, so it would pass no switch; take senders on "
                           "other hosts",
                           *sender, incast->target);
        RS_PUSH(incast->receivers, incast->target);
    }
    return true;
}

/* The first card from the next host on that hangs on another leaf and receives nothing yet. */
static bool add_receiver(const rs_sim_job *job, rs_sim_incast *incast, int32_t sender, rs_error *err)
{
    int32_t world = rs_sim_world_size(job);
    for (int32_t i = 0; i < world; i++) {
        int32_t rank = (sender + job->ranks_per_host + i) % world;
        bool fits = rs_sim_leaf_of(job, rank) != incast->leaf &&
                    rs_sim_host_of(job, rank) != rs_sim_host_of(job, sender);
        RS_EACH (const int32_t, taken, incast->receivers)
            fits = fits && *taken != rank;
        if (fits) {
            RS_PUSH(incast->receivers, rank);
            return true;
        }
    }
    return rs_fail(err, RS_ERR_USAGE,
                   "no card on another host and leaf is left for rank %d to send to; take hosts of two ranks "
                   "or more",
                   sender);
}

static bool prepare_uplink(const rs_sim_job *job, rs_sim_incast *incast, rs_error *err)
{
    if (incast->target != RS_SIM_UNSET)
        return rs_fail(err, RS_ERR_USAGE, "target is for case=npu; a switch is chosen with leaf=N");
    if (incast->leaf == RS_SIM_UNSET)
        incast->leaf = incast->senders.count ? rs_sim_leaf_of(job, incast->senders.at[0]) : 0;
    incast->uplinks = incast->uplinks ? incast->uplinks : 1;
    size_t wanted = incast->senders.count ? 0 : USUAL_SENDERS * (size_t)incast->uplinks;
    for (int32_t rank = incast->leaf; rank < rs_sim_world_size(job); rank += job->ranks_per_host)
        if (incast->senders.count < wanted && incast->senders.count < RS_SIM_MOST_SENDERS)
            RS_PUSH(incast->senders, rank);
    RS_EACH (const int32_t, sender, incast->senders) {
        if (rs_sim_leaf_of(job, *sender) != incast->leaf)
            return rs_fail(err, RS_ERR_USAGE,
                           "rank %d hangs on leaf %d, not %d; leaf N has device N of each host", *sender,
                           rs_sim_leaf_of(job, *sender), incast->leaf);
        if (!add_receiver(job, incast, *sender, err))
            return false;
    }
    return true;
}

bool rs_sim_incast_prepare(const rs_sim_job *job, rs_sim_incast *incast, rs_error *err)
{
    if (rs_sim_host_count(job) == 1)
        return rs_fail(err, RS_ERR_USAGE,
                       "it needs two hosts or more; take more ranks, or lower --ranks-per-host");
    if (incast->senders.count > RS_SIM_MOST_SENDERS)
        return rs_fail(err, RS_ERR_USAGE, "there can be at most %d senders", RS_SIM_MOST_SENDERS);
    if (!(incast->kind == RS_SIM_AT_CARD ? prepare_card : prepare_uplink)(job, incast, err))
        return false;
    /* A sender fills only 80% of a cable, so one more than there are cables is not always too many. */
    size_t least = incast->kind == RS_SIM_AT_CARD ? 2 : (3 * (size_t)incast->uplinks + 1) / 2;
    return incast->senders.count >= least ||
           rs_fail(err, RS_ERR_USAGE, "an overload there takes %zu senders or more, and it has %zu", least,
                   incast->senders.count);
}

/* The rate at which sends that could go faster are held, so that all together fill the capacity. */
static double fair_rate(const double *wanted, size_t count, double capacity)
{
    for (double rate = 0;;) {
        double left = capacity, held = 0;
        for (size_t i = 0; i < count; i++) {
            left -= wanted[i] <= rate ? wanted[i] : 0;
            held += wanted[i] > rate;
        }
        if (held == 0 || left / held <= rate)
            return rate;
        rate = left / held;
    }
}

static bool follows(const rs_sim_episode *earlier, const rs_sim_episode *later)
{
    return earlier->end_ns == later->start_ns && earlier->target == later->target &&
           earlier->kind == later->kind;
}

void rs_sim_note_overload(rs_sim_episodes *episodes, const rs_sim_episode *stretch)
{
    if (!episodes->count || !follows(RS_LAST(*episodes), stretch)) {
        rs_sim_episode copy = *stretch;
        copy.senders = (rs_ranks){0};
        RS_PUSH(*episodes, copy);
    }
    rs_sim_episode *last = RS_LAST(*episodes);
    last->end_ns = stretch->end_ns;
    last->load = fmax(last->load, stretch->load);
    RS_EACH (const int32_t, sender, stretch->senders)
        RS_PUSH(last->senders, *sender);
    rs_ranks_make_set(&last->senders);
}

static void note_planted(rs_sim_episodes *episodes, rs_sim_episode stretch, const rs_sim_incast *incast,
                         const double *wanted)
{
    for (size_t i = 0; i < incast->senders.count; i++)
        if (wanted[i] > 0)
            RS_PUSH(stretch.senders, incast->senders.at[i]);
    rs_sim_note_overload(episodes, &stretch);
    RS_FREE(stretch.senders);
}

void rs_sim_share_cable(const rs_sim_job *job, int32_t step, rs_sim_send *sends, rs_sim_episodes *episodes)
{
    const rs_sim_incast *incast = rs_sim_incast_of(job);
    size_t count = incast->senders.count;
    double capacity = RS_SIM_CABLE_BYTES_PER_NS * (incast->kind == RS_SIM_AT_CARD ? 1 : incast->uplinks),
           left[RS_SIM_MOST_SENDERS];
    for (size_t i = 0; i < count; i++)
        left[i] = (double)sends[i].size_bytes;
    for (double now_ns = 0; now_ns < INFINITY;) {
        double wanted[RS_SIM_MOST_SENDERS], offered = 0, next_ns = INFINITY;
        for (size_t i = 0; i < count; i++) {
            bool waits = (double)sends[i].start_ns > now_ns;
            wanted[i] = waits || left[i] <= 0 ? 0 : sends[i].bytes_per_ns;
            offered += wanted[i];
            next_ns = waits ? fmin(next_ns, (double)sends[i].start_ns) : next_ns;
        }
        double rate = fair_rate(wanted, count, capacity);
        for (size_t i = 0; i < count; i++) {
            if (wanted[i] > 0) {
                sends[i].end_ns = now_ns + left[i] / fmin(wanted[i], rate);
                next_ns = fmin(next_ns, sends[i].end_ns);
            }
        }
        for (size_t i = 0; i < count; i++)
            if (wanted[i] > 0)
                left[i] = (sends[i].end_ns - next_ns) * fmin(wanted[i], rate);
        if (episodes && offered > capacity)
            note_planted(episodes,
                         (rs_sim_episode){incast->kind,
                                          rs_sim_incast_place(incast),
                                          step,
                                          llround(now_ns),
                                          llround(next_ns),
                                          offered / capacity,
                                          {0},
                                          true},
                         incast, wanted);
        now_ns = next_ns;
    }
}

void rs_sim_episodes_free(rs_sim_episodes *episodes)
{
    RS_EACH (rs_sim_episode, episode, *episodes)
        RS_FREE(episode->senders);
    RS_FREE(*episodes);
}
