#include "view/incast_text.h"

#include <inttypes.h>

enum { LONGEST_LIST = 40, LONGEST_MEMBERS = 20 };

const char *const rs_case_names[] = {[RS_NPU_INCAST] = "npu_incast",
                                     [RS_SWITCH_ONE_GROUP] = "switch_one_group",
                                     [RS_SWITCH_MULTI_GROUP] = "switch_multi_group"};
const char *const rs_grade_names[] = {[RS_HARMLESS] = "harmless",
                                      [RS_ABSORBED] = "absorbed",
                                      [RS_PFC_LIKELY] = "pfc_likely",
                                      [RS_CONFIRMED] = "confirmed"};
const char *const rs_check_names[] = {[RS_UNCHECKED] = "unchecked",
                                      [RS_PAUSES_SEEN] = "pauses_seen",
                                      [RS_HANDLED_BY_ECN] = "handled_by_ecn",
                                      [RS_CONTRADICTED] = "contradicted"};

const char *rs_case_text(const rs_question *question, const rs_episode *episode)
{
    static const char *const cases[] = {[RS_NPU_INCAST] = "Many senders to one card",
                                        [RS_SWITCH_ONE_GROUP] = "One group through one switch",
                                        [RS_SWITCH_MULTI_GROUP] = "Several groups through one switch"};
    return RS_WORDS(question, cases[episode->kind]);
}

const char *rs_grade_text(const rs_question *question, rs_grade grade)
{
    static const char *const grades[] = {[RS_HARMLESS] = "harmless",
                                         [RS_ABSORBED] = "absorbed",
                                         [RS_PFC_LIKELY] = "PFC likely",
                                         [RS_CONFIRMED] = "confirmed"};
    return RS_WORDS(question, grades[grade]);
}

const char *rs_node_text(const rs_question *question, const rs_layout *layout, uint32_t node)
{
    return node < layout->card_count
               ? RS_PHRASE(question, "rank %s", rs_arena_format(question->arena, "%" PRIu32, node))
               : layout->nodes.at[node].name;
}

const char *rs_group_text(rs_arena *arena, const rs_incast *incast, uint32_t index)
{
    const rs_group *group = rs_group_at(incast->matching, index);
    return !group
               ? NULL
               : rs_arena_format(arena, "%s [%s]", group->kind ? group->kind : rs_group_title(group, arena),
                                 rs_rank_list_text(arena, &group->members, LONGEST_MEMBERS));
}

const char *rs_hop_text(const rs_question *question, const rs_layout *layout, uint32_t hop)
{
    uint32_t to = rs_hop_is_down(hop) ? hop / 2 : rs_hop_node(layout, hop)->parent;
    return rs_arena_format(question->arena, "%s > %s",
                           rs_node_text(question, layout, rs_hop_source(layout, hop)),
                           rs_node_text(question, layout, to));
}

static const char *card_place(const rs_question *question, const rs_layout *layout, uint32_t node)
{
    const rs_fabric_node *card = &layout->nodes.at[node];
    const char *name = rs_node_text(question, layout, node), *leaf = layout->nodes.at[card->parent].name;
    if (card->host_name)
        name = RS_PHRASE(question, "%s on %s", name, card->host_name);
    return card->source == RS_PLACED_BY_ASSUMPTION ? RS_PHRASE(question, "the switch's port to %s", name)
           : card->port ? RS_PHRASE(question, "%s's port %s to %s", leaf, card->port, name)
                        : RS_PHRASE(question, "%s's port to %s", leaf, name);
}

const char *rs_place_text(const rs_question *question, const rs_incast *incast, const rs_episode *episode)
{
    const rs_layout *layout = &incast->layout;
    const rs_fabric_node *node = rs_hop_node(layout, episode->hop);
    const char *from = rs_node_text(question, layout, rs_episode_target(layout, episode));
    if (episode->kind == RS_NPU_INCAST)
        return card_place(question, layout, episode->hop / 2);
    if (episode->grade == RS_HARMLESS)
        return from;
    return rs_hop_is_down(episode->hop)
               ? RS_PHRASE(question, "%s's link down to %s", from, node->name)
               : RS_PHRASE(question, "%s's uplink to %s", from, layout->nodes.at[node->parent].name);
}

