#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return finding->form == RS_ROTATING ? RS_WORDS(q, "Host pauses on changing ranks")
                                        : RS_PHRASE(q, "Slow host on %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q, "Pauses that move from rank to rank are usually Python's garbage collection or "
                           "data loading. Turn automatic collection off and collect on all ranks in the same "
                           "step; give the data loader more workers.");
    if (finding->form == RS_STALL)
        return RS_PHRASE(
            q,
            "Most of the time is lost in one gap. See what the process of %s does there: loading data, "
            "logging, saving a checkpoint or a blocking call. Move it off the step, or prefetch.",
            place);
    return RS_PHRASE(
        q,
        "Kernels are launched late throughout the step on %s. Look for other load on its CPUs, a low clock "
        "or power-saving governor, and a process that is not bound to the cores beside its device.",
        place);
}

const rs_wording rs_slow_host_wording = {title, advice};
