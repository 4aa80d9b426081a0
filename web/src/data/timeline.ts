/** The answers of docs/timeline-routes.md. */
import type { Figure, Logged } from "./answers";

export interface Group {
  readonly id: number;
  readonly kind: string | null;
  readonly name: string | null;
  readonly members: readonly number[];
  /** Those of them that were captured. */
  readonly ranks: readonly number[];
  readonly used: boolean;
  readonly cross_host: boolean | null;
}

export interface Capture {
  readonly ranks: readonly number[];
  readonly groups: readonly Group[];
  readonly steps: readonly { readonly step: Figure; readonly start_us: Figure; readonly end_us: Figure }[];
}

export type LaneKind = "host" | "runtime" | "stream" | "overlap" | "group" | "plane" | "counter";

export interface Lane {
  readonly lane: string;
  readonly kind: LaneKind;
  readonly name: string;
  readonly group: Figure;
  readonly rows?: number;
  readonly count: number;
  readonly min?: number;
  readonly max?: number;
}

export interface RankLanes extends Logged {
  readonly host: string | null;
  readonly offset_us: Figure;
  readonly start_us: Figure;
  readonly end_us: Figure;
  readonly event_count: number;
  readonly lanes: readonly Lane[];
}

/** Its lists are flat, with three numbers to an item. */
export interface LaneSpans {
  readonly lane: string;
  readonly rows?: readonly { readonly spans: readonly number[]; readonly density: readonly number[] }[];
  readonly values?: readonly number[];
}

export interface Spans {
  readonly names: readonly string[];
  readonly lanes: readonly LaneSpans[];
}

export interface TimelineEvent {
  readonly lane: string;
  readonly row?: Figure;
  readonly name: string;
  readonly start_us: number;
  readonly duration_us?: Figure;
  readonly value?: number;
}

export interface Member {
  readonly rank: number;
  readonly lane: string;
  readonly start_us: number;
  readonly duration_us: number;
  readonly wait_us: Figure;
  readonly last: boolean;
}

export interface Collective {
  readonly kind: string;
  readonly group: Figure;
  readonly transfer_us: Figure;
  /** How many members were not captured. */
  readonly absent: number;
  /** One of those, if it came last. */
  readonly awaited: Figure;
  readonly members: readonly Member[];
}

export interface Found {
  readonly event: TimelineEvent | null;
}

export interface EventDetails extends Found {
  readonly details?: readonly { readonly key: string; readonly value: string }[];
  readonly links?: readonly TimelineEvent[];
  readonly collective?: Collective | null;
}

export interface Matches extends Found {
  readonly count: number;
}

export interface RangeTotals {
  readonly count: number;
  readonly name_count: number;
  readonly names: readonly {
    readonly name: string;
    readonly count: number;
    readonly total_us: number;
    readonly mean_us: number;
    readonly max_us: number;
  }[];
}

export interface FindingScene {
  readonly ranks: readonly number[];
  readonly culprits: readonly number[];
  readonly from_us: Figure;
  readonly to_us: Figure;
  readonly lanes: readonly string[];
}

export interface Segment {
  readonly rank: Figure;
  readonly kind: "work" | "transfer" | "absent";
  readonly start_us: number;
  readonly end_us: number;
}

export interface CriticalPath {
  readonly segments: readonly Segment[];
  readonly ranks: readonly { readonly rank: number; readonly share: number }[];
}