const char *rs_incast_gaps(const rs_question *question, const rs_incast *incast)
{
    const rs_flows *flows = &incast->flows;
    const char *unsized = "", *unplaced = "";
    if (flows->unsized_calls)
        unsized =
            RS_PHRASE(question,
                      "Operations of unknown size: %zu; profile at level 1 on Ascend, or with "
                      "record_shapes=True in PyTorch, whose batched sends and receives may lack it even so.",
                      flows->unsized_calls);
    if (flows->unplaced_calls)
        unplaced =
            RS_PHRASE(question,
                      "Operations whose partners or hosts are unknown: %zu; capture all ranks, and give a "
                      "rank table or a hostfile with --topology.",
                      flows->unplaced_calls);
    return *unsized || *unplaced ? rs_arena_format(question->arena, "%s%s%s", unsized,
                                                   *unsized && *unplaced ? " " : "", unplaced)
                                 : NULL;
}

static const char *quiet_verdict(const rs_question *question, const rs_incast *incast,
                                 const rs_incast_list *list)
{
    const char *gaps = rs_incast_gaps(question, incast);
    if (!incast->matching->calls.count)
        return RS_WORDS(question, "The profile cannot tell: it has no communication operations. Profile the "
                                  "devices' activity, at level 1 on Ascend.");
    if (gaps)
        return list->flow_count
                   ? RS_PHRASE(question,
                               "The flows that are known overload no port, but not all are known. %s", gaps)
                   : RS_PHRASE(question, "The profile cannot tell what crossed a switch. %s", gaps);
    if (list->flow_count)
        return incast->matching->lacks_ranks
                   ? RS_WORDS(question,
                              "The flows that are known overload no port, but some ranks were not captured.")
                   : RS_WORDS(question, "No port was offered more than it can carry.");
    if (incast->flows.all.count)
        return RS_WORDS(question, "No traffic crossed a switch in the chosen step and ranks.");
    if (incast->matching->lacks_ranks)
        return RS_WORDS(question,
                        "No traffic crossed a switch from the captured ranks, but some were not captured.");
    RS_EACH (const rs_group, group, question->cluster->groups)
        if (!group->complete)
            return RS_WORDS(question, "No traffic crossed a switch between the captured ranks, but the "
                                      "profile does not say whether their groups have other members.");
    return RS_WORDS(question, "No traffic crossed a switch: all of it stayed within a host or a super-pod.");
}

static const char *outcome_text(const rs_question *question, const rs_episode *episode)
{
    if (episode->grade == RS_ABSORBED)
        return RS_WORDS(question, "the switch's buffer should absorb it");
    switch (episode->check) {
    case RS_PAUSES_SEEN:
        return RS_WORDS(question, "the counters confirm PFC pauses");
    case RS_HANDLED_BY_ECN:
        return RS_WORDS(question, "the counters show that ECN handled it without pauses");
    case RS_CONTRADICTED:
        return RS_WORDS(question, "PFC pauses are predicted, but the counters show none");
    default:
        return episode->uncertain ? RS_WORDS(question, "PFC pauses are possible, but this is uncertain")
                                  : RS_WORDS(question, "PFC pauses are likely");
    }
}

const char *rs_incast_verdict(const rs_question *question, const rs_incast *incast,
                              const rs_incast_list *list)
{
    if (!list->overload_count)
        return quiet_verdict(question, incast, list);
    const rs_episode *worst = list->series.at->worst;
    const char *senders = rs_rank_list_text(question->arena, &worst->senders, LONGEST_LIST);
    const char *place = rs_place_text(question, incast, worst), *outcome = outcome_text(question, worst);
    return list->overloaded_series == 1
               ? RS_PHRASE(question, "Ranks %s overload %s with %.1f times what it can carry; %s.", senders,
                           place, worst->load, outcome)
               : RS_PHRASE(
                     question,
                     "The worst of %zu overloads: ranks %s load %s with %.1f times what it can carry; %s.",
                     list->overloaded_series, senders, place, worst->load, outcome);
}

