/* traffic.h: when each transfer of a recorded job ran, and which cables they overloaded. */
#pragma once
#include "simulate/timeline.h"

/* As rs_sim_flows_of, but as they ran: a planted send is throttled, and delays count from true time 0. */
size_t rs_sim_flows_as_run(const rs_sim_timeline *timeline, int32_t step, const rs_sim_meeting *meeting,
                           const rs_sim_instruction *instruction, int32_t rank,
                           rs_sim_flow flows[RS_SIM_MOST_FLOWS]);
/* Fills the timeline's `crossings`, and adds the overloads that the job's own traffic makes to its episodes.
 */
void rs_sim_watch_traffic(rs_sim_timeline *timeline);
