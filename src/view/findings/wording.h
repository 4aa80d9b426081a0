/* wording.h: how one kind of finding is put into words. Each row of RS_FAULTS has a file of its name here,
 * which defines rs_NAME_wording. Strings are in the question's language and arena. */
#pragma once
#include "base/text.h"
#include "view/verdict.h"

typedef struct {
    /* `ranks` are the culprits, such as "rank 5". */
    const char *(*title)(const rs_question *question, const rs_finding *finding, const char *ranks);
    /* `place` adds where to find them, such as "rank 5 (device 1, host node-7)". */
    const char *(*advice)(const rs_question *question, const rs_finding *finding, const char *place);
} rs_wording;

#define RS_DECLARE_WORDING(constant, name, test, traits) extern const rs_wording rs_##name##_wording;
RS_FAULTS(RS_DECLARE_WORDING)

static inline const char *rs_ranks_words(const rs_question *q, const rs_rank_list *ranks)
{
    enum { LONGEST_LIST = 40 };
    if (!ranks->count)
        return RS_WORDS(q, "the slowest ranks of each step");
    return RS_PHRASE(q, ranks->count == 1 ? "rank %s" : "ranks %s",
                     rs_rank_list_text(q->arena, ranks, LONGEST_LIST));
}

static inline const char *rs_time_words(const rs_question *q, double ns)
{
    return rs_time_text(q->arena, ns);
}
