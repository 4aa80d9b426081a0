/* later_transits.h: the transits of a profile that was first read without them. */
#pragma once
#include "read/load.h"

/* Reads them into a cluster of their own, which is empty where no file can have any. `log` gets the warnings
 * on files. Free the cluster afterwards. */
void rs_load_transits(const rs_request *first, const rs_cluster *known, rs_cluster *transits, rs_log *log);
