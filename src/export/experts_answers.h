/* experts_answers.h: the answers of the Experts view, and what a saved report holds of them. */
#pragma once
#include "export/comm_answers.h"
#include "view/experts.h"

/* Reads the profile again, for the times that its first reading skips. */
void rs_load_hot_spots(const rs_request *first, rs_expert_maps *maps, rs_log *log);
/* Items of the array `maps`, from which the page chooses: the profile's maps, or else the dumps'. */
void rs_put_map_choices(rs_json_writer *out, const rs_expert_maps *maps, bool is_of_profile);
/* One map with its figures and cells. A balanced one is set against its like among `earlier`. It fails,
 * writing nothing, when the settings do not fit it. */
bool rs_expert_map_json(const rs_expert_map *map, const rs_expert_maps *earlier,
                        const rs_expert_settings *settings, FILE *file, rs_error *err);
/* As rs_offer_comm_answers. It offers nothing when the report has no maps and its profile has none. */
void rs_offer_experts_answers(const rs_report *report, rs_keep_answer_fn *keep, void *context);
