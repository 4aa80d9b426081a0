/** The server's answers, as docs/server.md describes them. A figure that is unknown is null. */

export type Figure = number | null;

export const AXES = ["pp", "tp", "cp", "dp", "ep", "moe_tp"] as const;
export type Axis = (typeof AXES)[number];

export type FigureKey =
  | "preparing_us"
  | "computing_us"
  | "pure_computing_us"
  | "comm_overlapped_us"
  | "comm_not_overlapped_us"
  | "communication_us"
  | "free_us"
  | "stage_us"
  | "bubble_us"
  | "total_us"
  | "computing_ratio"
  | "comm_ratio";

export interface Message {
  readonly kind?: string;
  readonly path: string | null;
  readonly message: string;
}

export interface Logged {
  readonly notes: readonly Message[];
  readonly warnings: readonly Message[];
}

export type View = "summary" | "communication" | "network" | "timeline" | "benchmark" | "experts";

export interface Status {
  readonly state: "reading" | "ready" | "failed";
  readonly done_bytes: number;
  readonly total_bytes: number;
  readonly error: string | null;
  readonly paths: readonly string[];
  readonly baselines: readonly string[];
  readonly views: readonly View[];
}

export type Strategy = Readonly<Record<Axis, Figure>> & {
  readonly order: string;
  readonly text: string;
  readonly source: "profile" | "inferred" | "user" | "saved";
  readonly fits: boolean | null;
  readonly ambiguous: boolean;
};

export interface Info extends Logged {
  readonly info: {
    readonly format: string;
    readonly rank_count: number;
    readonly world_size: Figure;
    readonly steps: readonly Figure[];
    readonly data_bytes: number;
    readonly duration_us: Figure;
  };
  readonly strategy: Strategy | null;
  readonly strategy_text: string;
  readonly recorded: Readonly<Partial<Record<Axis, Figure>>> | null;
  readonly orders: readonly string[];
}

export interface StrategyCheck {
  readonly valid: boolean;
  readonly message: string | null;
  readonly overrides_recorded: boolean;
  readonly warning: string | null;
}

export interface Evidence {
  readonly kind: string;
  readonly message: string;
  readonly measured_us?: Figure;
  readonly reference_us?: Figure;
  readonly measured_gb_per_s?: Figure;
  readonly reference_gb_per_s?: Figure;
  /** Of an overload: how many times the capacity, and the switch or else the rank where it is. */
  readonly load?: Figure;
  readonly switch?: string | null;
  readonly dst?: Figure;
}

export interface Finding {
  readonly kind: string;
  readonly title: string;
  readonly ranks: readonly number[];
  readonly gain_us: Figure;
  readonly gain_share: Figure;
  readonly gain_is_rough: boolean;
  readonly gain_is_ceiling: boolean;
  readonly gain_text: string;
  readonly steps: readonly number[] | null;
  readonly confidence: "low" | "medium" | "high";
  readonly evidence: readonly Evidence[];
  readonly advice: string;
}

export interface Verdict extends Logged {
  readonly verdict: string;
  readonly findings: readonly Finding[];
  readonly replay: { readonly message: string; readonly joint_gain_us: Figure } | null;
}

/** The one side of a comparison that has a rank or a group; null for both. */
export type OnlyIn = "shown" | "baseline" | null;

export interface Stage {
  readonly pipeline_stage: number;
  readonly stage_us: Figure;
  readonly bubble_us: Figure;
}

export interface Figures {
  readonly ranks: readonly number[];
  readonly devices: readonly Figure[];
  readonly hosts: readonly (string | null)[];
  readonly pipeline_stages: readonly Figure[];
  readonly figures: Readonly<Record<FigureKey, readonly Figure[]>>;
  /** These three in a comparison. */
  readonly only_in?: readonly OnlyIn[];
  readonly differences?: Figures["figures"];
  readonly stage_differences?: readonly Stage[];
}

export interface Layout {
  readonly world_size: number;
  readonly coordinates: Readonly<Partial<Record<Axis, readonly number[]>>>;
  readonly groups: Readonly<Partial<Record<Axis, readonly number[]>>>;
}

export interface Metric {
  readonly key: string;
  readonly figure: FigureKey;
  readonly reduction: "own" | "max" | "min" | "range" | "sum_of_max";
  readonly values: readonly Figure[];
  readonly differences?: readonly Figure[];
}

export interface Grid {
  readonly rows: number;
  readonly columns: number;
  readonly cell_of_rank: readonly number[];
  readonly cells: { readonly row: readonly number[]; readonly column: readonly number[] };
  readonly metrics: readonly Metric[];
}

export interface Advice {
  readonly advice: readonly { readonly message: string }[];
  readonly message: string | null;
  readonly stages: readonly Stage[];
}

export type OperatorKind = "computing" | "communication";
export type Operator = Readonly<Record<string, string | Figure>>;

export type Operators = Readonly<Partial<Record<OperatorKind, readonly Operator[]>>> & {
  readonly total: number;
  readonly span_us: Figure;
  readonly comm_overlapped_us: Figure;
  readonly comm_not_overlapped_us: Figure;
  readonly cores: readonly {
    readonly core: string | null;
    readonly count: number;
    readonly duration_us: Figure;
    readonly utilization: Figure;
  }[];
};
