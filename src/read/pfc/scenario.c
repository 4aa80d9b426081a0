#include "read/pfc/scenario.h"

#include "base/json_scan.h"
#include "base/names.h"

#include <sys/stat.h>

enum { FORMAT_VERSION = 1, MOST_CABLES = 65536, LARGEST_FILE = 16 << 20 };

/* Hops may follow the flows that name them, so paths are resolved last. */
typedef struct {
    rs_str name;
    int64_t offset;
} named_step;

typedef struct {
    rs_str text;
    rs_json json;
    rs_pfc_plan *plan;
    rs_names hop_names, flow_names;
    RS_VEC(named_step) steps;
    int64_t offset; /* of what is being read, which an error is about */
    rs_error *err;
} reader;

/* An object's keys, of which the first `required` must be there, and what reads the value of each. */
typedef struct {
    const char *what, *keys[10];
    int required;
    bool (*read)(reader *in, int key);
} shape;

#define REFUSE(in, ...) rs_fail((in)->err, RS_ERR_INPUT, __VA_ARGS__)

static char look(reader *in)
{
    char first = rs_json_peek(&in->json);
    in->offset = rs_window_offset(&in->json.in, in->json.in.at);
    return first;
}

static bool refuse_key(reader *in, const shape *form, rs_str key)
{
    const char *keys = form->keys[0];
    for (const char *const *each = form->keys + 1; *each; each++)
        keys = rs_arena_format(in->hop_names.arena, "%s, %s", keys, *each);
    return REFUSE(in, "%s has no key \"%.*s\"; its keys are %s", form->what, RS_SHOW(key), keys);
}

static bool read_object(reader *in, const shape *form)
{
    char first = look(in);
    if (first && strchr("/#`", first))
        rs_json_damage(&in->json, "expected an object");
    if (first != '{')
        return REFUSE(in, "%s must be an object, as in {\"%s\": ...}", form->what, form->keys[0]);
    int64_t start = in->offset;
    unsigned seen = 0;
    rs_json_object(&in->json);
    for (rs_str name; rs_json_key(&in->json, &name);) {
        int key = 0;
        while (form->keys[key] && !rs_str_is(name, form->keys[key]))
            key++;
        in->offset = rs_window_offset(&in->json.in, in->json.in.at);
        if (!form->keys[key])
            return refuse_key(in, form, name);
        if (seen & 1U << key)
            return REFUSE(in, "\"%s\" is given twice; remove one", form->keys[key]);
        seen |= 1U << key;
        if (!form->read(in, key))
            return false;
    }
    in->offset = start;
    for (int key = 0; key < form->required; key++)
        if (!(seen & 1U << key))
            return REFUSE(in, "%s needs \"%s\"; add it", form->what, form->keys[key]);
    return true;
}

static bool read_list(reader *in, const char *what, bool (*read_item)(reader *in))
{
    bool is_list = look(in) == '[' && rs_json_array(&in->json), has_items = false;
    for (; is_list && rs_json_item(&in->json); has_items = true)
        if (!read_item(in))
            return false;
    return has_items || REFUSE(in, "\"%s\" must be a list in [ ] with at least one entry", what);
}

static bool read_text(reader *in, rs_str *text)
{
    look(in);
    return (rs_json_text(&in->json, text) && text->len) ||
           REFUSE(in, "this value must be a number, or text in double quotes that is not empty");
}

static bool read_amount(reader *in, rs_pfc_measure measure, double *value)
{
    rs_str text;
    if (!read_text(in, &text))
        return false;
    if (measure != RS_PFC_RATE || !rs_str_is(text, "unlimited"))
        return rs_pfc_plan_amount(in->plan, measure, text, value, in->err);
    *value = INFINITY;
    return true;
}

static bool read_new_name(reader *in, rs_names *names, const char **name)
{
    rs_str text;
    if (!read_text(in, &text))
        return false;
    if (!rs_names_add_new(names, text))
        return REFUSE(in, "the name \"%.*s\" is taken; choose another", RS_SHOW(text));
    *name = RS_LAST(names->texts)->at;
    return true;
}

