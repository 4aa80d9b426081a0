#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return RS_PHRASE(
        q, finding->form == RS_CAUSE_UNCLEAR ? "Slow device, or more work, on %s" : "Slow device on %s",
        ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    const char *monitor = q->cluster->format == RS_FORMAT_KINETO
                              ? "nvidia-smi -q -d CLOCK,TEMPERATURE,POWER,ECC"
                              : "npu-smi info";
    return RS_PHRASE(q,
                     finding->form == RS_CAUSE_UNCLEAR || finding->confidence == RS_LOW_CONFIDENCE
                         ? "Compare the inputs of %s with its peers'. If they are alike, check its "
                           "clock, temperature and power with %s."
                         : "Check the clock, temperature, power limit and memory errors of %s with %s, "
                           "and whether another process shares it. If it stays slow, swap it out.",
                     place, monitor);
}

const rs_wording rs_slow_device_wording = {title, advice};
