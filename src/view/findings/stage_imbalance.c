#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    (void)finding;
    return RS_PHRASE(q, "Pipeline stage imbalance: too much work on %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    (void)place;
    const rs_evidence *stage = finding->evidence.at;
    const char *ratio =
        RS_PHRASE(q, "Move about %.0f%% of the work of stage %d to the other stages.",
                  (1 - stage->reference / stage->measured) * (1 - 1 / fmax(q->cluster->stage_count, 2)) * 100,
                  stage->number);
    if (stage->number == q->cluster->stage_count - 1)
        return RS_PHRASE(q,
                         "%s The last stage also runs the output layer and the loss, so give it fewer layers "
                         "(--decoder-last-pipeline-num-layers in Megatron, --num-layer-list in MindSpeed).",
                         ratio);
    return RS_PHRASE(q,
                     "%s Give it fewer layers, or less recomputation (--pipeline-model-parallel-layout in "
                     "Megatron, --num-layer-list in MindSpeed).",
                     ratio);
}

const rs_wording rs_stage_imbalance_wording = {title, advice};
