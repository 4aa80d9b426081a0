#include "cli/dump_options.h"

#include "export/page.h"
#include "export/report.h"
#include "read/experts/load.h"

bool rs_add_unbalanced_dump(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->experts.unbalanced, value);
    return true;
}

bool rs_add_balanced_dump(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->experts.balanced, value);
    return true;
}

bool rs_names_dumps(const rs_options *options)
{
    return options->experts.unbalanced.count || options->experts.balanced.count;
}

static bool load(const char *option, const rs_strings *paths, rs_load_version version, rs_expert_maps *maps,
                 rs_log *log, rs_error *err)
{
    return !paths->count || rs_load_expert_maps(paths, NULL, version, &log->arena, maps, log, err) ||
           rs_wrap(err, "%s", option);
}

bool rs_load_named_dumps(const rs_options *options, rs_expert_maps *maps, rs_log *log, rs_error *err)
{
    return load("--expert-load", &options->experts.unbalanced, RS_UNBALANCED, maps, log, err) &&
           load("--balanced", &options->experts.balanced, RS_BALANCED, maps, log, err);
}

bool rs_save_expert_maps(const rs_options *options, const rs_expert_maps *maps, rs_log *log, rs_error *err)
{
    rs_check_page(log);
    return rs_write_report(&(rs_report){.experts = {*maps, options->experts.settings, *log}}, options->html,
                           err);
}
