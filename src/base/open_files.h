/* open_files.h: keeps the process within its limit on open files, so that no sound file is left out for want
 * of a descriptor. */
#pragma once
#include "base/error.h"

/* Raises the limit as far as is allowed. False when even one thread could run out. */
bool rs_claim_open_files(rs_error *err);
/* Sets aside what one more thread may open. False when there is not enough. */
bool rs_reserve_files_of_thread(void);
void rs_release_files_of_thread(void);
