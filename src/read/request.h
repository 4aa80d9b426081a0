/* request.h: what a question needs to have read. */
#pragma once
#include "base/log.h"
#include "base/progress.h"
#include "base/real_paths.h"
#include "model/rank.h"

typedef RS_VEC(const char *) rs_strings;

/* Values of `only_rank` beside a rank's id. */
enum { RS_EVERY_RANK = -1, RS_IDENTITIES_ONLY = -2 };

typedef struct {
    rs_strings paths;
    rs_strings comm_patterns;    /* kernels whose names hold one of these count as communication */
    rs_parts parts;              /* beyond the identity and the steps, which are always read */
    int32_t only_rank;           /* the other ranks get no more than their identity */
    const rs_ranks *only_ranks;  /* the same for a set, unless NULL */
    const rs_real_paths *bounds; /* unless NULL, no file outside them is opened */
    const char *earlier_pack;    /* unless NULL, a pack that is about to be replaced, and so is no input */
    int threads;
    int file_threads;              /* of those, how many one file may take; rs_load sets it */
    atomic_bool *patterns_matched; /* one for each pattern; rs_load provides them */
    rs_progress *progress;         /* may be NULL */
} rs_request;

/* A pattern is plain text in any letter case, in which '*' stands for anything and '|' separates choices. */
bool rs_request_names_communication(const rs_request *request, rs_str kernel);

/* Notes each pattern that has matched no kernel. */
void rs_note_unmatched_patterns(const rs_request *request, rs_log *log);

static inline bool rs_request_skips(const rs_request *request, int32_t rank)
{
    return rank != RS_NO_RANK &&
           (request->only_ranks ? !rs_ranks_contain(request->only_ranks, rank)
                                : request->only_rank != RS_EVERY_RANK && rank != request->only_rank);
}

/* Whether the answer may name groups, so that their names are worth a look of their own. */
static inline bool rs_request_shows_groups(const rs_request *request)
{
    return request->parts & (RS_PART_COMM_OPS | RS_PART_LINKS);
}
