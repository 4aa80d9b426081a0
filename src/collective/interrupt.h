/* interrupt.h: lets Ctrl-C end a soak run at the end of its row, with its verdict. */
#pragma once
#include <stdbool.h>

/* After the first SIGINT or SIGTERM, the process has a few seconds to call rs_stop_catching_interrupts. */
void rs_catch_interrupts(void);
bool rs_is_interrupted(void);
void rs_stop_catching_interrupts(void);
