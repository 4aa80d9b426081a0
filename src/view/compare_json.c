#include "view/compare_text.h"
#include "view/finding_text.h"
#include "view/strategy.h"

static const char *const part_names[] = {"computing", "waiting", "transfer", "idle", "communication"};

static void put_both(rs_json_writer *out, rs_both both)
{
    rs_put_time(out, "baseline_us", both.ns[RS_BASELINE]);
    rs_put_time(out, "new_us", both.ns[RS_NEW]);
    rs_put_time(out, "difference_us", rs_difference(both));
}

static void put_figure(rs_json_writer *out, const char *key, rs_both both)
{
    rs_put_object(out, key);
    put_both(out, both);
    rs_put_object_end(out);
}

static void put_only_in(rs_json_writer *out, bool in_baseline, bool in_new)
{
    rs_put_string(out, "only_in", in_baseline == in_new ? NULL : in_new ? "new" : "baseline");
}

static void put_step(rs_json_writer *out, const rs_run_comparison *comparison)
{
    rs_put_object(out, "step");
    put_both(out, comparison->changes.step);
    rs_put_real(out, "change", rs_step_change(comparison));
    rs_put_time(out, "noise_us", comparison->changes.noise_ns);
    rs_put_answer(out, "beyond_noise", rs_is_beyond_noise(comparison));
    rs_put_object_end(out);
    rs_put_string(out, "headline", rs_compare_headline(comparison));
    rs_put_string(out, "noise_text", rs_compare_noise_text(comparison));
    if (isnan(comparison->limit)) {
        rs_put_null(out, "gate");
        return;
    }
    rs_put_object(out, "gate");
    rs_put_real(out, "limit", comparison->limit);
    rs_put_bool(out, "failed", rs_fails_gate(comparison));
    rs_put_object_end(out);
}

static void put_side(rs_json_writer *out, const char *key, const rs_question *side)
{
    rs_put_object(out, key);
    rs_put_string(out, "format", rs_format_name(side->cluster->format));
    rs_put_int(out, "rank_count", (int64_t)side->cluster->ranks.count);
    rs_put_array(out, "steps");
    RS_EACH (const int64_t, id, side->cluster->step_ids)
        if (rs_selects_step(&side->selection, *id))
            rs_put_int(out, NULL, *id);
    rs_put_array_end(out);
    rs_put_strategy(out, &side->cluster->strategy, side->arena);
    rs_put_object_end(out);
}

