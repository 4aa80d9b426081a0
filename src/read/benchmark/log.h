/* log.h: reads what HCCL Test, nccl-tests or our own programs printed, among whatever else a log holds. */
#pragma once
#include "read/benchmark/source.h"

/* Takes over `stream`, and adds each run in it. Damage is a warning. */
void rs_read_benchmark_log(const rs_bench_source *source, rs_stream *stream);
