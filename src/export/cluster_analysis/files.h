/* files.h: the writers of the files in cluster_analysis_output, and the spellings that they share. */
#pragma once
#include "view/vendor_figures.h"
#include "view/vendor_steps.h"

typedef struct {
    const rs_question *question;
    rs_vendor_steps steps;
    rs_vendor_groups communication;
} rs_vendor_tables;

/* The TEXT form. A failed write shows in `file`. */
void rs_write_vendor_steps(const rs_vendor_tables *tables, FILE *file);
void rs_write_vendor_groups(const rs_vendor_tables *tables, FILE *file);
void rs_write_vendor_operations(const rs_vendor_tables *tables, FILE *file);
void rs_write_vendor_matrix(const rs_vendor_tables *tables, FILE *file);

/* The DB form, into an empty file. */
bool rs_write_vendor_database(const rs_vendor_tables *tables, const char *path, rs_error *err);

/* "(0, 2)" and "(2,)" in the TEXT form, "(0,2)" and "(2)" in the other. */
const char *rs_vendor_rank_set(rs_arena *arena, const rs_ranks *ranks, bool as_text);
/* "step13", or "step" where the profile marks none. */
const char *rs_vendor_step_name(rs_arena *arena, int64_t step);
/* The hash in decimal. */
const char *rs_vendor_group_name(rs_arena *arena, const rs_vendor_group *group);

static inline const char *rs_vendor_type_name(rs_vendor_type type)
{
    return type == RS_VENDOR_COLLECTIVE ? "collective" : "p2p";
}

/* The format's way of saying that a name is unknown. */
static inline const char *rs_or_empty(const char *name)
{
    return name ? name : "";
}
