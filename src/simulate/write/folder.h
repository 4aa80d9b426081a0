/* folder.h: the output folder and its files. Nothing is ever removed but an earlier simulation. */
#pragma once
#include "base/error.h"

#include <limits.h>
#include <stdio.h>

#define RS_SIM_TRUTH_FILE "simulation.json"

/* Fails unless the folder is absent, empty, or holds a simulation and nothing else. */
bool rs_sim_folder_check(const char *folder, rs_error *err);
/* Makes such a folder exist and be empty. */
bool rs_sim_folder_clear(const char *folder, rs_error *err);

bool rs_sim_path_join(char path[PATH_MAX], const char *folder, const char *name, rs_error *err);
/* Makes `name` inside `parent`, and gives its path. */
bool rs_sim_folder_make(char path[PATH_MAX], const char *parent, const char *name, rs_error *err);

typedef struct {
    FILE *stream;
    char *buffer;
    char path[PATH_MAX];
} rs_sim_file;

bool rs_sim_file_open(rs_sim_file *file, const char *folder, const char *name, rs_error *err);
/* Fails when any write has failed. */
bool rs_sim_file_close(rs_sim_file *file, rs_error *err);
