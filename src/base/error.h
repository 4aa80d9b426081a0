/* error.h: why something failed, in words for the user. Only a front end prints it. */
#pragma once
#include <stdbool.h>

typedef enum {
    RS_ERR_INPUT = 1, /* a file is missing, unreadable or damaged */
    RS_ERR_USAGE,     /* the question itself is wrong */
    RS_ERR_ABSENT,    /* the paths hold nothing of the kind that was looked for */
    RS_ERR_GATE       /* the answer was given, and exceeds a limit that the user set */
} rs_error_kind;

typedef struct {
    rs_error_kind kind;
    char message[2048];
} rs_error;

void rs_error_set(rs_error *err, rs_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void rs_error_prefix(rs_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool rs_failure(void)
{
    return false;
}

/* rs_fail records the cause and rs_wrap puts "context: " before it. Both give false; they are macros so
 * that the compiler and the analyser know it. */
#define rs_fail(...) (rs_error_set(__VA_ARGS__), rs_failure())
#define rs_wrap(...) (rs_error_prefix(__VA_ARGS__), rs_failure())
