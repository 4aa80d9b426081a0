/* document.h: what the answers to all questions share. */
#pragma once
#include "analyze/selection.h"
#include "base/error.h"
#include "base/json_write.h"
#include "base/log.h"
#include "base/statistics.h"
#include "model/fabric_inputs.h"
#include "view/language.h"

/* Values of `top` beside a count. */
#define RS_TOP_UNSET 0
#define RS_TOP_ALL SIZE_MAX

/* What every view is given. Its result lasts as long as the cluster and the arena. */
typedef struct {
    const rs_cluster *cluster;
    const rs_fabric_inputs *fabric; /* may be NULL */
    rs_selection selection;
    size_t top;
    bool reverse;
    rs_language language;
    rs_arena *arena;
    rs_log *log; /* takes the view's notes */
} rs_question;

/* These fail, saying what there is to choose from, when the selected step or all selected ranks are absent.
 */
bool rs_question_check_step(const rs_question *question, rs_error *err);
bool rs_question_check_ranks(const rs_question *question, rs_error *err);

static inline size_t rs_question_limit(const rs_question *question, size_t count)
{
    return question->top != RS_TOP_UNSET && question->top < count ? question->top : count;
}

/* Text in the question's language; a phrase is formatted into its arena. */
#define RS_WORDS(question, english) rs_translate((question)->language, english)
#define RS_PHRASE(question, english, ...) \
    rs_arena_format((question)->arena, RS_WORDS(question, english), __VA_ARGS__)

/* In a unit that suits the amount, which is named; "-" for NaN. */
const char *rs_time_text(rs_arena *arena, double ns);
const char *rs_bytes_text(rs_arena *arena, double bytes);
/* The captured ranks, or the steps, as short text. */
const char *rs_ranks_text(const rs_cluster *cluster, rs_arena *arena);
const char *rs_steps_text(const rs_cluster *cluster, rs_arena *arena);
const char *rs_step_ids_text(const int64_t *ids, size_t count, rs_arena *arena);
/* A group's name, or its id when the name was not recorded. */
const char *rs_group_title(const rs_group *group, rs_arena *arena);

/* A document's members go between these two. */
void rs_document_begin(rs_json_writer *out, FILE *file);
void rs_document_end(rs_json_writer *out, const rs_log *log);
/* The document that stands in place of an answer. */
void rs_error_json(const char *message, FILE *file);
/* A rank, device or stage; null for RS_NO_RANK. */
void rs_put_index(rs_json_writer *out, const char *key, int32_t index);
void rs_put_ranks(rs_json_writer *out, const char *key, const rs_rank_list *ranks);

static inline void rs_put_answer(rs_json_writer *out, const char *key, rs_answer answer)
{
    if (answer == RS_UNCERTAIN)
        rs_put_null(out, key);
    else
        rs_put_bool(out, key, answer == RS_YES);
}

static inline void rs_put_time(rs_json_writer *out, const char *key, double ns)
{
    rs_put_us(out, key, rs_whole(ns));
}
