#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rs_error_set(rs_error *err, rs_error_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = kind;
}

void rs_error_prefix(rs_error *err, const char *format, ...)
{
    rs_error cause = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message / 2, format, args);
    va_end(args);
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %.*s", (int)(sizeof err->message - used - 3),
             cause.message);
}
