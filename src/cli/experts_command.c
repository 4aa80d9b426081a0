#include "analyze/experts/hot_spots.h"
#include "cli/dump_options.h"
#include "cli/experts_plan.h"
#include "cli/experts_print.h"
#include "cli/log_print.h"
#include "cli/progress_bar.h"
#include "cli/simulate_options.h"
#include "read/experts/load.h"
#include "read/load.h"

static bool is_dump_file(const rs_expert_maps *maps, const char *path)
{
    RS_EACH (const rs_expert_map, map, *maps)
        RS_EACH (const char *const, own, map->paths)
            if (strcmp(*own, path) == 0)
                return true;
    return false;
}

static bool add_hot_spots(const rs_options *options, rs_expert_maps *maps, rs_log *log, rs_error *err)
{
    rs_progress progress = {0};
    rs_progress_bar *bar = rs_progress_bar_start(&progress);
    rs_request request = options->request;
    request.progress = bar ? &progress : NULL;
    request.paths = (rs_strings){0};
    RS_EACH (const char *const, path, options->request.paths)
        if (!is_dump_file(maps, *path))
            RS_PUSH(request.paths, *path);
    rs_cluster cluster = {0};
    bool ok = request.paths.count ? rs_load(&request, &cluster, log, err)
                                  : rs_fail(err, RS_ERR_ABSENT, "no profile");
    RS_FREE(request.paths);
    rs_progress_bar_stop(bar);
    size_t count = maps->count;
    if (ok)
        rs_find_hot_spots(&cluster, maps, log);
    rs_cluster_free(&cluster);
    return ok &&
           (maps->count > count ||
            rs_fail(err, RS_ERR_INPUT,
                    "the profile in %s shows no MoE layers with grouped matrix products. Give a profile "
                    "of a MoE model with its traces, or a dump of expert load",
                    options->request.paths.at[0]));
}

/* The paths may hold dumps, a profile, or both. */
static bool load_paths(const rs_options *options, const rs_question *question, rs_expert_maps *maps,
                       rs_error *err)
{
    bool has_dumps = rs_load_expert_maps(&options->request.paths, NULL, RS_UNBALANCED, question->arena, maps,
                                         question->log, err);
    if (!has_dumps && err->kind != RS_ERR_ABSENT)
        return false;
    rs_log log = {0};
    rs_error fault;
    bool has_hot_spots = add_hot_spots(options, maps, &log, &fault);
    if (has_hot_spots || (!has_dumps && fault.kind != RS_ERR_ABSENT))
        rs_log_adopt(question->log, &log);
    if (!has_dumps && !has_hot_spots && fault.kind != RS_ERR_ABSENT)
        *err = fault;
    rs_log_free(&log);
    return has_dumps || has_hot_spots;
}

/* A map whose files name no stage may be of either. */
static bool keep_stage(rs_pass_kind pass, rs_expert_maps *maps, rs_error *err)
{
    size_t kept = 0;
    RS_EACH (rs_expert_map, map, *maps) {
        if (pass && map->pass && map->pass != pass) {
            rs_expert_map_free(map);
            continue;
        }
        map->pass = map->pass ? map->pass : pass;
        maps->at[kept++] = *map;
    }
    maps->count = kept;
    return kept || rs_fail(err, RS_ERR_USAGE, "--stage: the files hold no %s data, only %s",
                           rs_pass_names[pass], rs_pass_names[pass == RS_PREFILL ? RS_DECODE : RS_PREFILL]);
}

