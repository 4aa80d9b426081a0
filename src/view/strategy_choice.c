#include "view/strategy_choice.h"

#include "analyze/strategy/strategy.h"

/* A strategy changes only each rank's stage, each group's kind, and members of the cluster itself. */
rs_cluster rs_cluster_borrow(const rs_cluster *original)
{
    rs_cluster borrowed = *original;
    memset(&borrowed.ranks, 0, sizeof borrowed.ranks);
    memset(&borrowed.groups, 0, sizeof borrowed.groups);
    borrowed.strategy = (rs_settled_strategy){0};
    borrowed.arena = (rs_arena){0};
    RS_EACH (const rs_rank, rank, original->ranks)
        RS_PUSH(borrowed.ranks, *rank);
    RS_EACH (const rs_group, group, original->groups)
        RS_PUSH(borrowed.groups, *group);
    return borrowed;
}

void rs_cluster_give_back(rs_cluster *borrowed)
{
    RS_FREE(borrowed->ranks);
    RS_FREE(borrowed->groups);
    RS_FREE(borrowed->strategy.candidates);
    rs_arena_free(&borrowed->arena);
}

/* Messages name the options, which this user did not type. */
static bool drop_option_name(rs_error *err)
{
    const char *colon = strstr(err->message, ": ");
    if (colon && rs_str_starts(rs_str_of(err->message), "--"))
        memmove(err->message, colon + 2, strlen(colon + 2) + 1);
    return false;
}

static bool apply_without_options(rs_cluster *cluster, const rs_strategy *strategy, rs_log *log,
                                  rs_error *err)
{
    rs_log own = {0};
    bool ok = rs_apply_strategy(cluster, strategy, &own, err) || drop_option_name(err);
    RS_EACH (rs_log_entry, warning, own.warnings)
        if (rs_str_starts(rs_str_of(warning->message), "--strategy "))
            warning->message = rs_arena_format(&own.arena, "the chosen %s", warning->message + strlen("--"));
    if (ok)
        rs_log_adopt(log, &own);
    rs_log_free(&own);
    return ok;
}

bool rs_apply_typed_strategy(rs_cluster *cluster, const char *sizes, const char *order, rs_log *log,
                             rs_error *err)
{
    rs_strategy typed;
    if (!rs_strategy_parse(sizes, order, &typed, err))
        return drop_option_name(err);
    if (!rs_strategy_has_sizes(&typed))
        return rs_fail(err, RS_ERR_USAGE, "give at least one size, such as dp=4");
    return apply_without_options(cluster, &typed, log, err);
}

void rs_mark_strategy_saved(rs_cluster *cluster, const char *file, rs_log *log)
{
    cluster->strategy.source = RS_STRATEGY_SAVED;
    rs_note(log, "saved_strategy", file,
            "the strategy is the one saved for this profile; --strategy auto ignores it, and a reset on the "
            "page forgets it");
}

bool rs_apply_saved_or_given(rs_cluster *cluster, const rs_saved_strategy *saved, const rs_strategy *given,
                             rs_log *log, rs_error *err)
{
    if (saved->file && apply_without_options(cluster, &saved->strategy, log, err)) {
        rs_mark_strategy_saved(cluster, saved->file, log);
        return true;
    }
    if (saved->file)
        rs_warn(log, saved->file,
                "this saved strategy does not suit the profile (%s), so it is not used. Save another, or "
                "remove the file",
                err->message);
    return rs_apply_strategy(cluster, given, log, err);
}

static bool differs(int32_t recorded, int32_t chosen)
{
    return recorded && recorded != chosen;
}

static bool overrides(const rs_sizes *recorded, const rs_strategy *chosen)
{
    return differs(recorded->tp, chosen->tp) || differs(recorded->pp, chosen->pp) ||
           differs(recorded->dp, chosen->dp) || differs(recorded->cp, chosen->cp) ||
           differs(recorded->ep, chosen->ep);
}

void rs_strategy_check_json(const rs_question *question, const char *sizes, const char *order, FILE *file)
{
    rs_cluster trial = rs_cluster_borrow(question->cluster);
    rs_log log = {0};
    rs_error err;
    bool valid = rs_apply_typed_strategy(&trial, sizes, order, &log, &err);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_bool(out, "valid", valid);
    rs_put_string(out, "message", valid ? NULL : err.message);
    rs_put_bool(out, "overrides_recorded",
                trial.strategy.candidates.count &&
                    overrides(&trial.sizes, &trial.strategy.candidates.at[0].strategy));
    /* The misfit is the last thing that applying a strategy warns of. */
    rs_put_string(out, "warning",
                  trial.strategy.contradicted && log.warnings.count ? RS_LAST(log.warnings)->message : NULL);
    rs_document_end(out, question->log);
    rs_log_free(&log);
    rs_cluster_give_back(&trial);
}
