/* dump_options.h: the options that add dumps of expert load to the page. */
#pragma once
#include "cli/command.h"
#include "model/experts.h"

bool rs_add_unbalanced_dump(rs_options *options, const char *value, rs_error *err);
bool rs_add_balanced_dump(rs_options *options, const char *value, rs_error *err);
bool rs_names_dumps(const rs_options *options);
/* The maps' paths are in the log's arena. Free both either way. */
bool rs_load_named_dumps(const rs_options *options, rs_expert_maps *maps, rs_log *log, rs_error *err);
/* Writes the page of --html with these maps alone. `log` is that of reading them. */
bool rs_save_expert_maps(const rs_options *options, const rs_expert_maps *maps, rs_log *log, rs_error *err);
