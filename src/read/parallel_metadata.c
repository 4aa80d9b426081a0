#include "read/parallel_metadata.h"

static int64_t read_below(rs_json *json, int64_t limit)
{
    int64_t number = rs_json_decimal(json, 0);
    /* The profiler writes "none" as the largest 32-bit number. */
    if (number < limit || number == UINT32_MAX)
        return number < limit ? number : RS_UNKNOWN;
    rs_json_refuse(json, "there are more ranks than the limit of 1,048,576");
    return RS_UNKNOWN;
}

int32_t rs_read_rank_count(rs_json *json)
{
    return (int32_t)rs_max(read_below(json, RS_MOST_RANKS + 1), 0);
}

int32_t rs_read_rank(rs_json *json)
{
    return rs_as_rank(read_below(json, RS_MOST_RANKS));
}

void rs_read_ranks(rs_json *json, rs_ranks *ranks)
{
    if (!rs_json_array(json))
        return;
    while (rs_json_item(json)) {
        int32_t rank = rs_read_rank(json);
        if (rank == RS_NO_RANK || ranks->count == RS_MOST_RANKS)
            rs_json_damage(json, "expected a list of ranks");
        else
            RS_PUSH(*ranks, rank);
    }
}

/* The rank whose digits start `text`; takes them off. */
static int32_t take_rank(rs_str *text)
{
    rs_str digits = {text->at, 0};
    while (digits.len < text->len && rs_is_digit(text->at[digits.len]))
        digits.len++;
    *text = rs_str_after(*text, digits.len);
    return rs_rank_of_text(digits);
}

bool rs_parse_ranks(rs_str text, rs_ranks *ranks)
{
    while (text.len && text.at[0] != '.') {
        if (!rs_is_digit(text.at[0])) {
            text = rs_str_after(text, 1);
            continue;
        }
        int32_t rank = take_rank(&text);
        if (rank == RS_NO_RANK || ranks->count == RS_MOST_RANKS)
            return false;
        RS_PUSH(*ranks, rank);
    }
    return !text.len;
}

int32_t rs_rank_in_name(rs_str name)
{
    for (size_t i = 0; i + 4 < name.len; i++) {
        rs_str rest = rs_str_after(name, i + 4);
        if (!rs_str_starts_nocase(rs_str_after(name, i), "rank") || (i && rs_is_letter(name.at[i - 1])))
            continue;
        rest = rs_str_after(rest, rest.at[0] == '_' || rest.at[0] == '-' || rest.at[0] == ' ');
        /* "8rank_2025" counts ranks; it does not name one. */
        int32_t rank = i && rs_is_digit(name.at[i - 1]) ? RS_NO_RANK : take_rank(&rest);
        if (rank != RS_NO_RANK)
            return rank;
    }
    return RS_NO_RANK;
}

int32_t rs_rank_in_file_name(rs_str path)
{
    static const char *const stems[] = {"profiler_info_", "ascend_pytorch_profiler_",
                                        "ascend_mindspore_profiler_"};
    rs_str name = rs_path_name(path);
    for (size_t i = 0; i < RS_COUNT(stems); i++) {
        if (!rs_str_starts(name, stems[i]))
            continue;
        rs_str rest = rs_str_after(name, strlen(stems[i]));
        return take_rank(&rest);
    }
    return rs_rank_in_name(name);
}

/* 1 or 0; -1 for any other value. */
static int32_t read_flag(rs_json *json)
{
    char first = rs_json_peek(json);
    rs_json_skip(json);
    return first == 't' ? 1 : first == 'f' ? 0 : -1;
}

static void read_distributed_args(rs_json *json, rs_rank *rank)
{
    rs_sizes sizes = {0};
    if (!rs_json_object(json))
        return;
    for (rs_str key; rs_json_key(json, &key);) {
        int32_t *size = rs_str_is(key, "tensor_model_parallel_size")     ? &sizes.tp
                        : rs_str_is(key, "pipeline_model_parallel_size") ? &sizes.pp
                        : rs_str_is(key, "data_parallel_size")           ? &sizes.dp
                        : rs_str_is(key, "context_parallel_size")        ? &sizes.cp
                        : rs_str_is(key, "expert_model_parallel_size")   ? &sizes.ep
                        : rs_str_is(key, "world_size")                   ? &rank->world_size
                                                                         : NULL;
        if (size)
            *size = rs_read_rank_count(json);
        else if (rs_str_is(key, "rank") && rank->id == RS_NO_RANK)
            rank->id = rs_read_rank(json);
        else if (rs_str_is(key, "sequence_parallel"))
            rank->sequence_parallel = read_flag(json);
        else
            rs_json_skip(json);
    }
    if (sizes.tp && sizes.pp && sizes.dp)
        rank->sizes = sizes;
}

static void read_group(rs_reading *reading, rs_json *json, rs_membership *group)
{
    rs_ranks members = {0};
    if (!rs_json_object(json))
        return;
    for (rs_str key, text; rs_json_key(json, &key);) {
        if (rs_str_is(key, "global_ranks"))
            rs_read_ranks(json, &members);
        else if (!rs_str_is(key, "group_name"))
            rs_json_skip(json);
        else if (rs_json_string(json, &text))
            group->label = rs_reading_keep(reading, text);
    }
    group->members = rs_rank_list_of(reading->names->arena, &members);
    RS_FREE(members);
}

bool rs_read_parallel_metadata(rs_reading *reading, rs_json *json, rs_str key, rs_rank *rank)
{
    rank->simulated |= rs_str_is(key, RS_SIMULATED_KEY);
    rank->of_benchmark |= rs_str_is(key, "ringside_benchmark");
    if (rs_str_is(key, "distributed_args")) {
        read_distributed_args(json, rank);
        return true;
    }
    if (!rs_str_is(key, "parallel_group_info"))
        return false;
    if (rs_json_object(json)) {
        for (rs_str name; rs_json_key(json, &name);) {
            rs_membership *group = rs_rank_join(rank, rs_group_id(name));
            group->name = rs_reading_keep(reading, name);
            read_group(reading, json, group);
        }
    }
    return true;
}

void rs_parse_parallel_metadata(rs_reading *reading, rs_str key, rs_str value, rs_rank *rank)
{
    rank->simulated |= rs_str_is(key, RS_SIMULATED_KEY);
    if (!rs_str_is(key, "distributed_args") && !rs_str_is(key, "parallel_group_info"))
        return;
    rs_json json;
    rs_error err;
    rs_json_open(&json, rs_stream_of_text(value, value.len));
    rs_read_parallel_metadata(reading, &json, key, rank);
    if (!rs_json_finish(&json, &err))
        rs_warn(reading->log, reading->path,
                "the value of %.*s, %s; groups and sizes may be incomplete, so parse the profile again",
                RS_SHOW(key), err.message);
    rs_json_close(&json);
}
