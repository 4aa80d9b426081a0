#include "cli/options.h"

const rs_command rs_incast_command = {
    .name = "incast",
    .synopsis = "PATH...",
    .purpose = "Many-to-one traffic at a card or a switch, and the PFC pauses that it would cause.",
    .bit = RS_FOR_INCAST,
    .examples = {"incast"},
};