static bool load(const rs_options *options, const rs_question *question, rs_expert_maps *maps, rs_error *err)
{
    const rs_strings *balanced = &options->experts.balanced;
    return load_paths(options, question, maps, err) &&
           (!balanced->count ||
            rs_load_expert_maps(balanced, NULL, RS_BALANCED, question->arena, maps, question->log, err) ||
            rs_wrap(err, "--balanced")) &&
           keep_stage(options->experts.pass, maps, err);
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_expert_maps maps = {0};
    rs_expert_layouts layouts = {0};
    rs_expert_plan plan = {0};
    bool ok = load(options, question, &maps, err) &&
              rs_view_experts(question, &maps, &options->experts.settings, &layouts, err) &&
              (!options->plan.is_wanted || rs_run_expert_plan(options, question, &layouts, &plan, err)) &&
              (!options->html || rs_save_expert_maps(options, &maps, question->log, err));
    if (ok && options->json) {
        rs_json_writer out;
        rs_document_begin(&out, term->file);
        rs_put_experts(&out, question, &layouts);
        rs_put_expert_plan(&out, "plan", &plan);
        rs_document_end(&out, question->log);
    } else if (ok) {
        rs_print_experts(term, question, &layouts);
        rs_print_expert_plan(term, question, &plan);
        rs_print_notes(term, question->log);
    }
    rs_expert_layouts_free(&layouts);
    rs_expert_maps_free(&maps);
    return ok;
}

static const rs_choice stages[] = {{RS_PREFILL, {"prefill"}}, {RS_DECODE, {"decode"}}, {0}};

static bool set_stage(rs_options *options, const char *value, rs_error *err)
{
    int pass = RS_UNTOLD_PASS;
    bool ok = rs_choose(stages, value, &pass, err);
    options->experts.pass = (rs_pass_kind)pass;
    return ok;
}

static bool set_layers(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, RS_MOST_LAYERS, &options->experts.settings.layer_count, err);
}

static bool set_dense(rs_options *options, const char *value, rs_error *err)
{
    rs_expert_settings *settings = &options->experts.settings;
    settings->has_dense_layers = true;
    return strcmp(value, "none") == 0 ||
           rs_parse_list(rs_str_of(value), "layers", &settings->dense_layers, err);
}

static bool set_experts(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, RS_MOST_EXPERTS, &options->experts.settings.expert_count,
                           err);
}

static bool set_devices(rs_options *options, const char *value, rs_error *err)
{
    bool ok = rs_parse_number(rs_str_of(value), 1, RS_MOST_EXPERTS, &options->plan.devices, err);
    options->experts.settings.device_count = options->plan.devices;
    return ok;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    options->experts.settings.may_leave_devices_empty = options->plan.is_wanted;
    return rs_check_plan_options(options, err) && rs_check_html_option(options, err);
}

static const rs_option own_options[] = {
    {"--balanced", "PATH", RS_FOR_EXPERTS, "The dump after balancing, to set beside PATH. May be repeated",
     .set = rs_add_balanced_dump},
    {"--stage", "STAGE", RS_FOR_EXPERTS, "Only prefill or decode", .set = set_stage, .choices = stages},
    {"--layers", "N", RS_FOR_EXPERTS, "The model's layers, dense ones included", .set = set_layers},
    {"--dense", "LIST", RS_FOR_EXPERTS, "Its dense layers, such as 0-2, or none", .set = set_dense},
    {"--experts", "N", RS_FOR_EXPERTS, "The routed experts of a layer", .set = set_experts},
    {"--devices", "N", RS_FOR_EXPERTS,
     "The devices to deal the experts out to, in order, where the files name none; also those of the plan",
     .set = set_devices},
    RS_EXPERTS_PLAN_OPTIONS,
    {0},
};

const rs_command rs_experts_command = {
    .name = "experts",
    .synopsis = "PATH...",
    .purpose = "The load of MoE experts, its imbalance, and a better placement.",
    .inputs =
        "A PATH is a MindIE dump, a deployment table, a .pt file of SGLang or vllm-ascend, a CSV of layers "
        "by experts, a profile, or a folder of these.",
    .bit = RS_FOR_EXPERTS,
    .parts = RS_HOT_SPOT_PARTS,
    .examples = {"experts ./dump", "experts ./before --balanced ./after --stage decode --dense 0-2",
                 "experts load.pt --devices 64 --plan --slots 320 -o table.json", "experts ./profiles"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = finish_options,
    .run = run,
};
