/* The answers that need each operation's transit: the vendor's times, the sizes and the checks. */
#include "view/communication.h"

static void put_vendor_times(rs_json_writer *out, int32_t rank, const int64_t *sums_ns)
{
    static const char *const names[RS_VENDOR_TIMES] = {"transit_us", "wait_us", "synchronization_us",
                                                       "idle_us"};
    rs_put_object(out, NULL);
    rs_put_int(out, "rank", rank);
    for (size_t time = 0; time < RS_VENDOR_TIMES; time++)
        rs_put_us(out, names[time], sums_ns[time]);
    rs_put_object_end(out);
}

static rs_indexes calls_asked_for(const rs_question *question, const rs_comm_query *query)
{
    const rs_matching *matching = query->traffic.matching;
    rs_indexes calls = {0};
    if (query->operation != RS_NONE) {
        const rs_instance *instance = &matching->instances.at[query->operation];
        for (uint32_t i = 0; i < instance->count; i++)
            RS_PUSH(calls, matching->members[instance->first + i]);
        return calls;
    }
    rs_indexes instances = rs_comm_instances(question, query);
    calls = rs_calls_of(matching, &instances);
    RS_FREE(instances);
    return calls;
}

/* A rank's sum is unknown unless each of its calls has the figure. */
void rs_comm_vendor_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    const rs_matching *matching = query->traffic.matching;
    rs_indexes calls = calls_asked_for(question, query);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "ranks");
    for (size_t next = 0; next < calls.count;) {
        uint32_t rank = matching->calls.at[calls.at[next]].rank;
        int64_t sums_ns[RS_VENDOR_TIMES] = {0};
        for (; next < calls.count && matching->calls.at[calls.at[next]].rank == rank; next++) {
            const rs_transit *transit = rs_transit_of(&query->traffic, &matching->calls.at[calls.at[next]]);
            for (size_t time = 0; time < RS_VENDOR_TIMES; time++)
                sums_ns[time] = rs_add(sums_ns[time], transit ? transit->vendor_ns[time] : RS_UNKNOWN);
        }
        put_vendor_times(out, question->cluster->ranks.at[rank].id, sums_ns);
    }
    rs_put_array_end(out);
    rs_document_end(out, question->log);
    RS_FREE(calls);
}

void rs_comm_sizes_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    rs_indexes instances = rs_comm_instances(question, query);
    rs_size_classes classes = rs_sum_by_size(&query->traffic, &instances);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "sizes");
    RS_EACH (const rs_size_class, sum, classes) {
        rs_put_object(out, NULL);
        rs_put_string(out, "transport", sum->transport);
        rs_put_string(out, "kind", sum->kind);
        rs_put_int(out, "bytes", rs_whole(sum->size_bytes / sum->count));
        rs_put_int(out, "count", rs_whole(sum->count));
        rs_put_time(out, "time_us", sum->time_ns);
        rs_put_real(out, "gb_per_s", rs_gb_per_s(sum->size_bytes, sum->time_ns));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_document_end(out, question->log);
    RS_FREE(classes);
    RS_FREE(instances);
}

void rs_comm_checks_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    rs_indexes instances = rs_comm_instances(question, query);
    rs_traffic_view view = rs_view_traffic(question, &query->traffic, &instances, query->benchmarks);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_traffic(out, question, &view);
    rs_document_end(out, question->log);
    RS_FREE(view.achievements);
    RS_FREE(instances);
}
