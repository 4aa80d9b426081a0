/* experts.h: the served maps of expert load: the profile's, and dumps given as options or imported on the
 * page. */
#pragma once
#include "model/experts.h"
#include "serve/upload.h"

#include <pthread.h>

/* The maps of one version, with what their reading had to say. */
typedef struct {
    rs_expert_maps maps;
    rs_log log; /* its arena holds the maps' paths too */
} rs_expert_source;

typedef struct {
    rs_strings unbalanced, balanced; /* the options' paths, borrowed */
    bool has_dumps;                  /* from the start */
    rs_expert_source sources[RS_BALANCED + 1];
    pthread_mutex_t swapping;  /* guards the dumps' sources */
    pthread_mutex_t searching; /* guards the profile's, until it is read */
    bool has_searched;
    pthread_mutex_t uploading; /* guards the rest */
    rs_upload upload;          /* only the newest is kept */
    int64_t upload_id;
} rs_served_experts;

void rs_served_experts_open(rs_served_experts *experts);
/* Reads the dumps of the options. */
bool rs_served_experts_read(rs_served_experts *experts, rs_error *err);
/* Takes paths that hold no profile for dumps before balancing, and clears `log` of the search for one. Where
 * they hold no dumps either, `log` and `err` stay as they are. */
bool rs_served_experts_read_alone(rs_served_experts *experts, const rs_strings *paths, rs_log *log,
                                  rs_error *err);
/* Copies the warnings of the dumps to `log`. */
void rs_served_experts_tell(rs_served_experts *experts, rs_log *log);
/* The first call reads the profile's traces, unless `request` is NULL. */
const rs_expert_source *rs_served_hot_spots(rs_served_experts *experts, const rs_request *request);
/* Reads the upload, which it frees, in place of that version's maps. On failure those stay. */
bool rs_served_experts_import(rs_served_experts *experts, rs_upload *upload, rs_load_version version,
                              rs_error *err);
void rs_served_experts_close(rs_served_experts *experts);
