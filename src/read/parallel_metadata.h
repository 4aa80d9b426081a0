/* parallel_metadata.h: the JSON in which frameworks record their parallel set-up. */
#pragma once
#include "read/reader.h"

/* Reads the value of "distributed_args" or "parallel_group_info" into `rank`.
 * False, with nothing consumed, for any other key. */
bool rs_read_parallel_metadata(rs_reading *reading, rs_json *json, rs_str key, rs_rank *rank);
/* The same for a value that a database holds as text. */
void rs_parse_parallel_metadata(rs_reading *reading, rs_str key, rs_str value, rs_rank *rank);
/* A positive number of ranks, or 0. One over the limit is a fault of the scanner. */
int32_t rs_read_rank_count(rs_json *json);
/* A rank, or RS_NO_RANK. One over the limit is a fault of the scanner. */
int32_t rs_read_rank(rs_json *json);
/* Appends an array of ranks. */
void rs_read_ranks(rs_json *json, rs_ranks *ranks);
/* Appends the ranks of text such as "[0, 2]" or "(0,2)", up to any "...". False when it was cut so. */
bool rs_parse_ranks(rs_str text, rs_ranks *ranks);
/* The number in "rank3", "rank_3" or "rank-3" anywhere in a name, or RS_NO_RANK. */
int32_t rs_rank_in_name(rs_str name);
/* That, or the number in the profiler's own "profiler_info_3.json" and "..._profiler_3.db". */
int32_t rs_rank_in_file_name(rs_str path);