static bool read_cables(reader *in, int32_t *cables)
{
    rs_str text;
    uint64_t count;
    if (!read_text(in, &text) || !rs_unsigned_parse(text, &count) || !count || count > MOST_CABLES)
        return REFUSE(in, "\"cables\" must be a whole number from 1 to %d", MOST_CABLES);
    *cables = (int32_t)count;
    return true;
}

static bool read_hop_key(reader *in, int key)
{
    enum { NAME, RATE };
    rs_planned_hop *hop = RS_LAST(in->plan->hops);
    return key == NAME   ? read_new_name(in, &in->hop_names, &hop->name)
           : key == RATE ? read_amount(in, RS_PFC_RATE, &hop->rate)
                         : read_cables(in, &hop->cables);
}

static bool read_hop(reader *in)
{
    RS_PUSH(in->plan->hops, (rs_planned_hop){.cables = 1});
    return read_object(in, &(shape){"a hop", {"name", "rate", "cables"}, 2, read_hop_key});
}

static bool read_step(reader *in)
{
    rs_str name;
    if (!read_text(in, &name))
        return false;
    RS_PUSH(in->steps, (named_step){{rs_arena_copy(in->hop_names.arena, name), name.len}, in->offset});
    RS_LAST(in->plan->flows)->step_count++;
    return true;
}

static bool read_flow_key(reader *in, int key)
{
    enum { NAME, SIZE, PATH };
    rs_planned_flow *flow = RS_LAST(in->plan->flows);
    return key == NAME   ? read_new_name(in, &in->flow_names, &flow->name)
           : key == SIZE ? read_amount(in, RS_PFC_SIZE, &flow->size)
           : key == PATH ? read_list(in, "path", read_step)
                         : read_amount(in, RS_PFC_TIME, &flow->start);
}

static bool read_flow(reader *in)
{
    RS_PUSH(in->plan->flows, (rs_planned_flow){.first_step = (uint32_t)in->steps.count});
    return read_object(in, &(shape){"a flow", {"name", "size", "path", "start"}, 3, read_flow_key});
}

static bool read_version(reader *in)
{
    rs_str text;
    int64_t thousandths;
    return read_text(in, &text) &&
           ((rs_decimal_parse(text, 3, &thousandths) && thousandths == FORMAT_VERSION * INT64_C(1000)) ||
            REFUSE(in,
                   "this scenario has version %.*s and this ringside reads version "
                   "%d. Correct it, or use a newer ringside",
                   RS_SHOW(text), FORMAT_VERSION));
}

static bool read_pfc_switch(reader *in)
{
    char first = look(in);
    rs_str word = rs_str_after(in->text, (size_t)in->offset);
    in->plan->is_pfc_off = first == 'f';
    rs_json_skip(&in->json);
    return rs_str_starts(word, "true") || rs_str_starts(word, "false") ||
           REFUSE(in, "\"pfc\" must be true or false, without quotes");
}

static bool read_scenario_key(reader *in, int key)
{
    enum { VERSION, HOPS, FLOWS, WATERMARK, XON, DELAY, BUFFER, SERVE };
    rs_pfc_plan *plan = in->plan;
    rs_str text;
    switch (key) {
    case VERSION:
        return read_version(in);
    case HOPS:
        return read_list(in, "hops", read_hop);
    case FLOWS:
        return read_list(in, "flows", read_flow);
    case WATERMARK:
        return read_amount(in, RS_PFC_SIZE, &plan->settings.xoff_bytes);
    case XON:
        return read_amount(in, RS_PFC_LEVEL, &plan->settings.xon_bytes);
    case DELAY:
        return read_amount(in, RS_PFC_TIME, &plan->settings.delay_ns);
    case BUFFER:
        return read_amount(in, RS_PFC_SIZE, &plan->buffer);
    case SERVE:
        return read_text(in, &text) && rs_pfc_plan_service(plan, text, in->err);
    default:
        return read_pfc_switch(in);
    }
}

