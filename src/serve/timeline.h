/* timeline.h: the routes below timeline/. A rank's events are read on demand, and kept in the profile's
 * cache. */
#pragma once
#include "serve/routes.h"

/* Answers any of them. */
bool rs_answer_timeline(rs_exchange *exchange, rs_error *err);
