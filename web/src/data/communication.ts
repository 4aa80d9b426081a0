/** The Communication view's answers, as docs/communication.md describes them. */
import type { Figure, Logged, OnlyIn } from "./answers";

export interface WaitingDifference {
  readonly only_in: OnlyIn;
  readonly wait_us: Figure;
  readonly transfer_us: Figure;
}

export interface Waiting {
  /** In a comparison. */
  readonly difference?: WaitingDifference;
  readonly operations: Figure;
  readonly wait_us: Figure;
  readonly transfer_us: Figure;
  readonly overhead_us: Figure;
  readonly unmatched_us: Figure;
  readonly last_count: number | null;
  readonly late_us: number | null;
}

export interface Group extends Waiting {
  /** Null for the operations that name no group. */
  readonly id: Figure;
  readonly kind: string | null;
  readonly name: string | null;
  readonly ranks: readonly number[] | null;
  readonly cross_host: boolean | null;
  readonly last_rank: Figure;
}

export interface Groups extends Logged {
  readonly groups: readonly Group[];
  /** These two in a comparison. */
  readonly only_in_baseline?: readonly Group[];
  readonly baseline_scale?: number;
}

export interface Operation {
  readonly id: number;
  readonly group: Figure;
  readonly step: Figure;
  readonly kind: string | null;
  readonly start_us: number;
  readonly wait_us: Figure;
  readonly transfer_us: Figure;
  readonly last_rank: Figure;
  readonly bytes: Figure;
  readonly gb_per_s: Figure;
  readonly last_call: { readonly rank: number; readonly start_us: number };
}

export interface Paged {
  readonly total: number;
  readonly offset: number;
  readonly limit: number;
}

export interface Operations extends Paged {
  readonly kinds: readonly string[];
  readonly operations: readonly Operation[];
}

export interface Member extends Waiting {
  readonly rank: number;
  readonly captured: boolean;
  readonly start_us?: number;
}

export interface Durations {
  readonly operation: Operation | null;
  readonly ranks: readonly Member[];
  readonly last_rank: Figure;
}

export type VendorTime = "transit_us" | "wait_us" | "synchronization_us" | "idle_us";

export interface Vendor {
  readonly ranks: readonly (Readonly<Record<VendorTime, Figure>> & { readonly rank: number })[];
}

export type Call = readonly [
  operation: number,
  kind: string | null,
  start_us: number,
  duration_us: number,
  wait_us: Figure,
  transfer_us: Figure,
  last_rank: Figure,
];

export interface Lanes extends Paged {
  readonly start_us: Figure;
  readonly end_us: Figure;
  readonly lanes: readonly { readonly rank: number; readonly calls: readonly Call[] }[];
  readonly reduced: boolean;
}

export interface Links extends Logged {
  readonly links: Readonly<Record<"src" | "dst" | "transport", readonly number[]>> &
    Readonly<Record<"bytes" | "time_us" | "gb_per_s", readonly Figure[]>>;
  readonly ranks: readonly number[];
  readonly differences?: Readonly<Record<"bytes" | "time_us" | "gb_per_s", readonly Figure[]>>;
  readonly unrecorded_ranks: readonly number[];
  readonly transports: readonly {
    readonly transport: string | null;
    readonly link_count: number;
    readonly bytes: Figure;
    readonly min_gb_per_s: Figure;
    readonly median_gb_per_s: Figure;
    readonly max_gb_per_s: Figure;
  }[];
}

export interface SizeClass {
  readonly transport: string | null;
  readonly kind: string | null;
  readonly bytes: number;
  readonly count: number;
  readonly time_us: number;
  readonly gb_per_s: number;
}

export interface Sizes {
  readonly sizes: readonly SizeClass[];
}

export interface Check {
  readonly kind: string;
  readonly state: "raised" | "minor" | "clear" | "uncompared" | "unrecorded";
  readonly stake_us: Figure;
  readonly step_share: Figure;
  readonly worst_operation: Figure;
  readonly title: string;
  readonly message: string;
  readonly advice: string | null;
}

export interface Achieved {
  readonly kind: string;
  readonly group_kind: string | null;
  readonly rank_count: number;
  readonly operations: number;
  readonly bytes: number;
  readonly gb_per_s: number;
  readonly benchmark_gb_per_s: Figure;
  readonly of_benchmark: Figure;
  readonly path: string | null;
  readonly message: string | null;
}

export interface Checks extends Logged {
  readonly checks: readonly Check[];
  readonly benchmark: readonly Achieved[] | null;
}
