/** The answers of the Experts view's routes. */
import type { Language } from "../ui/language";
import type { Figure, Message } from "./answers";

export type Version = "profiling" | "unbalanced" | "balanced";
export type Stage = "prefill" | "decode";
export type Unit = "tokens" | "us";

export interface Listed {
  readonly version: Version;
  readonly stage: Stage | null;
  readonly names_ranks: boolean;
}

export interface MapList {
  readonly notes: readonly Message[];
  readonly warnings: readonly Message[];
  readonly maps: readonly Listed[];
}

export interface Limits {
  readonly files: number;
  readonly bytes: number;
  readonly piece_bytes: number;
}

export interface Dumps extends MapList {
  readonly may_have_hot_spots: boolean;
  /** A saved report imports nothing, and has none. */
  readonly limits?: Limits;
}

export interface Layer {
  readonly layer: number;
  readonly moe_layer: number | null;
  readonly dense: boolean;
  readonly imbalance: Figure;
  readonly max_load: Figure;
  readonly mean_load: Figure;
  readonly busiest_rank: number | null;
  readonly expert_skew: Figure;
}

export interface HotExpert {
  readonly layer: number;
  readonly expert: number;
  readonly copies: number;
  readonly rank: number | null;
  readonly visits: Figure;
  readonly times_mean: Figure;
}

export interface HotDevice {
  readonly rank: number;
  readonly visits: Figure;
  readonly times_mean: Figure;
  readonly busiest_in_layers: number;
}

export interface MapFigures {
  readonly version: Version;
  readonly stage: Stage | null;
  readonly unit: Unit;
  readonly paths: readonly string[];
  readonly layer_count: number;
  readonly dense_layers: readonly number[];
  readonly expert_count: number | null;
  readonly column_count: number;
  readonly rank_count: number | null;
  readonly imbalance: Figure;
  readonly layers: readonly Layer[];
  readonly hottest_experts: readonly HotExpert[];
  readonly hottest_devices: readonly HotDevice[];
}

interface Words {
  readonly headline: string;
  /** Of a balanced map that has one before it. */
  readonly balancing: string | null;
  readonly caveats: readonly string[];
}

export interface OneMap {
  readonly map: MapFigures;
  readonly words: Readonly<Record<Language, Words>>;
  readonly cells: {
    readonly ranks: readonly (number | null)[];
    readonly experts: readonly (number | null)[];
    readonly visits: readonly Figure[];
  };
}

/** Where a cell is in `experts` and `visits`, which have MoE layers only; -1 on the other layers. */
export function cellIndex({ map }: OneMap, layer: number, column: number): number {
  const row = map.layers[layer]?.moe_layer ?? null;
  return row === null ? -1 : row * map.column_count + column;
}
