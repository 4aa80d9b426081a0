/* events.h: reads one rank's timeline on demand. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/events.h"
#include "read/request.h"

/* How an exported timeline begins. It is no profile, wherever it lies. */
#define RS_EXPORT_START "{\"ringside_export\":"

/* `rank` is of the cluster that `request` loaded, with its operations. A damaged trace gives its whole events
 * and a warning; without one, the rank's other files give what lanes they can. Free the events either way. */
bool rs_load_events(const rs_request *request, const rs_rank *rank, rs_events *events, rs_log *log,
                    rs_error *err);
