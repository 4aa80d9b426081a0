#include "cli/options.h"

const rs_command rs_pfc_command = {
    .name = "pfc",
    .synopsis = "[SCENARIO]",
    .purpose = "The model of a switch and its pauses alone.",
    .bit = RS_FOR_PFC,
    .examples = {"pfc"},
};
