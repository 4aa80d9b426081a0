#include "export/output_check.h"

#include "base/stream.h"

#include <sys/stat.h>

bool rs_has_mark(const char *path, size_t offset, const char *mark)
{
    struct stat status;
    rs_error unused;
    char bytes[128];
    rs_stream *stream =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? rs_stream_open(path, NULL, &unused) : NULL;
    rs_str head = {bytes, stream ? rs_stream_read_all(stream, bytes, sizeof bytes) : 0};
    rs_stream_close(stream);
    return head.len > offset && rs_str_starts(rs_str_after(head, offset), mark);
}

bool rs_check_replaceable(const char *path, size_t offset, const char *mark, rs_error *err)
{
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size) ||
           rs_has_mark(path, offset, mark) ||
           rs_fail(err, RS_ERR_USAGE,
                   "%s is there already and is not an earlier export, so it is not replaced; name a new file",
                   path);
}
