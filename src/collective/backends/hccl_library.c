#include "collective/backends/hccl_library.h"

#include "base/memory.h"

#ifndef RS_ASCEND_DIR
#define RS_ASCEND_DIR ""
#endif

rs_cann_calls rs_cann;

typedef struct {
    const char *names[3];
    rs_library library;
} cann_file;

static cann_file runtime = {.names = {"libacl_rt.so", "libascendcl.so"}};
/* CANN 9 keeps the communicator in a dependency of this one, where its handle finds it too. */
static cann_file hccl = {.names = {"libhccl.so"}};
static cann_file profiler = {.names = {"libmsprofiler.so"}};

#define AS_SYMBOL(result, name, parameters) {#name, &rs_cann.name},
#define SYMBOLS(list) ((const rs_symbol[]){list(AS_SYMBOL){NULL, NULL}})

static const struct {
    cann_file *file;
    const rs_symbol *symbols;
} parts[] = {
    [RS_CANN_RUNTIME] = {&runtime, SYMBOLS(RS_ACL_CALLS)},
    [RS_CANN_COMMUNICATOR] = {&hccl, SYMBOLS(RS_HCCL_CALLS)},
    [RS_CANN_TRANSFERS] = {&hccl, SYMBOLS(RS_HCCL_TRANSFER_CALLS)},
    [RS_CANN_CONFIG] = {&hccl, SYMBOLS(RS_HCCL_CONFIG_CALLS)},
    [RS_CANN_MAPPING] = {&runtime, SYMBOLS(RS_ACL_MAPPING_CALLS)},
    [RS_CANN_ZERO_COPY] = {&hccl, SYMBOLS(RS_HCCL_ZERO_COPY_CALLS)},
    [RS_CANN_WINDOWS] = {&hccl, SYMBOLS(RS_HCCL_WINDOW_CALLS)},
    [RS_CANN_PROFILER] = {&profiler, SYMBOLS(RS_ACL_PROFILER_CALLS)},
};

bool rs_cann_load(rs_cann_part part, rs_error *err)
{
    const rs_library_place places[] = {{getenv("ASCEND_HOME_PATH"), "lib64"}, {RS_ASCEND_DIR, "lib64"}, {0}};
    cann_file *file = parts[part].file;
    return rs_library_open(&file->library, file->names, places, RS_COUNT(places), err) &&
           rs_library_bind(&file->library, parts[part].symbols, err);
}

bool rs_cann_load_collective(rs_collective_id collective, rs_error *err)
{
    static const rs_symbol symbols[RS_COLLECTIVE_COUNT] = {RS_HCCL_COLLECTIVE_CALLS(AS_SYMBOL)};
    return rs_library_bind(&hccl.library, (const rs_symbol[]){symbols[collective], {NULL, NULL}}, err);
}

const char *rs_cann_hccl_path(void)
{
    return hccl.library.path;
}

#define AS_MEANING(name, code, meaning) {code, meaning},

static const char *meaning_of(int code)
{
    static const struct {
        int code;
        const char *meaning;
    } known[] = {RS_CANN_ERRORS(AS_MEANING)};
    for (size_t i = 0; i < RS_COUNT(known); i++)
        if (known[i].code == code)
            return known[i].meaning;
    return "see CANN's log";
}

bool rs_cann_check(int code, const char *call, rs_error *err)
{
    if (code != 0)
        rs_library_blame(call, code, meaning_of(code), rs_cann.aclGetRecentErrMsg(), err);
    return code == 0;
}
