"""What a HolisticTraceAnalysis user runs for the figures of `ringside summary`."""

import sys

from hta.trace_analysis import TraceAnalysis

if __name__ == "__main__":
    analysis = TraceAnalysis(trace_dir=sys.argv[1])
    print(analysis.get_temporal_breakdown(visualize=False))
    print(analysis.get_comm_comp_overlap(visualize=False))
