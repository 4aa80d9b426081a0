#include "base/json_scan.h"

#include "base/bytemask.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

#define RARE __attribute__((noinline, cold))

static const char too_long[] = "a string or record is longer than the limit of 64 MiB";
static const char zeroed[] = "a run of zero bytes shows that part of the file was lost";
static const char too_deep[] = "nesting is deeper than the limit of 256";

/* Where the scanner rests after a fault: the fast paths see an empty window and need no test of their own. */
static const char nothing[RS_WINDOW_PADDING];

void rs_json_open(rs_json *json, rs_stream *stream)
{
    *json = (rs_json){.held_from = -1};
    rs_window_open(&json->in, stream);
}

void rs_json_close(rs_json *json)
{
    rs_window_close(&json->in);
    rs_arena_free(&json->decoded);
}

RARE static void stop(rs_json *json, rs_json_state state, const char *fault)
{
    if (json->state != RS_JSON_OK)
        return;
    json->state = state;
    json->fault = fault;
    json->fault_offset = rs_window_offset(&json->in, json->in.at);
    json->in.at = nothing;
}

RARE static void stop_at_end(rs_json *json)
{
    if (json->state == RS_JSON_OK)
        json->in.at = json->in.end;
    stop(json, RS_JSON_CUT_OFF, "the file ends early");
}

/* What people type into a file by hand, and JSON does not allow. */
RARE static const char *slip_at(const rs_json *json, const char *fault)
{
    static const struct {
        const char *start, *cause;
    } slips[] = {
        {"//", "JSON allows no comments"},
        {"/*", "JSON allows no comments"},
        {"#", "JSON allows no comments"},
        {"```", "this line belongs to Markdown, not to JSON"},
        {"'", "JSON takes only straight double quotes"},
        {"“", "JSON takes only straight double quotes"},
        {"，", "this comma is full-width, and JSON takes only ASCII's"},
        {"：", "this colon is full-width, and JSON takes only ASCII's"},
    };
    rs_str rest = {json->in.at, (size_t)(json->in.end - json->in.at)};
    for (size_t i = 0; i < RS_COUNT(slips); i++)
        if (rs_str_starts(rest, slips[i].start))
            return slips[i].cause;
    return fault;
}

void rs_json_damage(rs_json *json, const char *fault)
{
    if (json->in.at == json->in.end && json->in.ended)
        stop_at_end(json);
    else if (json->state == RS_JSON_OK)
        stop(json, RS_JSON_DAMAGED, slip_at(json, fault));
}

void rs_json_refuse(rs_json *json, const char *fault)
{
    stop(json, RS_JSON_OVER_LIMIT, fault);
}

bool rs_json_check(const rs_json *json, rs_error *err)
{
    const char *fault = rs_stream_fault(json->in.stream);
    if (fault)
        return rs_fail(err, RS_ERR_INPUT, "byte %" PRId64 ": %s", rs_window_offset(&json->in, json->in.end),
                       fault);
    if (json->state != RS_JSON_OK)
        return rs_fail(err, RS_ERR_INPUT, "byte %" PRId64 ": %s", json->fault_offset, json->fault);
    return true;
}

bool rs_json_finish(rs_json *json, rs_error *err)
{
    if (rs_json_peek(json))
        rs_json_damage(json, "more text follows the end of the JSON value");
    return rs_json_check(json, err);
}

bool rs_json_refill(rs_json *json)
{
    if (json->state != RS_JSON_OK || json->in.ended)
        return false;
    json->refills++;
    int64_t keep = json->held_from >= 0 ? json->held_from : rs_window_offset(&json->in, json->in.at);
    if (rs_window_more(&json->in, keep))
        return true;
    if (json->in.overflowed)
        stop(json, RS_JSON_OVER_LIMIT, too_long);
    return false;
}

static inline const char *past_space(const char *p)
{
    while ((unsigned char)(*p - 1) < ' ')
        p++;
    return p;
}

RARE static char peek_after_refill(rs_json *json)
{
    while (json->in.at == json->in.end && rs_json_refill(json))
        json->in.at = past_space(json->in.at);
    return *json->in.at;
}

static inline char peek(rs_json *json)
{
    json->in.at = past_space(json->in.at);
    return *json->in.at ? *json->in.at : peek_after_refill(json);
}

