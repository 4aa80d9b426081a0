#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return finding->form == RS_ROTATING ? RS_WORDS(q, "Load imbalance on changing ranks")
                                        : RS_PHRASE(q, "Load imbalance: more work on %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q,
                        "No card is at fault: each step waits for whichever rank drew the most work. Pack or "
                        "bucket the samples so that every rank gets about the same number of tokens.");
    return RS_PHRASE(q,
                     "The hardware is sound. See why the data of %s is longer or its experts are busier, "
                     "and share the work out evenly: shuffle the shards, or pack samples by tokens.",
                     place);
}

const rs_wording rs_load_imbalance_wording = {title, advice};
