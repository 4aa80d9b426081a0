#include "view/traffic.h"

static const struct {
    const char *name, *title;
    const char *cost, *absence, *lack, *advice;
} wordings[RS_CHECK_KINDS] = {
    [RS_SMALL_PACKETS] =
        {"small_packets", "Small packets",
         "Collectives that move under 1 MB at a time and could be merged: %lld on rank %d.",
         "No group runs several small collectives of one kind in a step.",
         "It needs the sizes of packets or messages, and operations that are matched.",
         "Merge those that are independent: use larger gradient buckets, or pack small tensors into one."},
    [RS_UNALIGNED_SIZES] =
        {"unaligned_sizes", "Unaligned sizes",
         "Operations with copies that are no multiple of 512 bytes, against aligned ones: %lld on rank %d.",
         "Every copy between chips is a multiple of 512 bytes, or smaller.",
         "It needs packets, which only Ascend records, from Level1 on.",
         "Pad tensors or buckets so that each rank's share is a multiple of 512 bytes."},
    [RS_CONTENTION] = {"contention", "Contention with computing",
                       "Large transfers beside kernels, against those that ran alone: %lld on rank %d.",
                       "No large transfer runs mostly beside kernels.",
                       "It needs kernels, the sizes of packets or messages, and operations that are matched.",
                       "Overlap may still hide more than it costs. Time a step without it, or overlap with "
                       "kernels that need less memory bandwidth."},
    [RS_RETRANSMISSION] =
        {"retransmission", "RDMA retransmission",
         "Operations whose RDMA transfers stalled for 4 s or more, as after a lost packet: %lld on rank %d.",
         "No RDMA transfer stalled for the 4 s of a retransmission timeout.",
         "It needs packets, which only Ascend records, from Level1 on.",
         "Check that rank's port and switch for drops, and that their PFC settings fit HCCL_RDMA_TC and "
         "HCCL_RDMA_SL."},
};

rs_traffic_view rs_view_traffic(const rs_question *question, const rs_traffic *traffic,
                                const rs_indexes *instances, const rs_benchmarks *benchmarks)
{
    rs_traffic_view view = {
        rs_check_traffic(traffic, instances, &question->selection), benchmarks != NULL, {0}};
    if (benchmarks)
        view.achievements = rs_compare_with_benchmarks(traffic, instances, benchmarks);
    return view;
}

rs_check_text rs_word_check(const rs_question *question, const rs_check *check)
{
    rs_check_text text = {RS_WORDS(question, wordings[check->kind].title), NULL, NULL};
    if (check->state == RS_CHECK_RAISED)
        text.advice = RS_WORDS(question, wordings[check->kind].advice);
    if (check->state == RS_CHECK_RAISED || check->state == RS_CHECK_MINOR)
        text.message =
            RS_PHRASE(question, wordings[check->kind].cost, (long long)check->call_count, check->rank);
    else if (check->state == RS_CHECK_UNCOMPARED)
        text.message =
            RS_WORDS(question, "It occurs, but no like transfer is free of it, so its cost is unknown.");
    else
        text.message = RS_WORDS(question, check->state == RS_CHECK_CLEAR ? wordings[check->kind].absence
                                                                         : wordings[check->kind].lack);
    return text;
}

const char *rs_word_misfit(const rs_question *question, const rs_achieved *row)
{
    static const char *const reasons[] = {[RS_NO_RUN_OF_KIND] = "no run of this collective",
                                          [RS_NO_RUN_OF_SHAPE] = "no run on like ranks and hosts",
                                          [RS_SIZE_NOT_SWEPT] = "outside the run's sizes"};
    return row->fit == RS_BENCHMARKED ? NULL : RS_WORDS(question, reasons[row->fit]);
}

static void put_checks(rs_json_writer *out, const rs_question *question, const rs_checks *checks)
{
    static const char *const states[] = {[RS_CHECK_RAISED] = "raised",
                                         [RS_CHECK_MINOR] = "minor",
                                         [RS_CHECK_CLEAR] = "clear",
                                         [RS_CHECK_UNCOMPARED] = "uncompared",
                                         [RS_CHECK_UNRECORDED] = "unrecorded"};
    rs_put_array(out, "checks");
    for (const rs_check *check = checks->at; check < checks->at + RS_CHECK_KINDS; check++) {
        rs_check_text text = rs_word_check(question, check);
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", wordings[check->kind].name);
        rs_put_string(out, "state", states[check->state]);
        rs_put_time(out, "stake_us", check->stake_ns);
        rs_put_real(out, "step_share", check->step_share);
        rs_put_index(out, "rank", check->rank);
        rs_put_int(out, "operations", check->call_count);
        rs_put_int(out, "worst_operation", check->worst == RS_NONE ? RS_UNKNOWN : check->worst);
        rs_put_string(out, "title", text.title);
        rs_put_string(out, "message", text.message);
        rs_put_string(out, "advice", text.advice);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_achievements(rs_json_writer *out, const rs_question *question, const rs_achievements *rows)
{
    rs_put_array(out, "benchmark");
    for (size_t i = 0; i < rs_question_limit(question, rows->count); i++) {
        const rs_achieved *row = &rows->at[i];
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", rs_comm_kind_name(row->kind));
        rs_put_string(out, "group_kind", row->role);
        rs_put_int(out, "rank_count", row->rank_count);
        rs_put_answer(out, "cross_host", row->cross_host);
        rs_put_int(out, "operations", row->count);
        rs_put_int(out, "bytes", rs_whole(row->size_bytes));
        rs_put_time(out, "total_us", row->total_ns);
        rs_put_real(out, "gb_per_s", row->gb_per_s);
        rs_put_real(out, "benchmark_gb_per_s", row->benchmark_gb_per_s);
        rs_put_real(out, "of_benchmark", row->gb_per_s / row->benchmark_gb_per_s);
        rs_put_string(out, "path", row->run ? row->run->path : NULL);
        rs_put_string(out, "message", rs_word_misfit(question, row));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_put_traffic(rs_json_writer *out, const rs_question *question, const rs_traffic_view *view)
{
    put_checks(out, question, &view->checks);
    if (view->has_benchmarks)
        put_achievements(out, question, &view->achievements);
    else
        rs_put_null(out, "benchmark");
}
