/* incast.h: many-to-one traffic and the pauses that it would cause, for the command, the server and the
 * report. The analysis is of the whole profile and is made once; a question then chooses from it. */
#pragma once
#include "analyze/fabric/ports.h"
#include "view/document.h"

#define RS_INCAST_PARTS (RS_FLOW_PARTS | RS_PART_PORT)

/* It has no words in any language, and questions only read it, so threads may share it. */
typedef struct {
    const rs_matching *matching;    /* it must outlive this, as the inputs must */
    const rs_fabric_inputs *inputs; /* never NULL */
    rs_layout layout;
    rs_flows flows;
    rs_episodes episodes; /* the harmless ones too; an episode's id is its index */
    rs_ports ports;
    double flows_seconds;
    rs_log log; /* of the analysis; each document includes it */
    rs_arena arena;
} rs_incast;

/* Of the question it takes only `fabric`, and keeps neither its arena nor its log. */
void rs_view_incast(const rs_question *question, const rs_matching *matching, rs_incast *incast);
void rs_incast_free(rs_incast *incast);

/* Under the question's step, ranks, top and language. `all` lists the harmless overlaps too. With a `top`,
 * the worst episodes are listed. */
void rs_incast_json(const rs_question *question, const rs_incast *incast, bool all, FILE *file);
/* The same, with `episodes` narrowed to those of one series. */
void rs_incast_series_json(const rs_question *question, const rs_incast *incast, bool all, uint32_t series,
                           FILE *file);
/* Fails with RS_ERR_USAGE, having written nothing, when there is no such episode. */
bool rs_incast_episode_json(const rs_question *question, const rs_incast *incast, int64_t id, FILE *file,
                            rs_error *err);
