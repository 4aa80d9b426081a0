#include "base/statistics.h"

#include "base/sort.h"

/* Leaves smaller samples before the one at `place`, and larger ones after it. */
static double select_sample(rs_samples *samples, size_t place)
{
    double *at = samples->at;
    ptrdiff_t low = 0, high = (ptrdiff_t)samples->count - 1, wanted = (ptrdiff_t)place;
    for (uint64_t dice = samples->count; low < high;) {
        dice = dice * 6364136223846793005u + 1442695040888963407u;
        double pivot = at[low + (ptrdiff_t)((dice >> 32) * (uint64_t)(high - low + 1) >> 32)];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (at[left] < pivot)
                left++;
            while (at[right] > pivot)
                right--;
            if (left > right)
                break;
            double held = at[left];
            at[left++] = at[right];
            at[right--] = held;
        }
        high = wanted < left ? right : high;
        low = wanted > right ? left : low;
    }
    return at[place];
}

double rs_low_median(rs_samples *samples)
{
    return samples->count ? select_sample(samples, (samples->count - 1) / 2) : NAN;
}

double rs_median(rs_samples *samples)
{
    double low = rs_low_median(samples), high = INFINITY;
    if (samples->count % 2 || !samples->count)
        return low;
    for (size_t i = samples->count / 2; i < samples->count; i++)
        high = rs_lesser(high, samples->at[i]);
    return (low + high) / 2;
}

double rs_deviation(rs_samples *samples, double centre)
{
    RS_EACH (double, sample, *samples)
        *sample = fabs(*sample - centre);
    return 1.4826 * rs_median(samples);
}

static int by_value(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const double *)a, *(const double *)b);
}

double rs_core_deviation(rs_samples *samples)
{
    if (!samples->count)
        return NAN;
    RS_SORT(*samples, by_value, NULL);
    size_t reach = (samples->count - 1) / 2;
    double shortest = INFINITY;
    for (size_t i = 0; i + reach < samples->count; i++)
        shortest = rs_lesser(shortest, samples->at[i + reach] - samples->at[i]);
    return shortest / 1.349;
}
