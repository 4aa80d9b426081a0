/** The answers about benchmark results, as docs/bandwidth.md describes them. */
import type { Figure, Logged } from "./answers";

export interface Measured {
  readonly size_bytes: number;
  readonly time_us: Figure;
  readonly alg_gb_per_s: Figure;
  readonly bus_gb_per_s: Figure;
}

export interface Point extends Measured {
  readonly failed_rows: number;
  /** Only the repeats of a soak run have one. */
  readonly row?: number;
}

export interface Dip {
  readonly first_size_bytes: number;
  readonly last_size_bytes: number;
  readonly first_row: number | null;
  readonly last_row: number | null;
  readonly loss: number;
  readonly message: string;
}

export interface Run {
  readonly id: number;
  readonly title: string;
  readonly path: string;
  readonly line: number | null;
  readonly is_baseline: boolean;
  readonly is_soak: boolean;
  readonly placement: "out_of_place" | "in_place" | null;
  readonly rank_count: number | null;
  readonly outcome: string | null;
  readonly result: string;
  readonly failure: string | null;
  readonly failed_message: string | null;
  readonly latency_us: Figure;
  readonly latency_size_bytes: Figure;
  readonly peak_alg_gb_per_s: Figure;
  readonly peak_bus_gb_per_s: Figure;
  readonly peak_size_bytes: Figure;
  readonly half_peak_size_bytes: Figure;
  readonly dips: readonly Dip[];
  readonly points: readonly Point[];
  readonly repeats: readonly Point[];
}

export interface SizeChange extends Measured {
  readonly baseline_time_us: Figure;
  readonly baseline_alg_gb_per_s: Figure;
  readonly change: number;
  readonly slower: boolean;
}

export interface Comparison {
  readonly run: number;
  readonly baseline: number;
  readonly differs_in: readonly string[];
  readonly message: string;
  readonly sizes: readonly SizeChange[];
}

export interface ScanFinding {
  readonly kind: string;
  readonly ranks: readonly number[];
  readonly gb_per_s: Figure;
  readonly reference_gb_per_s: Figure;
  readonly title: string;
  readonly message: string | null;
}

export interface Scan {
  readonly path: string;
  readonly title: string;
  readonly verdict: string;
  readonly findings: readonly ScanFinding[];
  readonly notes: readonly string[];
  readonly hosts: readonly string[];
  readonly node_of_rank: readonly number[];
}

/** Columns over the measured directions; `slow` and `wrong_data` list places in them. */
export interface Matrix {
  readonly src: readonly number[];
  readonly dst: readonly number[];
  readonly gb_per_s: readonly Figure[];
  readonly of_reference: readonly Figure[];
  readonly slow: readonly number[];
  readonly wrong_data: readonly number[];
}

export interface Matrices {
  readonly rank_matrix: Matrix;
  readonly node_matrix: Matrix;
}

export interface Benchmark extends Logged {
  readonly runs: readonly Run[];
  readonly comparisons: readonly Comparison[];
  readonly scans: readonly Scan[];
}
