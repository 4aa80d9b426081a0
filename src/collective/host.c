#include "collective/host.h"

#include "base/arena.h"
#include "base/stable_hash.h"

#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t rs_host_machine(void)
{
    char id[64];
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "r");
    if (!file)
        return 0;
    size_t length = fread(id, 1, sizeof id, file);
    fclose(file);
    return length ? rs_stable_hash(RS_EMPTY_HASH, (rs_str){id, length}) : 0;
}

/* The number after `label` at the start of a line. */
static bool read_figure(const char *path, const char *label, uint64_t *figure)
{
    char line[256];
    bool found = false;
    FILE *file = fopen(path, "r");
    while (file && !found && fgets(line, sizeof line, file)) {
        if (!rs_str_starts(rs_str_of(line), label))
            continue;
        char *start = line + strlen(label), *end;
        *figure = strtoull(start, &end, 10);
        found = end > start;
    }
    if (file)
        fclose(file);
    return found;
}

typedef struct {
    const char *label, *root, *limit, *used; /* the label is what precedes its path in /proc/self/cgroup */
} group_layout;

/* The least room in a control group and those above it. The file cache can be given up, so it is not counted.
 */
static uint64_t room_in(const group_layout *layout, rs_str group, uint64_t left)
{
    for (;; group.len--) {
        if (group.len && group.at[group.len] != '/' && group.at[group.len] != '\n')
            continue;
        char limit_path[PATH_MAX], use_path[PATH_MAX];
        uint64_t limit, used;
        snprintf(limit_path, PATH_MAX, "%s%.*s/%s", layout->root, (int)group.len, group.at, layout->limit);
        snprintf(use_path, PATH_MAX, "%s%.*s/memory.stat", layout->root, (int)group.len, group.at);
        if (read_figure(limit_path, "", &limit) && read_figure(use_path, layout->used, &used) &&
            limit >= used && limit - used < left)
            left = limit - used;
        if (!group.len)
            return left;
    }
}

uint64_t rs_host_free_memory(void)
{
    static const group_layout layouts[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
    };
    char line[1024];
    uint64_t kib, left = read_figure("/proc/meminfo", "MemAvailable:", &kib) ? kib * 1024 : UINT64_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    while (groups && fgets(line, sizeof line, groups)) {
        for (const group_layout *layout = layouts; layout < layouts + sizeof layouts / sizeof *layouts;
             layout++) {
            const char *label = strstr(line, layout->label),
                       *group = label ? label + strlen(layout->label) : NULL;
            if (group)
                left = room_in(layout, (rs_str){group, strcspn(group, "\n")}, left);
        }
    }
    if (groups)
        fclose(groups);
    return left;
}

static bool is_listed(rs_str list, bool exactly, const char *name)
{
    for (rs_str item; rs_str_split(&list, ',', &item);)
        if (item.len && strncmp(name, item.at, item.len) == 0 && (!exactly || !name[item.len]))
            return true;
    return false;
}

bool rs_host_check_interfaces(const char *filter, rs_error *err)
{
    bool excludes = filter[0] == '^', exactly = filter[excludes] == '=';
    const char *list = filter + excludes + exactly;
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return rs_fail(err, RS_ERR_INPUT, "cannot list the network interfaces: %s", strerror(errno));
    rs_arena arena = {0};
    const char *names = "";
    bool matches = false;
    for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
        if (!at->ifa_addr || (at->ifa_addr->sa_family != AF_INET && at->ifa_addr->sa_family != AF_INET6))
            continue;
        matches |= is_listed(rs_str_of(list), exactly, at->ifa_name) != excludes;
        if (!is_listed(rs_str_of(names), true, at->ifa_name))
            names = rs_arena_format(&arena, "%s%s%s", names, *names ? "," : "", at->ifa_name);
    }
    if (!matches)
        rs_error_set(
            err, RS_ERR_USAGE,
            "HCCL_SOCKET_IFNAME is \"%s\", which asks for an interface %s %s, but those with an address "
            "here are %s; correct it or unset it",
            filter,
            exactly ? (excludes ? "other than" : "named")
                    : (excludes ? "whose name does not start with" : "whose name starts with"),
            list, *names ? names : "none");
    freeifaddrs(interfaces);
    rs_arena_free(&arena);
    return matches;
}