static void put_parts(rs_json_writer *out, const rs_run_changes *changes)
{
    rs_put_array(out, "parts");
    for (rs_spent part = 0; part < RS_SPENT_COUNT; part++) {
        if (part == RS_SPENT_COMMUNICATION && rs_tells_waiting(changes))
            continue;
        rs_put_object(out, NULL);
        rs_put_string(out, "part", part_names[part]);
        put_both(out, changes->mean_rank.spent[part]);
        rs_put_time(out, "caused_us", changes->caused_ns[part]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_causes(rs_json_writer *out, const rs_run_comparison *comparison)
{
    double change_ns = rs_difference(comparison->changes.step);
    rs_put_array(out, "causes");
    RS_EACH (const rs_cause, cause, comparison->changes.causes) {
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", cause->name ? "operator" : part_names[cause->part]);
        rs_put_string(out, "title", rs_cause_title(comparison, cause));
        rs_put_string(out, "detail", rs_cause_detail(comparison, cause));
        rs_put_time(out, "change_us", cause->ns);
        rs_put_real(out, "share", fabs(change_ns) >= 1 ? cause->ns / change_ns : NAN);
        rs_put_ranks(out, "ranks", &cause->ranks);
        rs_put_index(out, "stage", cause->stage);
        rs_put_string(out, "name", cause->name);
        rs_put_string(out, "shapes", cause->shapes);
        rs_put_string(out, "groups", cause->groups);
        put_both(out, cause->own);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_findings(rs_json_writer *out, const rs_run_comparison *comparison)
{
    static const char *const fates[] = {"appeared", "went", "stayed"}, *const gains[] = {"baseline_gain_us",
                                                                                         "new_gain_us"};
    rs_put_array(out, "findings");
    RS_EACH (const rs_finding_change, change, comparison->findings) {
        rs_side latest = change->of[RS_NEW] ? RS_NEW : RS_BASELINE;
        rs_put_object(out, NULL);
        rs_put_string(out, "status", fates[change->fate]);
        rs_put_string(out, "kind", rs_fault_name(change->of[latest]->fault));
        rs_put_ranks(out, "ranks", &change->of[latest]->ranks);
        rs_put_string(out, "title", rs_finding_title(&comparison->sides[latest], change->of[latest]));
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
            rs_put_time(out, gains[side], change->of[side] ? change->of[side]->gain_ns : NAN);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_times(rs_json_writer *out, const char *key, const char *id_key, const rs_time_row *rows,
                      size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++) {
        rs_put_object(out, NULL);
        rs_put_index(out, id_key, rows[i].id);
        put_only_in(out, rows[i].present[RS_BASELINE], rows[i].present[RS_NEW]);
        for (rs_spent part = 0; part < RS_SPENT_COUNT; part++)
            put_figure(out, part_names[part], rows[i].spent[part]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_time_of_row(rs_json_writer *out, rs_both time)
{
    put_only_in(out, !isnan(time.ns[RS_BASELINE]), !isnan(time.ns[RS_NEW]));
    put_both(out, time);
}

static void put_groups(rs_json_writer *out, const char *key, const rs_group_row *rows, size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++) {
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", rows[i].kind);
        rs_put_ranks(out, "ranks", &rows[i].ranks);
        put_time_of_row(out, rows[i].time);
        put_figure(out, "waiting", rows[i].waiting);
        put_figure(out, "transfer", rows[i].transfer);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_operators(rs_json_writer *out, const rs_question *question, const rs_run_changes *changes)
{
    rs_put_array(out, "operators");
    for (size_t i = 0; i < rs_question_limit(question, changes->operators.count); i++) {
        const rs_operator_change *row = &changes->operators.at[i];
        rs_put_object(out, NULL);
        rs_put_string(out, "name", row->name);
        rs_put_string(out, "shapes", row->shapes);
        put_time_of_row(out, row->time);
        rs_put_real(out, "baseline_calls", row->calls[RS_BASELINE]);
        rs_put_real(out, "new_calls", row->calls[RS_NEW]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_compare_verdict_json(const rs_run_comparison *comparison, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    put_step(&out, comparison);
    put_parts(&out, &comparison->changes);
    put_causes(&out, comparison);
    put_findings(&out, comparison);
    rs_document_end(&out, comparison->sides[RS_NEW].log);
}

void rs_compare_json(const rs_run_comparison *comparison, FILE *file)
{
    const rs_run_changes *changes = &comparison->changes;
    const rs_question *question = &comparison->sides[RS_NEW];
    rs_json_writer out;
    rs_document_begin(&out, file);
    put_step(&out, comparison);
    put_side(&out, "baseline", &comparison->sides[RS_BASELINE]);
    put_side(&out, "new", question);
    rs_put_bool(&out, "same_layout", changes->same_layout);
    rs_put_string(&out, "method", changes->replayed ? "replay" : "mean_rank");
    put_parts(&out, changes);
    put_causes(&out, comparison);
    put_findings(&out, comparison);
    put_times(&out, "ranks", "rank", changes->ranks.at, changes->ranks.count);
    put_times(&out, "stages", "stage", changes->stages.at, changes->stages.count);
    put_groups(&out, "group_kinds", changes->group_kinds.at, changes->group_kinds.count);
    put_groups(&out, "groups", changes->groups.at, changes->groups.count);
    put_operators(&out, question, changes);
    rs_document_end(&out, question->log);
}
