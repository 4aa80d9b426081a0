/* pfc_json.c: the document of `ringside pfc --json`. Times are in its `time_unit`. */
#include "view/pfc.h"

/* Sums of bytes can be too large for decimals. */
static void put_amount(rs_json_writer *out, const char *key, double value)
{
    if (value >= 1e12 && value < (double)RS_DECIMAL_MAX)
        rs_put_int(out, key, llround(value));
    else
        rs_put_real(out, key, value);
}

static void put_time(rs_json_writer *out, const rs_pfc_answer *answer, const char *key, double time)
{
    put_amount(out, key, time / rs_pfc_time_unit(answer));
}

static void put_settings(rs_json_writer *out, const rs_pfc_answer *answer)
{
    const rs_pfc_plan *plan = answer->plan;
    rs_put_object(out, "settings");
    rs_put_bool(out, "pfc", !plan->is_pfc_off);
    rs_put_string(out, "serve", plan->by_priority ? "priority" : "fair");
    put_amount(out, "xoff_bytes", answer->settings.xoff_bytes);
    put_amount(out, "xon_bytes", answer->settings.xon_bytes);
    put_amount(out, "buffer_bytes", plan->buffer > 0 ? plan->buffer : NAN);
    put_time(out, answer, "delay_us", answer->settings.delay_ns);
    rs_put_object_end(out);
}

static void put_signals(rs_json_writer *out, const rs_pfc_answer *answer)
{
    rs_put_array(out, "signals");
    RS_EACH (const rs_pfc_signal, signal, answer->result.signals) {
        rs_put_object(out, NULL);
        put_time(out, answer, "time_us", signal->time_ns);
        rs_put_string(out, "signal", signal->stops ? "stop" : "continue");
        rs_put_string(out, "hop", answer->plan->hops.at[signal->hop].name);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_backlogs(rs_json_writer *out, const rs_pfc_answer *answer)
{
    rs_put_array(out, "backlogs");
    RS_EACH (const rs_pfc_depth, depth, answer->result.depths) {
        rs_put_object(out, NULL);
        put_time(out, answer, "time_us", depth->time_ns);
        rs_put_string(out, "hop", answer->plan->hops.at[depth->hop].name);
        put_amount(out, "bytes", depth->bytes);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_hop(rs_json_writer *out, const rs_pfc_answer *answer, size_t i)
{
    const rs_pfc_plan *plan = answer->plan;
    const rs_pfc_hop_result *hop = &answer->result.hops[i];
    rs_put_object(out, NULL);
    rs_put_string(out, "name", plan->hops.at[i].name);
    put_amount(out, "rate", plan->hops.at[i].rate * rs_pfc_time_unit(answer));
    rs_put_int(out, "cables", plan->hops.at[i].cables);
    put_amount(out, "carried_bytes", hop->carried_bytes);
    put_amount(out, "peak_bytes", answer->has_counter[i] ? hop->peak_bytes : NAN);
    put_time(out, answer, "first_xoff_us", hop->first_xoff_ns);
    rs_put_int(out, "pauses", hop->pauses);
    put_time(out, answer, "paused_us", hop->paused_ns);
    rs_put_string(out, "root", hop->root == UINT32_MAX ? NULL : plan->hops.at[hop->root].name);
    rs_put_bool(out, "over_watermark", rs_pfc_is_over_watermark(answer, i));
    rs_put_answer(out, "risks_loss", plan->buffer == 0 ? RS_UNCERTAIN : hop->risks_loss ? RS_YES : RS_NO);
    rs_put_object_end(out);
}

static void put_flow(rs_json_writer *out, const rs_pfc_answer *answer, size_t i)
{
    const rs_planned_flow *planned = &answer->plan->flows.at[i];
    const rs_pfc_flow_result *flow = &answer->result.flows[i];
    rs_put_object(out, NULL);
    rs_put_string(out, "name", planned->name);
    put_amount(out, "bytes", planned->size);
    put_amount(out, "delivered_bytes", flow->delivered_bytes);
    put_time(out, answer, "start_us", planned->start);
    put_time(out, answer, "finish_us", flow->finish_ns);
    put_time(out, answer, "delay_us", flow->delay_ns);
    rs_put_string(out, "role", rs_pfc_role(answer, i));
    rs_put_object_end(out);
}

void rs_pfc_json(const rs_question *question, const rs_pfc_answer *answer, FILE *file)
{
    const rs_pfc_result *result = &answer->result;
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_string(&out, "verdict", rs_pfc_verdict(question, answer));
    rs_put_string(&out, "time_unit", rs_pfc_in_ticks(answer) ? "tick" : "us");
    put_settings(&out, answer);
    put_time(&out, answer, "end_us", result->end_ns);
    put_time(&out, answer, "history_end_us", result->history_end_ns);
    rs_put_int(&out, "events", (int64_t)result->events);
    put_amount(&out, "skipped_cycles", result->skipped_cycles);
    rs_put_bool(&out, "capped", result->is_capped);
    rs_put_bool(&out, "deadlocked", result->is_deadlocked);
    put_amount(&out, "peak_together_bytes", answer->peak_together);
    rs_put_array(&out, "hops");
    for (size_t i = 0; i < answer->plan->hops.count; i++)
        put_hop(&out, answer, i);
    rs_put_array_end(&out);
    rs_put_array(&out, "flows");
    for (size_t i = 0; i < answer->plan->flows.count; i++)
        put_flow(&out, answer, i);
    rs_put_array_end(&out);
    put_signals(&out, answer);
    put_backlogs(&out, answer);
    rs_document_end(&out, question->log);
}
