#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return finding->form == RS_ROTATING ? RS_WORDS(q, "Expert imbalance on changing ranks")
                                        : RS_PHRASE(q, "Expert imbalance: busier experts on %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q,
                        "The hot experts change from step to step, so no fixed placement helps. Strengthen "
                        "the router's balancing loss or bias, cap the experts' capacity, or rebalance "
                        "while the job runs.");
    const char *remedy = RS_WORDS(
        q, "Record the experts' load, and let `ringside experts --plan` copy the hot experts and spread "
           "them. In training, strengthen the router's balancing loss or bias.");
    return RS_PHRASE(q,
                     finding->form == RS_CAUSE_UNCLEAR
                         ? "The shapes on %s show no more tokens: they are padded, or these kernels are slow "
                           "there. %s"
                         : "The router sends more tokens to the experts on %s. %s",
                     place, remedy);
}

const rs_wording rs_expert_imbalance_wording = {title, advice};
