#include "pack/packing.h"

#include "base/new_file.h"
#include "base/version.h"
#include "pack/anonymize.h"
#include "pack/own_part.h"
#include "store/pack_encode.h"

#include <sys/stat.h>

static bool begins_as_pack(const char *path)
{
    char start[RS_PACK_MARK_SIZE];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, RS_PACK_START, size) == 0;
}

/* Before the reading, which can take minutes. */
static bool check_output(const rs_packing *packing, rs_error *err)
{
    const char *path = packing->output;
    struct stat output, input;
    if (stat(path, &output) == 0 && S_ISREG(output.st_mode)) {
        if (!begins_as_pack(path))
            return rs_fail(
                err, RS_ERR_USAGE,
                "-o: %s is there already and is not a pack, so it is not replaced; name a new file", path);
        RS_EACH (const char *const, given, packing->request.paths)
            if (stat(*given, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
                return rs_fail(err, RS_ERR_USAGE, "-o: %s is an input too; name a new file", path);
    }
    rs_new_file trial;
    if (!rs_new_file_open_unnamed(&trial, path, err))
        return false;
    rs_new_file_discard(&trial);
    return true;
}

/* All that the records and the messages depend on. */
static void put_terms(const rs_request *request, rs_message *message)
{
    rs_message_put_bytes(message, RS_STR(RS_VERSION));
    rs_message_put(message, RS_PACK_VERSION);
    RS_EACH (const char *const, pattern, request->comm_patterns)
        rs_message_put_bytes(message, rs_str_of(*pattern));
}

/* The first process says whether to begin; `*begins` is its verdict. */
static bool agree_to_begin(rs_team *team, const rs_request *request, bool *begins, rs_error *err)
{
    rs_message own = {0}, told = {0};
    put_terms(request, &own);
    bool ok = true;
    for (int process = 1; ok && !team->self.rank && process < team->self.size; process++)
        ok = rs_team_send(team, process, *begins ? &own : &told, err);
    if (team->self.rank) {
        ok = rs_team_receive(team, 0, &told, err);
        *begins = ok && told.count;
        if (*begins && (told.count != own.count || memcmp(told.at, own.at, own.count) != 0)) {
            team->is_broken = true;
            ok = rs_fail(err, RS_ERR_USAGE,
                         "process %d on %s has another version of ringside, or another --comm-pattern, than "
                         "the first; give all nodes the same",
                         team->self.rank, team->self.host);
        }
    }
    RS_FREE(own);
    RS_FREE(told);
    return ok;
}

static bool hand_over(rs_team *team, const rs_request *request, rs_own_part *part, rs_error *err)
{
    rs_message message = {0};
    rs_message_put_bytes(&message, rs_str_of(team->self.host));
    for (size_t i = 0; i < request->comm_patterns.count; i++)
        rs_message_put(&message, request->patterns_matched[i]);
    rs_message_put_bytes(&message, (rs_str){(const char *)part->has_path, request->paths.count});
    RS_EACH (rs_content, content, part->contents) {
        rs_message_put(&message, content->origin);
        rs_message_put_bytes(&message, rs_content_bytes(content));
        RS_FREE(content->record);
    }
    bool ok = rs_team_send(team, 0, &message, err);
    RS_FREE(message);
    return ok;
}

static void add_packer(rs_packing_report *report, rs_str host, const rs_contents *contents, size_t first)
{
    rs_packer packer = {.host = rs_arena_copy(&report->arena, host)};
    for (size_t i = first; i < contents->count; i++) {
        rs_record_head head = rs_get_record_head(contents->at[i].record.at);
        packer.capture_count += head.kind != RS_RECORD_LOG;
        packer.data_bytes += (int64_t)head.data_bytes;
    }
    RS_PUSH(report->packers, packer);
}

static void take_over(rs_str rest, const rs_request *request, rs_own_part *all, rs_packing_report *report)
{
    size_t first = all->contents.count;
    rs_str host = rs_message_take_bytes(&rest);
    for (size_t i = 0; i < request->comm_patterns.count; i++)
        if (rs_message_take(&rest))
            request->patterns_matched[i] = true;
    rs_str has_path = rs_message_take_bytes(&rest);
    for (size_t i = 0; i < has_path.len && i < request->paths.count; i++)
        all->has_path[i] |= has_path.at[i] != 0;
    while (rest.len) {
        rs_content content = {.origin = rs_message_take(&rest)};
        rs_str record = rs_message_take_bytes(&rest);
        RS_RESERVE(content.record, record.len);
        memcpy(rs_record_extend(&content.record, record.len), record.at, record.len);
        RS_PUSH(all->contents, content);
    }
    add_packer(report, host, &all->contents, first);
}

static bool gather(rs_team *team, const rs_request *request, rs_own_part *all, rs_packing_report *report,
                   rs_log *log, rs_error *err)
{
    add_packer(report, rs_str_of(team->self.host), &all->contents, 0);
    rs_message message = {0};
    bool ok = true;
    for (int process = 1; ok && process < team->self.size; process++) {
        ok = rs_team_receive(team, process, &message, err);
        if (ok)
            take_over(rs_bytes_of(&message), request, all, report);
    }
    RS_FREE(message);
    for (size_t i = 0; ok && team->mpi && i < request->paths.count; i++)
        if (!all->has_path[i])
            rs_warn(log, request->paths.at[i], "no node has it; check the path, and the list of hosts");
    return ok;
}

static void add_notes_on_patterns(const rs_request *request, rs_contents *contents)
{
    rs_log notes = {0};
    bool reads_files = false;
    RS_EACH (const rs_content, content, *contents)
        reads_files |= content->origin == RS_FROM_FILES && rs_content_kind(content) != RS_RECORD_LOG;
    if (reads_files)
        rs_note_unmatched_patterns(request, &notes);
    rs_contents_add_log(contents, &notes, RS_FROM_FILES);
    rs_log_free(&notes);
}

static bool write_pack(const rs_packing *packing, const rs_request *request, rs_contents *contents,
                       rs_packing_report *report, rs_log *log, rs_error *err)
{
    add_notes_on_patterns(request, contents);
    if (!rs_contents_settle(contents, &report->totals, log, err))
        return false;
    if (!report->totals.has_figures)
        return rs_fail(err, RS_ERR_INPUT, "no rank could be read from %s, so no pack is written%s",
                       request->paths.at[0], log->warnings.count ? "; the warnings say why" : "");
    return (!packing->anonymizes || rs_anonymize(contents, request->threads, err)) &&
           rs_contents_save(contents, packing->output, &report->pack_bytes, err);
}

bool rs_make_pack(const rs_packing *packing, rs_packing_report *report, rs_log *log, rs_error *err)
{
    *report = (rs_packing_report){0};
    rs_team team;
    if (!rs_team_join(&team, packing->stays_alone, err))
        return false;
    rs_request request = packing->request;
    request.earlier_pack = packing->output;
    request.patterns_matched =
        rs_arena_alloc(&report->arena, request.comm_patterns.count, sizeof *request.patterns_matched);
    report->is_first = team.self.rank == 0;

    bool begins = !report->is_first || check_output(packing, err);
    bool ok = agree_to_begin(&team, &request, &begins, err) && (begins || !report->is_first);
    rs_own_part part = {0};
    if (ok && begins)
        ok = rs_pack_own_part(&team, &request, &part, err) &&
             (report->is_first ? gather(&team, &request, &part, report, log, err)
                               : hand_over(&team, &request, &part, err));
    if (ok && report->is_first)
        ok = write_pack(packing, &request, &part.contents, report, log, err);
    else if (report->is_first && !team.is_broken)
        rs_contents_settle(&part.contents, &report->totals, log, &(rs_error){0});
    rs_own_part_free(&part);
    rs_team_leave(&team, err);
    return ok;
}

void rs_packing_report_free(rs_packing_report *report)
{
    RS_FREE(report->packers);
    rs_arena_free(&report->arena);
}
