#include "cli/export_format.h"
#include "cli/options.h"
#include "export/cluster_analysis/folder.h"

#define CONSTANT_OF(constant, name, format) constant,
#define NAME_OF(constant, name, format) {constant, {name}},
#define FORMAT_OF(constant, name, format) [constant] = &(format),

enum { NO_FORMAT, RS_EXPORT_FORMATS(CONSTANT_OF) };
static const rs_choice names[] = {RS_EXPORT_FORMATS(NAME_OF){0}};
static const rs_export_format *const formats[] = {RS_EXPORT_FORMATS(FORMAT_OF)};

static const rs_choice forms[] = {{RS_TEXT_FORM, {"text"}}, {RS_DB_FORM, {"db"}}, {0}};

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    return rs_question_check_ranks(question, err) &&
           formats[options->export_format]->write(options, question, term, err);
}

static bool set_format(rs_options *options, const char *value, rs_error *err)
{
    return rs_choose(names, value, &options->export_format, err);
}

static bool set_form(rs_options *options, const char *value, rs_error *err)
{
    return rs_choose(forms, value, &options->export_form, err);
}

/* One that only the tables act on, or NULL. */
static const char *given_option_of_tables(const rs_options *options)
{
    const rs_pfc_settings *pfc = &options->fabric.pfc;
    const struct {
        const char *name;
        bool is_given;
    } all[] = {{"--operators", options->with_operators},
               {"--threshold", options->has_thresholds},
               {"--topology", options->topologies.count > 0},
               {"--counters", options->counter_paths.count > 0},
               {"--port-speed", options->fabric.port_bytes_per_ns > 0},
               {"--xoff", !isnan(pfc->xoff_bytes)},
               {"--xon", !isnan(pfc->xon_bytes)},
               {"--pause-delay", !isnan(pfc->delay_ns)}};
    for (size_t i = 0; i < RS_COUNT(all); i++)
        if (all[i].is_given)
            return all[i].name;
    return NULL;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    if (options->export_format == NO_FORMAT)
        return rs_fail(err, RS_ERR_USAGE, "choose a format with --to: %s",
                       rs_choices_text(&options->arena, names));
    if (!options->output || !*options->output)
        return rs_fail(err, RS_ERR_USAGE, "name the file or folder to write with -o");
    if (options->raw_clocks && options->export_format != PERFETTO)
        return rs_fail(err, RS_ERR_USAGE, "--raw-clocks is only for --to perfetto");
    const char *of_tables = given_option_of_tables(options);
    if (of_tables && options->export_format != SQLITE && options->export_format != CSV)
        return rs_fail(err, RS_ERR_USAGE, "%s is only for --to sqlite and --to csv", of_tables);
    if (options->export_form && options->export_format != CLUSTER_ANALYSIS)
        return rs_fail(err, RS_ERR_USAGE, "--form is only for --to cluster-analysis");
    const rs_export_format *format = formats[options->export_format];
    options->request.parts = format->parts;
    return format->check_output(options->output, err) || rs_wrap(err, "-o");
}

static const rs_option own_options[] = {
    {"--to", "FORMAT", RS_FOR_EXPORT,
     "perfetto: the ranks' timelines as one trace in Chrome's JSON; sqlite: the answers as tables of one "
     "database; csv: the same tables in a folder; cluster-analysis: the files that msprof-analyze writes and "
     "MindStudio Insight reads",
     .set = set_format, .choices = names},
    {"-o", "FILE", RS_FOR_EXPORT, "The file or folder to write. Only an earlier export is replaced",
     .field = offsetof(rs_options, output)},
    {"--operators", NULL, RS_FOR_EXPORT, "Add every operator of each rank to the tables",
     .field = offsetof(rs_options, with_operators)},
    {"--form", "FORM", RS_FOR_EXPORT, "Write only the text or only the db form of cluster-analysis",
     .set = set_form, .choices = forms},
    {"--raw-clocks", NULL, RS_FOR_EXPORT, "Leave each rank on its own clock, instead of aligning them",
     .field = offsetof(rs_options, raw_clocks)},
    {"--json", NULL, RS_FOR_EXPORT, "Say what was written as JSON, with every note",
     .field = offsetof(rs_options, json)},
    {0},
};

const rs_command rs_export_command = {
    .name = "export",
    .synopsis = "PATH... --to FORMAT -o FILE",
    .purpose =
        "A profile for other tools: timelines for Perfetto, tables for SQLite or CSV, files for Insight.",
    .bit = RS_FOR_EXPORT,
    .examples = {"export ./profiles --to perfetto -o trace.json --ranks 0,3",
                 "export ./profiles --to sqlite -o run.db --operators",
                 "export ./profiles --to csv -o tables"},
    .own_options = own_options,
    .finish_options = finish_options,
    .run = run,
};
