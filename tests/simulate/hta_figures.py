"""Prints what HolisticTraceAnalysis makes of a folder of traces, by rank."""

import json
import sys

from hta.trace_analysis import TraceAnalysis

if __name__ == "__main__":
    analysis = TraceAnalysis(trace_dir=sys.argv[1], include_last_profiler_step=True)
    table = analysis.get_temporal_breakdown(visualize=False).merge(
        analysis.get_comm_comp_overlap(visualize=False)
    )
    print(json.dumps(table.sort_values("rank").to_dict("records")))
