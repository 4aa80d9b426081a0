#include "view/info.h"

#include "view/strategy.h"
#include "view/summary.h"

void rs_put_info(const rs_question *question, rs_json_writer *out)
{
    const rs_cluster *cluster = question->cluster;
    rs_put_object(out, "info");
    rs_put_string(out, "format", rs_format_name(cluster->format));
    rs_put_int(out, "rank_count", (int64_t)cluster->ranks.count);
    rs_put_size(out, "world_size", cluster->world_size);
    rs_put_int(out, "step_count", (int64_t)cluster->step_ids.count);
    rs_put_array(out, "steps");
    RS_EACH (const int64_t, id, cluster->step_ids)
        rs_put_int(out, NULL, *id);
    rs_put_array_end(out);
    rs_put_int(out, "data_bytes", cluster->data_bytes);
    rs_put_us(out, "duration_us", rs_profile_duration_ns(cluster));
    rs_put_object_end(out);
    rs_put_strategy(out, &cluster->strategy, question->arena);
}

static void put_recorded(rs_json_writer *out, const rs_sizes *sizes)
{
    if (!sizes->tp) {
        rs_put_null(out, "recorded");
        return;
    }
    rs_put_object(out, "recorded");
    rs_put_size(out, "tp", sizes->tp);
    rs_put_size(out, "pp", sizes->pp);
    rs_put_size(out, "dp", sizes->dp);
    rs_put_size(out, "cp", sizes->cp);
    rs_put_size(out, "ep", sizes->ep);
    rs_put_object_end(out);
}

void rs_info_json(const rs_question *question, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_info(question, out);
    rs_put_string(out, "strategy_text", rs_strategy_line(question));
    put_recorded(out, &question->cluster->sizes);
    rs_put_array(out, "orders");
    for (rs_algorithm order = RS_MEGATRON_PP_LAST; order < RS_ALGORITHM_COUNT; order++)
        rs_put_string(out, NULL, rs_algorithm_name(order));
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}
