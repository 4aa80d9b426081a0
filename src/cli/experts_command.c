#include "cli/options.h"

const rs_command rs_experts_command = {
    .name = "experts",
    .synopsis = "PATH...",
    .purpose = "The load of MoE experts, its imbalance, and a better placement.",
    .bit = RS_FOR_EXPERTS,
    .examples = {"experts"},
    .reads_for_itself = true,
};
