#include "simulate/noise.h"

#include "base/stable_hash.h"

#include <math.h>

/* What a second run on the same cluster would find unchanged. */
static bool lasts(rs_sim_purpose purpose)
{
    return purpose == RS_SIM_DEVICE_SPEED || purpose == RS_SIM_HOST_SPEED || purpose == RS_SIM_PORT_SPEED ||
           purpose == RS_SIM_HOST_CLOCK || purpose == RS_SIM_RANK_CLOCK;
}

static uint64_t bits_of(const rs_sim_job *job, rs_sim_draw draw)
{
    uint64_t seed = job->seed | (lasts(draw.purpose) ? 0 : job->run_seed << 32);
    uint64_t stream =
        rs_scramble(rs_scramble(seed) ^ ((uint64_t)draw.purpose << 32 | (uint32_t)draw.subject));
    return rs_scramble(stream ^ ((uint64_t)draw.step << 32 | (uint32_t)draw.place));
}

static double fraction(uint64_t bits)
{
    return ((uint32_t)bits + 0.5) * 0x1p-32;
}

double rs_sim_uniform(const rs_sim_job *job, rs_sim_draw draw)
{
    return fraction(bits_of(job, draw));
}

double rs_sim_scatter(const rs_sim_job *job, rs_sim_draw draw, double sigma)
{
    uint64_t bits = bits_of(job, draw);
    return exp(sigma * sqrt(-2 * log(fraction(bits))) * cos(2 * M_PI * fraction(bits >> 32)));
}

int64_t rs_sim_host_clock_ns(const rs_sim_job *job, int32_t host)
{
    return llround((double)job->skew_ns * (rs_sim_uniform(job, (rs_sim_draw){RS_SIM_HOST_CLOCK, host, 0, 0}) -
                                           rs_sim_uniform(job, (rs_sim_draw){RS_SIM_HOST_CLOCK, 0, 0, 0})));
}

int64_t rs_sim_rank_clock_ns(const rs_sim_job *job, int32_t rank)
{
    enum { SPREAD_NS = 25000 };
    double error = rs_sim_uniform(job, (rs_sim_draw){RS_SIM_RANK_CLOCK, rank, 0, 0}) - 0.5;
    return rs_sim_host_clock_ns(job, rs_sim_host_of(job, rank)) +
           (job->skew_ns ? llround(error * SPREAD_NS) : 0);
}
