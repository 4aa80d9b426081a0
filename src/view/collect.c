/* What to collect next. All reasons share one remedy, a fuller capture, so its settings are given once. */
#include "view/verdict.h"

enum { ENOUGH_STEPS = 3, LONGEST_LIST = 40 };

static const char ascend_settings[] =
    "from torch_npu import profiler\n"
    "with profiler.profile(\n"
    "    activities=[profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.NPU],\n"
    "    schedule=profiler.schedule(wait=0, warmup=1, active=5, repeat=1, skip_first=10),\n"
    "    experimental_config=profiler._ExperimentalConfig(profiler_level=profiler.ProfilerLevel.Level1),\n"
    "    record_shapes=True,\n"
    "    on_trace_ready=profiler.tensorboard_trace_handler(\"./profiles\"),\n"
    ") as prof:\n"
    "    for batch in loader:\n"
    "        train(batch)\n"
    "        prof.step()";

static const char torch_settings[] =
    "from torch import profiler\n"
    "with profiler.profile(\n"
    "    activities=profiler.supported_activities(),\n"
    "    schedule=profiler.schedule(wait=0, warmup=1, active=5, repeat=1, skip_first=10),\n"
    "    record_shapes=True,\n"
    "    on_trace_ready=profiler.tensorboard_trace_handler(\"./profiles\", use_gzip=True),\n"
    ") as prof:\n"
    "    for batch in loader:\n"
    "        train(batch)\n"
    "        prof.step()";

typedef struct {
    rs_arena *arena;
    const char *text;
} reasons;

static void add_reason(reasons *list, const char *reason)
{
    list->text = list->text ? rs_arena_format(list->arena, "%s; %s", list->text, reason) : reason;
}

static bool lacks_kernels(const rs_rank *rank)
{
    return !(rank->parts & RS_PART_KERNELS);
}

static bool lacks_shapes(const rs_rank *rank)
{
    RS_EACH (const rs_kernel_total, total, rank->kernels.totals)
        if (total->signature->shapes)
            return false;
    return rank->kernels.totals.count;
}

static bool lacks_links(const rs_rank *rank)
{
    return rank->format != RS_FORMAT_KINETO && rank->comm_ops.count && !(rank->parts & RS_PART_LINKS);
}

static void add_lack(reasons *list, const rs_cluster *cluster, bool (*lacks)(const rs_rank *),
                     const char *what)
{
    rs_ranks ids = {0};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (lacks(rank))
            RS_PUSH(ids, rank->id);
    rs_rank_list ranks = rs_rank_list_of(list->arena, &ids);
    if (ids.count)
        add_reason(list,
                   rs_arena_format(list->arena, "%s %s %s",
                                   ids.count == cluster->ranks.count ? "the profile"
                                   : ids.count == 1                  ? "rank"
                                                                     : "ranks",
                                   ids.count == cluster->ranks.count
                                       ? "has"
                                       : rs_arena_format(list->arena, "%s %s",
                                                         rs_rank_list_text(list->arena, &ranks, LONGEST_LIST),
                                                         ids.count == 1 ? "has" : "have"),
                                   what));
    RS_FREE(ids);
}

void rs_note_what_to_collect(const rs_question *question, const rs_chain *chain, const rs_verdict *verdict)
{
    const double noticeable = 0.02;
    const rs_cluster *cluster = question->cluster;
    const rs_diagnosis *diagnosis = &verdict->diagnosis;
    reasons list = {question->arena, NULL};
    if (diagnosis->unexplained_wait_ns > noticeable * diagnosis->replay.measured_ns)
        add_reason(
            &list,
            rs_arena_format(list.arena,
                            "%s a step is lost to an uncaptured rank or to its link, and nothing says which",
                            rs_time_text(list.arena, diagnosis->unexplained_wait_ns)));
    else if (chain->matching->lacks_ranks && chain->matching->calls.count)
        add_reason(&list, "ranks that were not captured may hide a culprit");
    else if (!cluster->world_size && lacks_links(cluster->ranks.at))
        add_reason(&list, "the job may have had more ranks, and waiting for those would pass for transfer");
    add_lack(&list, cluster, lacks_kernels,
             chain->guesses_overlap
                 ? "no record of kernels, which would show where communication overlaps, so gains are rough"
                 : "no record of kernels, which would show where the time goes");
    add_lack(&list, cluster, lacks_shapes, "no shapes, which tell a slow device from more work");
    add_lack(&list, cluster, lacks_links, "no figures for links, which locate a slow one");
    if (diagnosis->step_count < ENOUGH_STEPS && cluster->step_ids.count < ENOUGH_STEPS)
        add_reason(&list, "fewer than three steps cannot show whether a fault lasts");
    if (list.text)
        rs_note(question->log, "collect_next", NULL, "%s. To learn more, capture every rank with:\n%s",
                list.text, cluster->format == RS_FORMAT_KINETO ? torch_settings : ascend_settings);
}
