#include "analyze/comparison/series.h"

void rs_series_add(rs_series *series, double value)
{
    if (isnan(value))
        return;
    double distance = value - series->mean;
    series->mean += distance / ++series->count;
    series->squares += distance * (value - series->mean);
}

rs_series rs_series_of(const double *values, size_t count)
{
    rs_series series = {0};
    for (size_t i = 0; i < count; i++)
        rs_series_add(&series, values[i]);
    return series;
}

/* The 97.5% point of Student's t. Beyond the table, the formula is right to 0.01. */
static double student(double freedom)
{
    static const double points[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    size_t place = (size_t)freedom - 1;
    return place < RS_COUNT(points) ? points[place] : 1.96 + 2.4 / (freedom - 1);
}

double rs_series_noise(rs_series a, rs_series b)
{
    double freedom = a.count + b.count - 2;
    if (a.count == 0 || b.count == 0 || freedom < 1)
        return NAN;
    return student(freedom) * sqrt((a.squares + b.squares) / freedom * (1 / a.count + 1 / b.count));
}

bool rs_series_differ_surely(rs_series a, rs_series b, double difference)
{
    const double margin = 1.5;
    return !(fabs(difference) <= margin * rs_series_noise(a, b));
}
