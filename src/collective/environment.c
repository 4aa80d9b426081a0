#include "base/sort.h"
#include "collective/host.h"
#include "collective/option_values.h"
#include "collective/options.h"

#include <limits.h>

/* NULL when it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool refuse(const char *name, rs_error *err)
{
    rs_error cause = *err;
    return rs_fail(err, RS_ERR_USAGE, "%s %.200s, not \"%.100s\"", name, cause.message, variable(name));
}

static int ascending(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const int *)a, *(const int *)b);
}

static bool parse_devices(const char *list, rs_settings *settings, rs_error *err)
{
    int device;
    for (rs_str rest = rs_str_of(list), item; rs_str_split(&rest, ',', &item);) {
        if (!rs_parse_whole(rs_str_trim(item), 0, INT_MAX, &device, err))
            return rs_fail(err, RS_ERR_USAGE, "takes device numbers between commas, such as 4,5,6,7");
        RS_PUSH(settings->devices, device);
    }
    RS_SORT(settings->devices, ascending, NULL);
    for (size_t i = 1; i < settings->devices.count; i++)
        if (settings->devices.at[i] == settings->devices.at[i - 1])
            return rs_fail(err, RS_ERR_USAGE, "takes each device once");
    return true;
}

/* HCCL gets the time to report its own timeout, which tells more than ours. */
static double default_timeout_s(void)
{
    const char *text = variable("HCCL_CONNECT_TIMEOUT");
    int connect_s = 0;
    if (text)
        rs_parse_whole(rs_str_of(text), 0, INT_MAX, &connect_s, &(rs_error){0});
    return (double)rs_max(300, (int64_t)connect_s + 60);
}

bool rs_settings_read_environment(rs_settings *settings, rs_error *err)
{
    const char *text;
    int buffer_mb = 200;
    if (settings->timeout_s < 0)
        settings->timeout_s = default_timeout_s();
    if ((text = variable("HCCL_TEST_USE_DEVS")) && !parse_devices(text, settings, err))
        return refuse("HCCL_TEST_USE_DEVS", err);
    if ((text = variable("HCCL_TEST_PROFILING")) && !rs_parse_switch(text, &settings->profiling, err))
        return refuse("HCCL_TEST_PROFILING", err);
    if ((text = variable("HCCL_BUFFSIZE")) && !rs_parse_whole(rs_str_of(text), 1, INT_MAX, &buffer_mb, err))
        return refuse("HCCL_BUFFSIZE", err);
    settings->library_buffer_mb = (uint64_t)buffer_mb;
    text = variable("HCCL_TEST_PROFILING_PATH");
    settings->profiling_path = text ? text : "/var/log/npu/profiling";
    text = variable("HCCL_SOCKET_IFNAME");
    return !text || rs_host_check_interfaces(text, err);
}
