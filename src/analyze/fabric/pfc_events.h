/* pfc_events.h: moves the fluid model from one event to the next. */
#pragma once
#include "analyze/fabric/pfc_network.h"

/* Infinite when nothing more will happen. */
double rs_pfc_next_event(const rs_pfc_network *net);
/* Plays all that is due at `time`. */
void rs_pfc_play(rs_pfc_network *net, double time);
/* Renews the due times and counters of what was touched, and sends the signals that they call for. */
void rs_pfc_review(rs_pfc_network *net);
