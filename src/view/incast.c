#include "view/incast.h"

#include "base/clock.h"

#include <inttypes.h>

static void check_counters(rs_incast *incast)
{
    RS_EACH (rs_episode, episode, incast->episodes.all) {
        if (episode->grade == RS_HARMLESS)
            continue;
        rs_explain_pauses(&incast->ports, &episode->senders, episode->start_ns, episode->end_ns);
        if (episode->grade == RS_ABSORBED) /* it predicts no pause that they could bear out */
            continue;
        episode->check = rs_check_ports(&incast->ports, &episode->senders, episode->start_ns, episode->end_ns,
                                        &episode->is_seen_in_run);
        episode->grade = episode->check == RS_PAUSES_SEEN ? RS_CONFIRMED : episode->grade;
        for (uint32_t i = episode->flow_count; i < episode->flow_count + episode->victim_flow_count; i++)
            rs_explain_pauses(&incast->ports,
                              &(rs_rank_list){1, incast->flows.all.at[episode->flows[i].flow].src, 1, NULL},
                              episode->start_ns, episode->end_ns);
    }
}

/* That two of the flows are hashed onto one cable. */
static double collision_chance(uint32_t flows, int32_t cables)
{
    double apart = 1;
    for (uint32_t i = 1; i < flows && apart > 0; i++)
        apart *= 1 - (double)i / cables;
    return 1 - rs_greater(apart, 0);
}

static void note_uplinks(rs_incast *incast)
{
    const rs_layout *layout = &incast->layout;
    const size_t *first = incast->episodes.offered.first_passage;
    const rs_fabric_node *unknown = NULL, *riskiest = NULL;
    size_t unknown_count = 0;
    uint32_t most_flows = 0;
    double chance = 0;
    for (uint32_t hop = rs_hop_up(layout->card_count); hop < incast->episodes.offered.hop_count; hop++) {
        const rs_fabric_node *node = rs_hop_node(layout, hop);
        uint32_t flows = incast->episodes.most_flows[hop];
        if (isinf(node->bytes_per_ns) && !rs_hop_is_down(hop) && first[hop + 2] > first[hop])
            unknown = unknown_count++ ? unknown : node;
        if (node->cables > 1 && collision_chance(flows, node->cables) > chance) {
            chance = collision_chance(flows, node->cables);
            riskiest = node;
            most_flows = flows;
        }
    }
    if (unknown)
        rs_note(&incast->log, "uplinks_unchecked", NULL,
                "traffic crossed the uplinks of %zu switch%s (such as %s) whose speed is unknown, so they "
                "were not "
                "checked; give them as `uplink` rows in a --topology file",
                unknown_count, unknown_count == 1 ? "" : "es", unknown->name);
    else if (incast->flows.all.count && layout->nodes.count == (size_t)layout->card_count + 1 &&
             layout->is_assumed)
        rs_note(&incast->log, "uplinks_unchecked", NULL,
                "all cards are assumed to hang on one switch, so uplinks between switches were not checked; "
                "give the cabling with --topology");
    if (riskiest)
        rs_note(
            &incast->log, "ecmp_collisions", NULL,
            "parallel uplinks are judged as one pool, but a hash puts each flow on one cable: with %" PRIu32
            " flows at once on the %" PRId32 " uplinks of %s, two share a cable with a chance of %.0f%%",
            most_flows, riskiest->cables, riskiest->name, chance * 100);
}

static void note_impossible_speed(rs_incast *incast)
{
    const double beyond_error = 1.25;
    const rs_episode *fastest = NULL;
    /* A burst that the buffer absorbs leaves its senders faster than the link takes it. */
    RS_EACH (const rs_episode, episode, incast->episodes.all)
        if (episode->grade >= RS_PFC_LIKELY && episode->carried > (fastest ? fastest->carried : beyond_error))
            fastest = episode;
    if (fastest)
        rs_note(&incast->log, "faster_than_link", NULL,
                "the flows of episode %td got through %.1f times as fast as their link's %.0f Gb/s allow, so "
                "it may "
                "not be overloaded; check the speeds and the cabling in --topology or --port-speed",
                fastest - incast->episodes.all.at, fastest->carried,
                rs_hop_node(&incast->layout, fastest->hop)->bytes_per_ns * 8);
}

static void note_limits(rs_incast *incast)
{
    const rs_episodes *episodes = &incast->episodes;
    if (episodes->capped_count)
        rs_note(
            &incast->log, "pfc_model_capped", NULL,
            "the PFC model reached its cap on events in %zu episode%s, whose paused times are lower bounds",
            episodes->capped_count, rs_plural(episodes->capped_count));
    if (episodes->unmodelled_count)
        rs_note(
            &incast->log, "pfc_model_budget", NULL,
            "the PFC model's budget was spent after %zu events, so %zu episode%s have a grade but no paused "
            "time or victims; the worst at each place went first, and --episode models any one",
            episodes->model_events, episodes->unmodelled_count, rs_plural(episodes->unmodelled_count));
    if (incast->flows.assumes_algorithm)
        rs_note(&incast->log, "assumed_algorithm", NULL,
                "the profile does not say which algorithm some collectives used, so a ring is assumed, and "
                "pairwise rounds for all-to-all");
}

void rs_view_incast(const rs_question *question, const rs_matching *matching, rs_incast *incast)
{
    static const rs_fabric_inputs no_inputs;
    const rs_cluster *cluster = matching->cluster;
    double started = rs_seconds_now();
    *incast = (rs_incast){matching, .inputs = question->fabric ? question->fabric : &no_inputs};
    rs_lay_out(cluster, incast->inputs, rs_carried_by_ports(cluster).together, &incast->arena, &incast->log,
               &incast->layout);
    rs_find_flows(matching, &incast->layout, &incast->flows);
    incast->flows_seconds = rs_seconds_now() - started;
    rs_find_episodes(matching, &incast->layout, &incast->flows, incast->inputs, true, &incast->arena,
                     &incast->episodes);
    rs_gather_ports(&incast->inputs->counters, cluster, matching, &incast->layout, &incast->log,
                    &incast->ports);
    check_counters(incast);
    note_uplinks(incast);
    note_impossible_speed(incast);
    note_limits(incast);
}

void rs_incast_free(rs_incast *incast)
{
    rs_ports_free(&incast->ports);
    rs_episodes_free(&incast->episodes);
    rs_flows_free(&incast->flows);
    rs_layout_free(&incast->layout);
    rs_log_free(&incast->log);
    rs_arena_free(&incast->arena);
}
