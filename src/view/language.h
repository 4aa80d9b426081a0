/* language.h: labels and advice in English or Chinese. Warnings and errors are always English. */
#pragma once

typedef enum { RS_ENGLISH, RS_CHINESE } rs_language;

static const char *const rs_language_codes[] = {[RS_ENGLISH] = "en", [RS_CHINESE] = "zh"};

/* The translation of a label or a printf format, or `english` itself when there is none. */
const char *rs_translate(rs_language language, const char *english) __attribute__((format_arg(2)));