char rs_json_peek(rs_json *json)
{
    return peek(json);
}

/* The next quote, backslash or zero byte. */
static inline const char *string_stop(const char *p)
{
    for (;; p += sizeof(rs_lanes)) {
        rs_lanes lanes = rs_lanes_at(p);
        uint64_t stops = RS_BITS((lanes == '"') | (lanes == '\\') | (lanes == 0));
        if (stops)
            return p + rs_first_bit(stops);
    }
}

static bool take_hex(rs_str *raw, uint32_t *unit)
{
    if (raw->len < 6 || !rs_str_starts(*raw, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < 6; i++) {
        char c = rs_lower(raw->at[i]);
        if (!rs_is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *unit = *unit * 16 + (uint32_t)(rs_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    *raw = rs_str_after(*raw, 6);
    return true;
}

static rs_str unescape(rs_json *json, rs_str raw)
{
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    if (json->held_from < 0)
        rs_arena_free(&json->decoded);
    char *text = rs_arena_alloc(&json->decoded, raw.len, 1), *out = text;
    while (raw.len) {
        uint32_t code, next;
        if (take_hex(&raw, &code)) {
            rs_str rest = raw;
            if (take_hex(&rest, &next) && rs_join_surrogates(&code, next))
                raw = rest;
            out += rs_utf8_encode(code, out);
            continue;
        }
        /* An unknown escape, as in a Windows path, stays as it is. */
        const char *known =
            raw.at[0] == '\\' && raw.len > 1 ? memchr(written, raw.at[1], sizeof written - 1) : NULL;
        *out++ = *(known ? &meant[known - written] : raw.at);
        raw = rs_str_after(raw, known ? 2 : 1);
    }
    return (rs_str){text, (size_t)(out - text)};
}

/* Whether `, "key":` or the end of an object follows, as it does after a string's true closing quote. */
static bool member_ends_at(const char *p)
{
    p = past_space(p);
    if (*p == '}') {
        p = past_space(p + 1);
        return *p == ',' || *p == '}' || *p == ']';
    }
    if (*p != ',' || *(p = past_space(p + 1)) != '"')
        return false;
    p = string_stop(p + 1);
    return *p == '"' && *past_space(p + 1) == ':';
}

/* Any string: with escapes, across the window's end, or with quotes to mend. */
RARE static bool read_hard_string(rs_json *json, bool mend, rs_str *text)
{
    enum { LOOK_AHEAD = 256, ZERO_RUN = 16 };
    bool has_escapes = false, in_escape = false;
    for (size_t i = 1;; i++) {
        if (!in_escape)
            i = (size_t)(string_stop(json->in.at + i) - json->in.at);
        while ((size_t)(json->in.end - json->in.at) <= i + (mend ? LOOK_AHEAD : 0) && rs_json_refill(json))
            ;
        if (json->state != RS_JSON_OK || json->in.at + i >= json->in.end) {
            stop_at_end(json);
            return false;
        }
        const char *p = json->in.at + i;
        if (!*p && (mend || (i > ZERO_RUN && memcmp(p - ZERO_RUN, nothing, ZERO_RUN) == 0))) {
            stop(json, RS_JSON_DAMAGED, zeroed);
            return false;
        }
        if (*p == '"' && (mend ? member_ends_at(p + 1) : !in_escape)) {
            *text = (rs_str){json->in.at + 1, i - 1};
            json->in.at = p + 1;
            if (has_escapes)
                *text = unescape(json, *text);
            return true;
        }
        in_escape = !in_escape && *p == '\\';
        has_escapes |= in_escape;
    }
}

static inline bool read_string(rs_json *json, bool mend, rs_str *text)
{
    const char *first = json->in.at + 1, *last = string_stop(first);
    if (*last != '"' || mend)
        return read_hard_string(json, mend, text);
    *text = (rs_str){first, (size_t)(last - first)};
    json->in.at = last + 1;
    return true;
}

static inline bool is_word_byte(char c)
{
    return rs_is_digit(c) || (c != ',' && (rs_is_letter(c) || c == '.' || c == '-' || c == '+'));
}

/* A number, true, false or null. Empty where a key has no value. */
static rs_str read_word(rs_json *json)
{
    size_t len = 0;
    do
        while (is_word_byte(json->in.at[len]))
            len++;
    while (!json->in.at[len] && json->in.at + len == json->in.end && rs_json_refill(json));
    if (json->state != RS_JSON_OK)
        return RS_STR("");
    rs_str word = {json->in.at, len};
    json->in.at += len;
    if (!len && json->depth && (*json->in.at == ',' || *json->in.at == '}'))
        json->missing_values++;
    else if (!len)
        rs_json_damage(json, "expected a value");
    return word;
}

static bool enter(rs_json *json, char bracket)
{
    if (peek(json) != bracket) {
        rs_json_skip(json);
        return false;
    }
    if (json->depth == RS_JSON_DEEPEST) {
        stop(json, RS_JSON_OVER_LIMIT, too_deep);
        return false;
    }
    json->in.at++;
    json->depth++;
    json->at_first = true;
    return true;
}

bool rs_json_object(rs_json *json)
{
    return enter(json, '{');
}

bool rs_json_array(rs_json *json)
{
    return enter(json, '[');
}

/* Passes the comma before the next element, or the closing bracket. */
static inline bool has_next(rs_json *json, char closing)
{
    char c = peek(json);
    bool first = json->at_first;
    json->at_first = false;
    if (c == closing) {
        json->in.at++;
        json->depth--;
        return false;
    }
    if (c && (first || c == ',')) {
        json->in.at += !first;
        return true;
    }
    rs_json_damage(json, closing == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    return false;
}

bool rs_json_item(rs_json *json)
{
    return has_next(json, ']');
}

/* The colon is not right behind the key, and a refill on the way to it would move the key. */
RARE static bool find_colon(rs_json *json, rs_str *key)
{
    rs_arena keep = {0};
    key->at = rs_arena_copy(&keep, *key);
    if (json->held_from < 0)
        rs_arena_free(&json->decoded);
    rs_arena_adopt(&json->decoded, &keep);
    if (peek(json) == ':')
        return true;
    rs_json_damage(json, "expected ':' after a key");
    return false;
}

static __attribute__((noinline)) bool read_any_key(rs_json *json, rs_str *key)
{
    if (!has_next(json, '}'))
        return false;
    if (peek(json) != '"') {
        rs_json_damage(json, *json->in.at == '}' ? "expected a key in quotes, as no comma may come before '}'"
                                                 : "expected a key in quotes");
        return false;
    }
    if (!read_string(json, false, key))
        return false;
    json->in.at = past_space(json->in.at);
    if (*json->in.at != ':' && !find_colon(json, key))
        return false;
    json->in.at++;
    return true;
}

bool rs_json_key(rs_json *json, rs_str *key)
{
    /* Nearly every key is `, "plain": `. The zeros behind the window fail these tests too. */
    const char *p = json->in.at;
    if (json->at_first || *p++ == ',') {
        p = past_space(p + (*p == ' '));
        const char *last = *p == '"' ? string_stop(p + 1) : p;
        if (last[0] == '"' && last[1] == ':') {
            *key = (rs_str){p + 1, (size_t)(last - p - 1)};
            json->in.at = last + 2 + (last[2] == ' ');
            json->at_first = false;
            return true;
        }
    }
    return read_any_key(json, key);
}

bool rs_json_string(rs_json *json, rs_str *text)
{
    if (peek(json) == '"')
        return read_string(json, json->mend_quotes, text);
    rs_json_skip(json);
    return false;
}

bool rs_json_text(rs_json *json, rs_str *text)
{
    char c = peek(json);
    if (!rs_is_digit(c) && c != '-')
        return rs_json_string(json, text);
    *text = read_word(json);
    return text->len > 0;
}

int64_t rs_json_decimal(rs_json *json, int scale)
{
    int64_t value = RS_UNKNOWN;
    bool quoted = peek(json) == '"';
    const char *end = rs_decimal_scan(json->in.at + quoted, scale, &value);
    if (end && (quoted ? *end == '"' && !json->mend_quotes : *end && !is_word_byte(*end))) {
        json->in.at = end + quoted;
        return value;
    }
    rs_str text;
    return rs_json_text(json, &text) && rs_decimal_parse(text, scale, &value) ? value : RS_UNKNOWN;
}

/* What a skip carries from one block to the next. */
typedef struct {
    uint64_t in_string;     /* all ones or zero */
    uint64_t first_escaped; /* 1 when the block before ended in an open escape */
    uint64_t after_string;  /* 1 when it ended in a closing quote */
} skip_state;

typedef struct {
    uint64_t opening, closing, quotes;
    uint64_t misplaced; /* bytes that cannot follow a string, which betray a bare quote inside one */
} structure;

static uint64_t escaped_bytes(uint64_t backslashes, skip_state *state)
{
    uint64_t escaped = state->first_escaped;
    state->first_escaped = 0;
    for (backslashes &= ~escaped; backslashes;) {
        uint64_t lowest = backslashes & (0 - backslashes);
        escaped |= lowest << 1;
        state->first_escaped = lowest >> 63;
        backslashes &= ~(lowest | lowest << 1);
    }
    return escaped;
}

static inline structure structure_of(const char *block, skip_state *state)
{
    uint64_t quotes = 0, opening = 0, closing = 0, backslashes = 0, separators = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < RS_BLOCK; i += sizeof(rs_lanes)) {
        rs_lanes lanes = rs_lanes_at(block + i), folded = lanes | 0x20; /* '[' becomes '{' */
        quotes |= RS_BITS(lanes == '"') << i;
        backslashes |= RS_BITS(lanes == '\\') << i;
        opening |= RS_BITS(folded == '{') << i;
        closing |= RS_BITS(folded == '}') << i;
        separators |= RS_BITS((lanes <= ' ') | (lanes == ',') | (lanes == ':')) << i;
    }
    if (backslashes | state->first_escaped)
        quotes &= ~escaped_bytes(backslashes, state);
    uint64_t inside = rs_prefix_parity(quotes) ^ state->in_string, string_ends = quotes & ~inside;
    structure found = {opening & ~inside, closing & ~inside, quotes,
                       (string_ends << 1 | state->after_string) & ~(separators | closing)};
    state->in_string = rs_spread_top(inside);
    state->after_string = string_ends >> 63;
    return found;
}

void rs_json_leave(rs_json *json)
{
    if (json->mend_quotes) {
        for (rs_str key; rs_json_key(json, &key);)
            rs_json_skip(json);
        return;
    }
    skip_state state = {0};
    size_t since_quote = 0;
    for (int open = 1; json->state == RS_JSON_OK; json->in.at += RS_BLOCK) {
        while (json->in.end - json->in.at < RS_BLOCK && rs_json_refill(json))
            ;
        structure found = structure_of(json->in.at, &state);
        for (uint64_t marks = found.opening | found.closing | found.misplaced; marks; marks &= marks - 1) {
            unsigned place = rs_first_bit(marks);
            if (found.misplaced >> place & 1) {
                json->in.at += place;
                rs_json_damage(json, "a string holds a bare quote");
                return;
            }
            open += (int)(found.opening >> place & 1) * 2 - 1;
            if (!open) {
                json->in.at += place + 1;
                json->depth--;
                json->at_first = false;
                return;
            }
            if (json->depth + open - 1 > RS_JSON_DEEPEST) {
                stop(json, RS_JSON_OVER_LIMIT, too_deep);
                return;
            }
        }
        since_quote = found.quotes ? 0 : since_quote + RS_BLOCK;
        if (!found.quotes && json->in.end - json->in.at >= RS_BLOCK &&
            memcmp(json->in.at, nothing, RS_BLOCK) == 0)
            stop(json, RS_JSON_DAMAGED, zeroed);
        if (state.in_string && since_quote > RS_LONGEST_ITEM)
            stop(json, RS_JSON_OVER_LIMIT, too_long);
        if (json->state != RS_JSON_OK || json->in.end - json->in.at < RS_BLOCK)
            break;
    }
    stop_at_end(json);
}

void rs_json_skip(rs_json *json)
{
    char c = peek(json);
    rs_str ignored;
    if (c == '"') {
        read_string(json, json->mend_quotes, &ignored);
    } else if (c != '{' && c != '[') {
        read_word(json);
    } else if (json->mend_quotes) {
        /* Only a member's value can be mended, since only there a key tells where a string ends. */
        json->mend_quotes = c == '{';
        if (enter(json, c))
            rs_json_leave(json);
        json->mend_quotes = true;
    } else if (enter(json, c)) {
        rs_json_leave(json);
    }
}
