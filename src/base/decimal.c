#include "base/decimal.h"

enum { MOST_DIGITS = 19, LONGEST_TEXT = 400 };

static const uint64_t powers_of_ten[MOST_DIGITS + 1] = {1u,
                                                        10u,
                                                        100u,
                                                        1000u,
                                                        10000u,
                                                        100000u,
                                                        1000000u,
                                                        10000000u,
                                                        100000000u,
                                                        1000000000u,
                                                        10000000000u,
                                                        100000000000u,
                                                        1000000000000u,
                                                        10000000000000u,
                                                        100000000000000u,
                                                        1000000000000000u,
                                                        10000000000000000u,
                                                        100000000000000000u,
                                                        1000000000000000000u,
                                                        10000000000000000000u};

/* Adds a run of digits to `sum`, eight at a time where it can. The sum wraps after 19 digits. */
static inline const char *take_digits(const char *p, uint64_t *sum)
{
    uint64_t total = *sum;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    for (;; p += 8) {
        uint64_t word;
        memcpy(&word, p, 8);
        word ^= 0x3030303030303030u;
        if ((word | (word + 0x7676767676767676u)) & 0x8080808080808080u)
            break;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffu;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffu;
        total = total * 100000000 + ((word * 10000 + (word >> 32)) & 0xffffffffu);
    }
#endif
    for (; rs_is_digit(*p); p++)
        total = total * 10 + (uint64_t)(*p - '0');
    *sum = total;
    return p;
}

/* The general case: the first `kept` digits of [p, end) make the integer, and the next one rounds it. */
static bool take_leading(const char *p, const char *end, long kept, uint64_t *magnitude)
{
    uint64_t sum = 0;
    for (; kept >= 0 && (p < end || sum); kept--) {
        p += p < end && *p == '.';
        unsigned digit = p < end ? (unsigned)(*p++ - '0') : 0;
        if (kept > 0 && sum > RS_DECIMAL_MAX / 10)
            return false;
        sum = kept > 0 ? sum * 10 + digit : sum + (digit >= 5);
    }
    *magnitude = sum;
    return true;
}

static const char *take_exponent(const char *p, long *exponent)
{
    bool negative = *p == '-';
    p += *p == '-' || *p == '+';
    if (!rs_is_digit(*p))
        return NULL;
    long sum = 0;
    for (; rs_is_digit(*p); p++)
        sum = sum < 100000 ? sum * 10 + (*p - '0') : sum;
    *exponent = negative ? -sum : sum;
    return p;
}

const char *rs_decimal_scan(const char *text, int scale, int64_t *value)
{
    bool negative = *text == '-';
    const char *first = text + (negative || *text == '+');
    uint64_t magnitude = 0;
    const char *p = take_digits(first, &magnitude);
    long whole = p - first, decimals = 0, exponent = 0;
    if (*p == '.') {
        const char *fraction = p + 1;
        p = take_digits(fraction, &magnitude);
        decimals = p - fraction;
    }
    const char *digits_end = p;
    if (!whole && !decimals)
        return NULL;
    if ((*p | 0x20) == 'e')
        p = take_exponent(p + 1, &exponent);
    if (!p)
        return NULL;

    if (!exponent && decimals <= scale && whole + scale <= MOST_DIGITS)
        magnitude *= powers_of_ten[scale - decimals];
    else if (!take_leading(first, digits_end, whole + exponent + scale, &magnitude))
        return NULL;
    if (magnitude > RS_DECIMAL_MAX)
        return NULL;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return p;
}

bool rs_decimal_parse(rs_str text, int scale, int64_t *value)
{
    char padded[LONGEST_TEXT + 8];
    if (!text.len || text.len > LONGEST_TEXT)
        return false;
    memcpy(padded, text.at, text.len);
    memset(padded + text.len, 0, 8);
    int64_t parsed = 0;
    if (rs_decimal_scan(padded, scale, &parsed) != padded + text.len)
        return false;
    *value = parsed;
    return true;
}

bool rs_unsigned_parse(rs_str text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.len; i++)
        if (!rs_is_digit(text.at[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, text.at[i] - '0', &sum))
            return false;
    if (text.len)
        *value = sum;
    return text.len > 0;
}

size_t rs_decimal_format(int64_t value, int scale, char text[RS_DECIMAL_TEXT_SIZE])
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    for (; scale > 0 && magnitude % 10 == 0; scale--)
        magnitude /= 10;
    char *end = text + RS_DECIMAL_TEXT_SIZE, *p = end;
    for (int place = 0; magnitude || place <= scale; place++, magnitude /= 10) {
        if (place && place == scale)
            *--p = '.';
        *--p = (char)('0' + magnitude % 10);
    }
    if (value < 0)
        *--p = '-';
    memmove(text, p, (size_t)(end - p));
    return (size_t)(end - p);
}
