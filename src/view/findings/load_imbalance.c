#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return finding->form == RS_ROTATING ? RS_WORDS(q, "Load imbalance on changing ranks")
                                        : RS_PHRASE(q, "Load imbalance: more work on %s", ranks);
}

/* More data lengthens many kernels, so one alone may be slow for a reason of its own. */
static bool lies_in_one_kernel(const rs_finding *finding)
{
    const double nearly_all = 0.9;
    const rs_evidence *work = finding->evidence.at;
    RS_EACH (const rs_evidence, each, finding->evidence)
        if (each->kind == RS_SHOWN_BY_KERNEL)
            return each->measured - each->reference >= nearly_all * (work->measured - work->reference);
    return false;
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q,
                        "No card is at fault: each step waits for whichever rank drew the most work. Pack or "
                        "bucket the samples so that every rank gets about the same number of tokens.");
    if (lies_in_one_kernel(finding))
        return RS_PHRASE(q,
                         "Nearly all of the extra time lies in one kernel. Compare its inputs and calls on "
                         "%s with a peer's, using `ringside ops --group-by shape`. If they differ, share the "
                         "work out evenly; if not, compare the software versions and settings there.",
                         place);
    return RS_PHRASE(q,
                     "The hardware is sound. See why the data of %s is longer or its experts are busier, "
                     "and share the work out evenly: shuffle the shards, or pack samples by tokens.",
                     place);
}

const rs_wording rs_load_imbalance_wording = {title, advice};
