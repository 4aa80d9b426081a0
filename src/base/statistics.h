/* statistics.h: robust summaries of samples, in linear time where that is possible. All reorder the samples,
 * and give NaN for none. */
#pragma once
#include "base/decimal.h"
#include "base/memory.h"

#include <math.h>

typedef RS_VEC(double) rs_samples;

/* Adds `value` unless it is NaN. */
static inline void rs_sample(rs_samples *samples, double value)
{
    if (!isnan(value))
        RS_PUSH(*samples, value);
}

double rs_median(rs_samples *samples);
/* The lower of the two middle samples: still a sound one when half of them are too high. */
double rs_low_median(rs_samples *samples);
/* The standard deviation that the median distance from `centre` implies. Overwrites the samples. */
double rs_deviation(rs_samples *samples, double centre);
/* The same from the shortest range that holds half of the samples, whatever the other half are. */
double rs_core_deviation(rs_samples *samples);

/* Between a figure that may be RS_UNKNOWN and one that may be NaN. */
static inline double rs_real(int64_t value)
{
    return rs_known(value) ? (double)value : NAN;
}

static inline int64_t rs_whole(double value)
{
    return fabs(value) < (double)RS_DECIMAL_MAX ? llround(value) : RS_UNKNOWN;
}

/* Unlike fmin and fmax, these compile to one instruction. They give `b` when `a` is NaN. */
static inline double rs_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double rs_greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double rs_clamp(double value, double least, double most)
{
    return rs_lesser(rs_greater(value, least), most);
}