/* `last_flow` has, for each hop, the last flow that passed it. */
static bool resolve_path(reader *in, const rs_planned_flow *flow, const rs_planned_flow **last_flow)
{
    for (uint32_t i = 0; i < flow->step_count; i++) {
        const named_step *step = &in->steps.at[flow->first_step + i];
        uint32_t hop = rs_names_find(&in->hop_names, step->name);
        in->offset = step->offset;
        if (hop == RS_NO_NAME)
            return REFUSE(in, "there is no hop \"%.*s\"; correct the name, or add it to \"hops\"",
                          RS_SHOW(step->name));
        if (last_flow[hop] == flow)
            return REFUSE(in,
                          "this path passes \"%.*s\" twice; a hop is one direction of a link, so add one for "
                          "the way back",
                          RS_SHOW(step->name));
        if (!i && isinf(in->plan->hops.at[hop].rate))
            return REFUSE(in,
                          "a path starts at its sender's port, so give \"%.*s\" a rate that is not unlimited",
                          RS_SHOW(step->name));
        last_flow[hop] = flow;
        RS_PUSH(in->plan->steps, hop);
    }
    return true;
}

static bool resolve_paths(reader *in)
{
    const rs_planned_flow **last_flow =
        rs_arena_alloc(in->hop_names.arena, in->plan->hops.count, sizeof(void *));
    RS_EACH (const rs_planned_flow, flow, in->plan->flows)
        if (!resolve_path(in, flow, last_flow))
            return false;
    return true;
}

static bool read_scenario(reader *in)
{
    static const shape scenario = {
        "a scenario",
        {"version", "hops", "flows", "watermark", "xon", "delay", "buffer", "serve", "pfc"},
        3,
        read_scenario_key};
    bool ok = read_object(in, &scenario) && rs_json_finish(&in->json, in->err);
    if (in->json.state == RS_JSON_OK)
        return ok && resolve_paths(in);
    /* Whatever else went wrong followed from this. */
    in->offset = in->json.fault_offset;
    return REFUSE(in, "this is not valid JSON (%s); check the commas, quotes and brackets here",
                  in->json.fault);
}

static bool load(const char *path, char *bytes, rs_str *text, rs_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return rs_fail(err, RS_ERR_INPUT,
                       "a scenario is a file, not a folder; for a profile, use `ringside incast`");
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (!stream)
        return false;
    *text = (rs_str){bytes, rs_stream_read_all(stream, bytes, LARGEST_FILE + 1)};
    const char *fault = text->len > LARGEST_FILE
                            ? "a scenario may have 16 MiB at most; for a profile, use `ringside incast`"
                            : rs_stream_fault(stream);
    bool ok = !fault || rs_fail(err, RS_ERR_INPUT, "%s", fault);
    rs_stream_close(stream);
    return ok;
}

static size_t line_at(rs_str text, int64_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < text.len && (int64_t)i < offset; i++)
        line += text.at[i] == '\n';
    return line;
}

bool rs_read_pfc_scenario(const char *path, rs_arena *arena, rs_pfc_plan *plan, rs_error *err)
{
    reader in = {.plan = plan, .hop_names.arena = arena, .flow_names.arena = arena, .err = err};
    char *bytes = rs_resize(NULL, LARGEST_FILE + 1, 1);
    bool ok = load(path, bytes, &in.text, err) || rs_wrap(err, "%s", path);
    if (ok) {
        rs_json_open(&in.json, rs_stream_of_text(in.text, SIZE_MAX));
        ok = read_scenario(&in) || rs_wrap(err, "%s: line %zu", path, line_at(in.text, in.offset));
        rs_json_close(&in.json);
    }
    if (!ok)
        err->kind = RS_ERR_INPUT;
    rs_names_free(&in.hop_names);
    rs_names_free(&in.flow_names);
    RS_FREE(in.steps);
    free(bytes);
    return ok;
}
