/* A launcher's hostfile: "n01 slots=8", "n01:8" or "n01" on each line. */
#include "base/decimal.h"
#include "read/benchmark/lines.h"
#include "read/topology/source.h"

enum { MOST_SLOTS = 4096 };

static bool is_host_list(rs_str text)
{
    bool in_brackets = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.at[i];
        in_brackets = c == '[' || (in_brackets && c != ']');
        if (!rs_is_letter(c) && !rs_is_digit(c) && !(i && c && strchr(in_brackets ? "[,-" : "]._-", c)))
            return false;
    }
    return text.len;
}

static bool parse_slots(rs_str text, int32_t *slots)
{
    uint64_t count;
    if (!rs_unsigned_parse(text, &count) || !count || count > MOST_SLOTS)
        return false;
    *slots = (int32_t)count;
    return true;
}

/* Returns what is wrong with the line, or NULL. */
static const char *parse_line(rs_str line, rs_str *hosts, int32_t *slots)
{
    static const char bad_slots[] = "does not give a number of slots from 1 to 4096";
    rs_str word = rs_take_word(&line), user;
    *hosts = word;
    *slots = 0;
    if (rs_str_contains(word, "@"))
        rs_str_split(&word, '@', &user);
    bool has_colon = rs_str_contains(word, ":");
    if (!rs_str_split(&word, ':', hosts) || !is_host_list(*hosts))
        return "does not start with a host's name";
    if (has_colon && !parse_slots(word, slots))
        return bad_slots;
    while ((word = rs_take_word(&line)).len) {
        if (!rs_str_contains(word, "="))
            return "is not a line such as \"n01 slots=8\", \"n01:8\" or \"n01\"";
        if (rs_str_starts_nocase(word, "slots=") && !parse_slots(rs_str_after(word, strlen("slots=")), slots))
            return bad_slots;
    }
    return NULL;
}

/* Much else has one word on a line, so a file that was only found in a folder must be flawless. */
static bool recognises(const rs_topology_source *source)
{
    size_t good = 0;
    for (rs_str rest = source->text, line, hosts; rs_take_line(&rest, &line);) {
        int32_t slots;
        if (!(line = rs_without_comment(line)).len)
            continue;
        if (!good && rs_str_contains_nocase(line, RS_STR("slots=")))
            return true;
        if (parse_line(line, &hosts, &slots)) {
            bool starts_well = is_host_list(hosts) && rs_str_contains(rs_take_word(&line), ":");
            return source->named_by_user && (good || starts_well);
        }
        good++;
    }
    return good;
}

static bool read_hostfile(rs_topology_source *source)
{
    rs_topology *topology = source->into;
    if (topology->hostfile.count) {
        rs_warn(source->log, source->path, "only one hostfile is used, which is %s",
                topology->hostfile.at[0].origin.path);
        return true;
    }
    rs_name_list names = {0};
    bool ok = true;
    for (rs_str rest = source->text, line, hosts; ok && rs_take_line(&rest, &line); source->line++) {
        int32_t slots;
        if (!(line = rs_without_comment(line)).len)
            continue;
        const char *problem = parse_line(line, &hosts, &slots);
        names.count = 0;
        ok = problem ? rs_fail_at(source, "\"%.*s\" %s", RS_SHOW(line), problem)
                     : rs_expand_names(source, hosts, &names);
        RS_EACH (const char *const, name, names)
            RS_PUSH(topology->hostfile, (rs_host_slots){*name, slots, rs_here(source)});
    }
    RS_FREE(names);
    return ok;
}

const rs_topology_format rs_hostfile_format = {recognises, read_hostfile};
