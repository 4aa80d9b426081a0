#include "export/experts_answers.h"

#include "analyze/experts/hot_spots.h"
#include "base/buffer.h"
#include "read/load.h"

enum { MOST_BYTES = 4000000 };

void rs_load_hot_spots(const rs_request *first, rs_expert_maps *maps, rs_log *log)
{
    rs_request request = *first;
    request.parts = RS_HOT_SPOT_PARTS;
    request.progress = NULL;
    rs_cluster cluster = {0};
    rs_log reading = {0};
    rs_error err;
    if (rs_load(&request, &cluster, &reading, &err))
        rs_find_hot_spots(&cluster, maps, log);
    else
        rs_warn(log, NULL, "the profile could not be read again for its experts: %s", err.message);
    /* The first reading has told of the cluster as a whole. */
    RS_EACH (const rs_log_entry, warning, reading.warnings)
        if (warning->path)
            rs_warn(log, warning->path, "%s", warning->message);
    rs_log_free(&reading);
    rs_cluster_free(&cluster);
}

void rs_put_map_choices(rs_json_writer *out, const rs_expert_maps *maps, bool is_of_profile)
{
    RS_EACH (const rs_expert_map, map, *maps) {
        if ((map->version == RS_FROM_PROFILE) != is_of_profile)
            continue;
        rs_put_object(out, NULL);
        rs_put_string(out, "version", rs_load_version_names[map->version]);
        rs_put_string(out, "stage", rs_pass_names[map->pass]);
        rs_put_bool(out, "names_ranks", map->column_count && map->ranks[0] != RS_NO_RANK);
        rs_put_object_end(out);
    }
}

/* In every language, so that the cells are sent and saved only once. */
static void put_words(rs_json_writer *out, rs_question question, const rs_expert_layout *layout,
                      const rs_expert_layout *before)
{
    rs_put_object(out, "words");
    for (question.language = RS_ENGLISH; question.language < RS_COUNT(rs_language_codes);
         question.language++) {
        rs_put_object(out, rs_language_codes[question.language]);
        rs_put_string(out, "headline", rs_expert_headline(&question, layout));
        rs_put_string(out, "balancing", before ? rs_balancing_headline(&question, before, layout) : NULL);
        rs_put_array(out, "caveats");
        for (const char *const *caveat = rs_expert_caveats(&question, layout); *caveat; caveat++)
            rs_put_string(out, NULL, *caveat);
        rs_put_array_end(out);
        rs_put_object_end(out);
    }
    rs_put_object_end(out);
}

bool rs_expert_map_json(const rs_expert_map *map, const rs_expert_maps *earlier,
                        const rs_expert_settings *settings, FILE *file, rs_error *err)
{
    rs_log log = {0};
    rs_question question = {.arena = &log.arena, .log = &log};
    rs_expert_layout layout;
    rs_expert_layouts others = {0};
    bool fits = rs_lay_out_experts(&question, map, settings, &layout, err);
    if (fits) {
        /* Sizes that do not fit the earlier maps only leave this one without a comparison. */
        rs_error unfit;
        if (map->version == RS_BALANCED)
            rs_view_experts(&question, earlier, settings, &others, &unfit);
        rs_json_writer out;
        rs_document_begin(&out, file);
        rs_put_object(&out, "map");
        rs_put_expert_map(&out, &question, &layout);
        rs_put_object_end(&out);
        put_words(&out, question, &layout, rs_layout_before(&others, &layout));
        rs_put_object(&out, "cells");
        rs_put_expert_columns(&out, &layout);
        rs_put_object_end(&out);
        rs_document_end(&out, &log);
    }
    rs_expert_layouts_free(&others);
    rs_expert_layout_free(&layout);
    rs_log_free(&log);
    return fits;
}

typedef struct {
    rs_keep_answer_fn *keep;
    void *context;
    size_t room_bytes;
    rs_buffer document;
} offering;

static void offer_document(offering *o, const char *key)
{
    o->room_bytes -= o->keep(o->context, key, rs_buffer_text(&o->document), o->room_bytes);
    rs_buffer_free(&o->document);
}

/* The page finds the profile's maps under a key of their own, since a server reads them only on demand. */
static void offer_list(offering *o, const rs_report_experts *experts, bool is_of_profile)
{
    rs_json_writer out;
    rs_document_begin(&out, rs_buffer_open(&o->document));
    rs_put_array(&out, "maps");
    rs_put_map_choices(&out, &experts->maps, is_of_profile);
    rs_put_array_end(&out);
    rs_put_bool(&out, "may_have_hot_spots", true);
    rs_document_end(&out, &experts->log);
    offer_document(o, is_of_profile ? "experts/profiling" : "experts");
}

static void offer_maps(offering *o, const rs_report_experts *experts)
{
    RS_EACH (const rs_expert_map, map, experts->maps) {
        rs_error err;
        FILE *file = rs_buffer_open(&o->document);
        if (!rs_expert_map_json(map, &experts->maps, &experts->settings, file, &err))
            rs_error_json(err.message, file);
        char key[64];
        const char *stage = rs_pass_names[map->pass];
        snprintf(key, sizeof key, "experts/map?version=%s%s%s", rs_load_version_names[map->version],
                 stage ? "&stage=" : "", stage ? stage : "");
        offer_document(o, key);
    }
}

void rs_offer_experts_answers(const rs_report *report, rs_keep_answer_fn *keep, void *context)
{
    offering o = {.keep = keep, .context = context, .room_bytes = MOST_BYTES};
    rs_report_experts of_profile = {0};
    if (report->cluster && rs_may_have_hot_spots(report->cluster))
        rs_load_hot_spots(report->request, &of_profile.maps, &of_profile.log);
    if (report->experts.maps.count || of_profile.maps.count) {
        offer_list(&o, &report->experts, false);
        offer_list(&o, report->cluster ? &of_profile : &report->experts, true);
        offer_maps(&o, &report->experts);
        offer_maps(&o, &of_profile);
    }
    rs_expert_maps_free(&of_profile.maps);
    rs_log_free(&of_profile.log);
}
