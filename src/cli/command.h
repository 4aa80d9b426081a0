/* command.h: the commands, and what each is given. */
#pragma once
#include "cli/compare_options.h"
#include "cli/experts_options.h"
#include "cli/experts_plan_options.h"
#include "cli/pfc_options.h"
#include "cli/terminal.h"
#include "read/request.h"
#include "simulate/job.h"
#include "store/benchmarks.h"
#include "view/verdict.h"

/* One bit each, so that an option can name the commands that take it. */
enum {
    RS_FOR_SUMMARY = 1,
    RS_FOR_OPS = 2,
    RS_FOR_GROUPS = 4,
    RS_FOR_COMM = 8,
    RS_FOR_ANALYZE = 16,
    RS_FOR_BREAKDOWNS = RS_FOR_SUMMARY | RS_FOR_ANALYZE,
    RS_FOR_ALL = 31, /* that print an answer about a profile */
    RS_FOR_SIMULATE = 32,
    RS_FOR_SERVE = 64,
    RS_FOR_BANDWIDTH = 128,
    RS_FOR_EXPORT = 256,
    RS_FOR_INCAST = 512,
    RS_FOR_PFC = 1024,
    RS_FOR_COMPARE = 2048,
    RS_FOR_EXPERTS = 4096,
    RS_FOR_PACK = 8192,
    RS_FOR_MANUALS = 1 << 20,
    RS_FOR_FABRIC = RS_FOR_INCAST | RS_FOR_ANALYZE | RS_FOR_SERVE | RS_FOR_EXPORT,
    RS_FOR_PROFILES = RS_FOR_ALL | RS_FOR_SERVE | RS_FOR_EXPORT | RS_FOR_INCAST | RS_FOR_COMPARE,
    RS_FOR_ANSWERS =
        RS_FOR_ALL | RS_FOR_BANDWIDTH | RS_FOR_INCAST | RS_FOR_PFC | RS_FOR_COMPARE | RS_FOR_EXPERTS
};

/* A value of an option. Its first name is the documented one. */
typedef struct {
    int value;
    const char *names[4];
} rs_choice;

typedef struct rs_options rs_options;
typedef struct rs_option rs_option;

typedef struct {
    const char *name, *synopsis, *purpose;
    const char *inputs; /* what its paths are, unless they are a profile */
    unsigned bit;
    rs_parts parts;          /* unless `finish_options` chooses them */
    const rs_choice *orders; /* of --order-by, the default first; ends in an entry without names */
    const char *examples[4];
    const rs_option *own_options; /* or NULL; they come before those of the common table */
    bool reads_for_itself;        /* so the question that `run` gets has no cluster */
    /* Checks the options as a whole, once all are read. It may be NULL. */
    bool (*finish_options)(rs_options *options, rs_error *err);
    /* Writes the answer as text or JSON. When it fails, but for a gate, it has written nothing. */
    bool (*run)(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err);
    /* The same when no PATH is given, so the question has no cluster. NULL for a command that needs one. */
    bool (*run_alone)(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_error *err);
} rs_command;

typedef enum { RS_STEPS_UNSET, RS_STEPS_MEAN, RS_STEPS_EACH } rs_step_display;

struct rs_options {
    const rs_command *command; /* NULL for the general help */
    rs_request request;
    rs_bench_request benchmarks;
    rs_question question;
    bool help, version, json, strict, wide, matrix, timing, sizes, all;
    rs_step_display steps;
    int32_t rank;
    bool has_order;
    int order, kinds, grouping;
    const char *filter, *core, *group;
    const char *strategy, *strategy_order; /* as typed */
    const char *html, *host;
    bool token, has_port;
    int32_t port;
    int export_format, export_form;
    const char *output;
    bool raw_clocks, with_operators, anonymize, no_mpi;
    rs_changes changes;
    rs_thresholds thresholds;
    bool has_thresholds;
    rs_arena arena; /* for pieces of the arguments */
    rs_sim_job simulation;
    rs_strings topologies, counter_paths;
    rs_fabric_inputs fabric;
    rs_pfc_options pfc;
    rs_compare_options compare;
    rs_experts_options experts;
    rs_experts_plan_options plan;
};

extern const rs_command rs_analyze_command, rs_summary_command, rs_ops_command, rs_groups_command,
    rs_comm_command, rs_incast_command, rs_pfc_command, rs_experts_command, rs_compare_command,
    rs_bandwidth_command, rs_serve_command, rs_export_command, rs_simulate_command;
extern const rs_command rs_pack_command, rs_manual_command, rs_completion_command;
/* Ends in NULL. */
extern const rs_command *const rs_commands[];
