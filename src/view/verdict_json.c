#include "view/evidence.h"
#include "view/finding_text.h"

static void put_finding(const rs_question *question, const rs_verdict *verdict, const rs_finding *finding,
                        rs_json_writer *out)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "kind", rs_fault_name(finding->fault));
    rs_put_ranks(out, "ranks", &finding->ranks);
    rs_put_string(out, "title", rs_finding_title(question, finding));
    rs_put_time(out, "gain_us", finding->gain_ns);
    rs_put_real(out, "gain_share", finding->gain_ns / verdict->diagnosis.replay.measured_ns);
    rs_put_bool(out, "gain_is_rough", verdict->gains_are_rough);
    rs_put_bool(out, "gain_is_ceiling", rs_fault_is(finding->fault, RS_GAIN_IS_CEILING));
    rs_put_time(out, "gain_uncertainty_us", finding->uncertainty_ns);
    rs_put_time(out, "gain_in_steps_us", finding->gain_in_steps_ns);
    rs_put_time(out, "gain_after_others_us", finding->gain_after_others_ns);
    rs_put_time(out, "excess_us", finding->ceiling_ns);
    rs_put_string(out, "gain_text", rs_finding_gain_text(question, verdict, finding));
    rs_put_string(out, "confidence", rs_confidence_name(finding->confidence));
    if (finding->steps.count) {
        rs_put_array(out, "steps");
        RS_EACH (const int64_t, step, finding->steps)
            rs_put_int(out, NULL, *step);
        rs_put_array_end(out);
    } else {
        rs_put_null(out, "steps");
    }
    rs_put_array(out, "evidence");
    RS_EACH (const rs_evidence, evidence, finding->evidence)
        rs_put_evidence(question, evidence, out);
    rs_put_array_end(out);
    rs_put_ranks(out, "victims", &finding->victims);
    rs_put_string(out, "advice", rs_finding_advice(question, finding));
    rs_put_object_end(out);
}

static void put_replay(const rs_question *question, const rs_verdict *verdict, rs_json_writer *out)
{
    const rs_fidelity *replay = &verdict->diagnosis.replay;
    if (isnan(replay->measured_ns)) {
        rs_put_null(out, "replay");
        return;
    }
    rs_put_object(out, "replay");
    rs_put_time(out, "measured_step_us", replay->measured_ns);
    rs_put_time(out, "replayed_step_us", replay->replayed_ns);
    rs_put_real(out, "error", replay->error);
    rs_put_real(out, "end_error", replay->end_error);
    rs_put_time(out, "joint_gain_us", verdict->diagnosis.joint_gain_ns);
    rs_put_string(out, "message", rs_replay_text(question, verdict));
    rs_put_object_end(out);
}

void rs_put_verdict(const rs_question *question, const rs_verdict *verdict, rs_json_writer *out)
{
    const rs_findings *findings = &verdict->diagnosis.findings;
    rs_put_string(out, "verdict",
                  findings->count ? rs_finding_title(question, findings->at)
                                  : rs_all_clear_text(question, verdict));
    rs_put_array(out, "findings");
    RS_EACH (const rs_finding, finding, *findings)
        put_finding(question, verdict, finding, out);
    rs_put_array_end(out);
    put_replay(question, verdict, out);
    rs_put_array(out, "what_if");
    RS_EACH (const rs_prediction, prediction, verdict->predictions) {
        rs_put_object(out, NULL);
        rs_put_string(out, "change", prediction->change);
        rs_put_time(out, "step_us", prediction->step_ns);
        rs_put_time(out, "gain_us", prediction->gain_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_matching(out, &verdict->report);
}
