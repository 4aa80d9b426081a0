#include "export/page.h"

#include <inttypes.h>

extern const char rs_page_script[], rs_page_style[];

static const char without_page[] =
    "this ringside was built without its page; install Node.js 18 or later with npm, and build it again";

void rs_check_page(rs_log *log)
{
    if (!rs_page_script[0])
        rs_warn(log, NULL, "%s", without_page);
}

/* In a script or style, "</script" ends the element even inside a string, and "<!--" can make the parser
 * miss the real end. The escapes mean the same in strings and regular expressions. */
static void put_inline(FILE *file, const char *text)
{
    for (rs_str rest = rs_str_of(text); rest.len; rest = rs_str_after(rest, 1)) {
        if (*rest.at == '<' &&
            (rs_str_starts_nocase(rest, "</script") || rs_str_starts_nocase(rest, "</style")))
            fputs("<\\", file);
        else if (rs_str_starts(rest, "<!--"))
            fputs("\\x3c", file);
        else
            putc_unlocked(*rest.at, file);
    }
}

void rs_write_page(FILE *file, uint64_t nonce, rs_str answers)
{
    fprintf(file,
            RS_PAGE_START "\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                          "script-src 'nonce-%016" PRIx64
                          "'; style-src 'unsafe-inline'; img-src data: blob:; "
                          "connect-src '%s'; base-uri 'none'; form-action 'none'\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                          "<title>ringside</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>",
            nonce, answers.len ? "none" : "self");
    put_inline(file, rs_page_style);
    fprintf(file, "</style>\n</head>\n<body>\n<div id=\"app\">%s</div>\n",
            rs_page_script[0] ? "" : without_page);
    if (answers.len) {
        fputs("<script type=\"application/json\" id=\"answers\">", file);
        fwrite(answers.at, 1, answers.len, file);
        fputs("</script>\n", file);
    }
    fprintf(file, "<script nonce=\"%016" PRIx64 "\">", nonce);
    put_inline(file, rs_page_script);
    fputs("</script>\n</body>\n</html>\n", file);
}

size_t rs_page_bytes(void)
{
    enum { SHELL_AND_ESCAPES = 16 << 10 };
    return strlen(rs_page_script) + strlen(rs_page_style) + SHELL_AND_ESCAPES;
}
