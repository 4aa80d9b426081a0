#include "cli/options.h"

const rs_command rs_compare_command = {
    .name = "compare",
    .synopsis = "BASELINE NEW",
    .purpose = "What changed between two runs, and why.",
    .bit = RS_FOR_COMPARE,
    .examples = {"compare"},
    .reads_for_itself = true,
};