const char *rs_incast_advice(const rs_question *question, const rs_episode *episode)
{
    static const char *const advice[] = {
        [RS_NPU_INCAST] =
            "Let the senders take turns, or spread what this rank receives over more ranks; in an "
            "all-to-all, even out the experts' load. More uplinks cannot help: the card has one port.",
        [RS_SWITCH_ONE_GROUP] =
            "Place this group's ranks under one switch, or order them so that neighbours share "
            "one; else use a hierarchical algorithm, or add uplinks.",
        [RS_SWITCH_MULTI_GROUP] =
            "Stagger these groups' operations, or place each group under one switch, as "
            "rail cabling does; else add uplinks."};
    if (episode->grade == RS_HARMLESS)
        return RS_WORDS(question, "Nothing: the flows overlap, but every link can carry them.");
    if (episode->grade == RS_ABSORBED)
        return RS_PHRASE(question, "Nothing, unless the messages grow or the counters show pauses. Then: %s",
                         RS_WORDS(question, advice[episode->kind]));
    return RS_WORDS(question, advice[episode->kind]);
}

const char *rs_doubt_text(const rs_question *question, const rs_episode *episode)
{
    const char *clocks = episode->doubts & RS_DOUBT_CLOCKS
                             ? RS_WORDS(question, "The overlap is within the error of the clocks.")
                             : NULL;
    if (!(episode->doubts & RS_DOUBT_FILL))
        return clocks;
    const char *fill =
        RS_PHRASE(question, "The flows filled only %.0f%% of the link, so something else slowed them.",
                  episode->fill * 100);
    return clocks ? rs_arena_format(question->arena, "%s %s", clocks, fill) : fill;
}

const char *rs_threshold_text(const rs_question *question, const rs_incast *incast, const rs_episode *episode)
{
    double xoff_bytes = incast->episodes.settings.xoff_bytes;
    const char *xoff = rs_bytes_text(question->arena, xoff_bytes);
    return rs_grade_under(episode, xoff_bytes / RS_XOFF_RANGE) ==
                   rs_grade_under(episode, xoff_bytes * RS_XOFF_RANGE)
               ? RS_PHRASE(question, "%s; the grade holds from a quarter to four times that", xoff)
               : RS_PHRASE(question, "%s; the grade changes at %s, so check the switch's setting", xoff,
                           rs_bytes_text(question->arena, episode->ingress_bytes));
}

const char *rs_check_text(const rs_question *question, const rs_episode *episode)
{
    static const char *const checks[] = {
        [RS_UNCHECKED] = "not checked; --counters reads the ports' own",
        [RS_PAUSES_SEEN] = "a sender's port was paused at that time",
        [RS_HANDLED_BY_ECN] = "the senders got CNPs but no pauses, so ECN handled it",
        [RS_CONTRADICTED] = "the senders got neither pauses nor CNPs, which contradicts the prediction"};
    return episode->is_seen_in_run ? RS_WORDS(question, "a sender's port was paused at some time in the run")
                                   : RS_WORDS(question, checks[episode->check]);
}

const char *rs_flow_operation(const rs_incast *incast, const rs_flow *flow)
{
    return rs_comm_kind_name(incast->matching->calls.at[flow->call].kind);
}

const char *rs_episode_quality(const rs_incast *incast, const rs_episode *episode)
{
    uint32_t measured = 0;
    for (size_t i = 0; i < episode->flow_count; i++)
        measured += rs_episode_flow_at(incast, episode, i)->measured;
    return !measured ? "modelled" : measured == episode->flow_count ? "measured" : "mixed";
}

void rs_episode_operations(const rs_incast *incast, const rs_episode *episode, rs_texts *operations)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < episode->flow_count; i++) {
        rs_comm_kind kind = incast->matching->calls.at[rs_episode_flow_at(incast, episode, i)->call].kind;
        if (!(kinds >> kind & 1) && rs_comm_kind_name(kind))
            RS_PUSH(*operations, rs_comm_kind_name(kind));
        kinds |= 1u << kind;
    }
}
