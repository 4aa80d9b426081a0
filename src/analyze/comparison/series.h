/* series.h: a figure step by step, with NaN where a step does not count, and whether two such differ. */
#pragma once
#include "base/statistics.h"

typedef struct {
    double count, mean, squares; /* squares: of the distances from the mean, summed */
} rs_series;

void rs_series_add(rs_series *series, double value);
rs_series rs_series_of(const double *values, size_t count);
/* Half the width of the 95% interval of the difference of the means, by Student's t with their pooled
 * scatter. NaN when neither has two values. */
double rs_series_noise(rs_series a, rs_series b);
/* Whether `difference` still counts when it is the largest of thousands. Unknown noise does not refute it. */
bool rs_series_differ_surely(rs_series a, rs_series b, double difference);

static inline double rs_series_mean(rs_series series)
{
    return series.count > 0 ? series.mean : NAN;
}
