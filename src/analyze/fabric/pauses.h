/* pauses.h: runs the PFC model on an episode, with the flows that share its senders' way to it. */
#pragma once
#include "analyze/fabric/episodes.h"
#include "analyze/fabric/pfc.h"

/* The model's times count from the episode's start. */
typedef struct {
    rs_pfc_scenario scenario;
    rs_pfc_result result;
    rs_indexes flows, hops; /* what the scenario's stand for; the episode's own flows are first */
    bool *feeds;            /* for each of the hops, whether it leads the episode's flows to their hop */
} rs_episode_model;

void rs_model_episode(const rs_episodes *episodes, const rs_episode *episode, bool keeps_history,
                      rs_episode_model *model);
void rs_episode_model_free(rs_episode_model *model);
/* Gives the episode its paused time and its victims. */
void rs_take_pauses(const rs_offered *offered, const rs_episode_model *model, rs_arena *arena,
                    rs_episode *episode);
/* The model's hops that feed the episode, the deepest queue first. */
void rs_list_queues(const rs_episode_model *model, rs_indexes *queues);
/* Gives pause times and victims to the episodes that reach XOFF, as far as a budget of events lasts. */
void rs_model_episodes(rs_episodes *episodes, rs_arena *arena);

/* Sorts them and drops repeats. */
void rs_indexes_make_set(rs_indexes *indexes);
/* RS_NONE when it is not in the set. */
uint32_t rs_index_position(const rs_indexes *set, uint32_t index);
