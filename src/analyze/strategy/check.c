#include "analyze/strategy/check.h"

#include <inttypes.h>

enum { LONGEST_LIST = 40, MOST_NAMED = 4 };

static const char *as_options(rs_arena *arena, const rs_strategy *strategy)
{
    return rs_arena_format(arena, "--strategy %s --order '%s'", rs_strategy_text(arena, strategy),
                           rs_algorithm_name(strategy->algorithm));
}

static const char *title_of(rs_arena *arena, const rs_observation *seen)
{
    const char *ranks = rs_rank_list_text(arena, &seen->members, LONGEST_LIST);
    if (!seen->group || (seen->extent == RS_CHAIN && seen->members.count > 2))
        return rs_arena_format(arena, "the chain of sends and receives through ranks %s", ranks);
    const char *name =
        seen->group->name ? seen->group->name : rs_arena_format(arena, "%03" PRIu64, seen->group->id);
    if (seen->role != RS_ROLE_COUNT)
        return rs_arena_format(arena, "the %s group %s (ranks %s)", rs_role_name(seen->role), name, ranks);
    return rs_arena_format(arena, "the group %s (ranks %s%s)", name, ranks,
                           rs_hint_is_point_to_point(seen->hint) ? ", which send and receive" : "");
}

static const char *objection_of(rs_arena *arena, const rs_layout *layout, const rs_observation *seen)
{
    int32_t rank = seen->members.first;
    rs_role role = seen->role == RS_ROLE_COUNT && seen->hint == RS_HINT_PIPELINE ? RS_ROLE_PP : seen->role;
    if (role == RS_ROLE_COUNT || rank >= layout->world_size || !rs_layout_group_size(layout, role, rank))
        return rs_arena_format(arena, "%s is none of its groups", title_of(arena, seen));
    rs_rank_list implied = rs_layout_group(layout, role, rank, arena);
    return rs_arena_format(arena, "%s is not the %s group that it gives rank %d (%s)", title_of(arena, seen),
                           rs_role_name(role), rank, rs_rank_list_text(arena, &implied, LONGEST_LIST));
}

static void warn_of_misfit(const rs_settled_strategy *settled, const char *objection,
                           const rs_strategy *better, rs_arena *arena, rs_log *log)
{
    const rs_strategy *used = &settled->candidates.at[0].strategy;
    const char *sizes = rs_strategy_text(arena, used),
               *remedy = "No strategy that ringside knows fits the groups";
    if (better && strcmp(rs_strategy_text(arena, better), sizes) == 0)
        remedy = rs_arena_format(arena, "The order that fits is --order '%s'",
                                 rs_algorithm_name(better->algorithm));
    else if (better)
        remedy = rs_arena_format(arena, "What fits is %s", as_options(arena, better));
    rs_warn(log, NULL, "the %s strategy %s in the order %s does not fit: %s. %s",
            settled->source == RS_STRATEGY_USER ? "given"
            : settled->sizes_are_inferred       ? "inferred"
                                                : "recorded",
            sizes, rs_algorithm_name(used->algorithm), objection, remedy);
}

static void note_alternatives(const rs_evidence *evidence, const rs_candidates *candidates, rs_arena *arena,
                              rs_log *log)
{
    const char *text = "";
    for (size_t i = 0; i < candidates->count && i < MOST_NAMED; i++) {
        const rs_strategy *strategy = &candidates->at[i].strategy;
        text = rs_arena_format(arena, "%s%s%s in %s", text, i ? "; " : "", rs_strategy_text(arena, strategy),
                               rs_algorithm_name(strategy->algorithm));
    }
    bool unread = !evidence->witnesses && evidence->receives != RS_UNCERTAIN &&
                  !(evidence->cluster->ranks.at[0].parts & RS_PART_COMM_OPS);
    rs_note(log, "ambiguous_strategy", NULL,
            "the strategy is ambiguous, since %zu fit equally: %s%s. Choose with --strategy and --order%s",
            candidates->count, text, candidates->count > MOST_NAMED ? "; ..." : "",
            unread ? "; `analyze` reads all operations, which may tell" : "");
}

void rs_check_strategy(const rs_evidence *evidence, const rs_strategy *better, rs_settled_strategy *settled,
                       rs_log *log)
{
    rs_arena scratch = {0};
    rs_layout layout = rs_layout_of(&settled->candidates.at[0].strategy);
    const rs_observation *contradicting = NULL, *stray = NULL;
    RS_EACH (const rs_observation, seen, evidence->observations) {
        rs_match_result result =
            seen->may_be_world ? RS_UNCHECKED : rs_match_observation(evidence, &layout, seen).result;
        settled->groups_checked += result != RS_UNCHECKED;
        settled->groups_unexplained += result == RS_CONTRADICTS || result == RS_UNEXPLAINED;
        /* The plainest kind makes the plainest message. */
        if (result == RS_CONTRADICTS && (!contradicting || seen->role < contradicting->role))
            contradicting = seen;
        if (result == RS_UNEXPLAINED &&
            (!stray || (seen->hint == RS_HINT_PIPELINE && stray->hint != RS_HINT_PIPELINE)))
            stray = seen;
    }
    const rs_observation *witness = contradicting || !better ? contradicting : stray;
    const rs_rank *misplaced = rs_misplaced_rank(evidence->cluster, &layout, 1);
    settled->contradicted = witness || misplaced;
    if (witness)
        warn_of_misfit(settled, objection_of(&scratch, &layout, witness), better, &scratch, log);
    else if (misplaced)
        warn_of_misfit(settled,
                       rs_arena_format(&scratch, "rank %d is recorded at another stage", misplaced->id),
                       better, &scratch, log);
    else if (stray)
        rs_note(log, "unexplained_groups", NULL, "the strategy has no role for %zu of %zu groups, such as %s",
                settled->groups_unexplained, settled->groups_checked, title_of(&scratch, stray));
    if (settled->candidates.count > 1 && !settled->contradicted)
        note_alternatives(evidence, &settled->candidates, &scratch, log);
    if (settled->sizes_are_inferred && !evidence->cluster->world_size)
        rs_note(
            log, "assumed_world_size", NULL,
            "the profile records no world size, so the strategy is inferred for %d ranks, the fewest that "
            "fit; if the job had more, give --strategy",
            layout.world_size);
    rs_arena_free(&scratch);
}
