/** The answers of the Network view, as docs/incast.md describes them. */
import type { Figure, Logged } from "./answers";

export type Grade = "harmless" | "absorbed" | "pfc_likely" | "confirmed";
export type Case = "npu_incast" | "switch_one_group" | "switch_multi_group";
export type Quality = "measured" | "modelled" | "mixed";

/** What an episode and a series of them both have. */
export interface Crowding {
  readonly id: number;
  readonly case: Case;
  readonly hop: number;
  /** A rank, or a switch's name. */
  readonly target: number | string;
  readonly place: string;
  readonly grade: Grade;
  readonly uncertain: boolean;
  readonly senders: readonly number[];
  readonly group_labels: readonly string[];
  readonly load: Figure;
  readonly pause_us: Figure;
}

export interface Episode extends Crowding {
  readonly series: number;
  readonly step: Figure;
  readonly start_us: number;
  readonly duration_us: number;
  readonly receivers: readonly number[];
  readonly victims: readonly number[] | null;
  /** Why it is uncertain. */
  readonly doubt: string | null;
  readonly backlog_bytes: Figure;
  readonly quality: Quality;
  readonly counters: "unchecked" | "pauses_seen" | "handled_by_ecn" | "contradicted";
  readonly lanes: readonly { readonly rank: number; readonly lane: string }[];
}

export interface Series extends Crowding {
  readonly episodes: number;
  readonly per_step: Figure;
  readonly worst: number;
}

/** A cable in one direction: twice its node's id towards the parent, and one more away from it. */
export interface Hop {
  readonly hop: number;
  readonly peak_load: Figure;
  readonly grade: Grade;
  readonly episodes: number;
}

export interface FabricNode {
  readonly id: number;
  readonly kind: "card" | "switch";
  readonly name: string | null;
  readonly rank: Figure;
  readonly host: Figure;
  readonly host_name: string | null;
  readonly device: Figure;
  readonly port: string | null;
  readonly parent: Figure;
  readonly gbps: Figure;
  readonly cables: Figure;
}

export interface Topology {
  readonly assumed: string | null;
  readonly speed_assumed: boolean;
  readonly unplaced: readonly number[];
  readonly description: string;
  readonly nodes: readonly FabricNode[];
}

export interface Port {
  readonly host: string | null;
  readonly interface: string | null;
  readonly device: Figure;
  readonly rank: Figure;
  readonly pauses_received: Figure;
  readonly pauses_sent: Figure;
  readonly cnps_received: Figure;
  readonly cnps_sent: Figure;
  readonly retransmissions: Figure;
  readonly paused_us: Figure;
  readonly reading: string | null;
  readonly unexplained: boolean | null;
}

export interface Counters {
  readonly verdict: string;
  readonly advice: readonly string[];
  readonly ports: readonly Port[];
}

export interface Incast extends Logged {
  readonly verdict: string;
  readonly flows: {
    readonly count: number;
    readonly measured: number;
    readonly modelled: number;
    readonly bytes: number;
    readonly unsized_operations: number;
    readonly unplaced_operations: number;
  };
  readonly harmless_count: number;
  readonly series_count: number;
  readonly episodes: readonly Episode[];
  readonly series: readonly Series[];
  readonly hops: readonly Hop[];
  readonly topology: Topology;
  readonly counters: Counters | null;
}

export type Point = readonly [us: number, value: number];

export interface Queue {
  readonly hop: number;
  readonly name: string;
  readonly cables: number;
  readonly points: readonly Point[];
  readonly pause_count: number;
  readonly paused_us: Figure;
  readonly pauses_merged: boolean;
  readonly pauses: readonly (readonly [from: number, to: number])[];
}

export interface Flow {
  readonly src: number;
  readonly dst: number;
  readonly bytes: number;
  readonly start_us: number;
  readonly duration_us: number;
  readonly group_label: string | null;
  readonly operation: string | null;
  readonly quality: Quality;
  readonly role: "contributor" | "victim";
  readonly delay_us: Figure;
}

export interface EpisodeDetail extends Episode {
  readonly advice: string;
  readonly capacity_gb_per_s: Figure;
  /** Each rate holds until the next point. */
  readonly offered: readonly Point[];
  readonly xoff_bytes: Figure;
  readonly xon_bytes: Figure;
  readonly queues: readonly Queue[];
  readonly queue_count: number;
  /** The queues and pauses hold until then. */
  readonly queues_end_us: Figure;
  readonly capped: boolean;
  readonly flow_count: number;
  readonly flows: readonly Flow[];
}

export interface OneEpisode {
  readonly episode: EpisodeDetail;
}
