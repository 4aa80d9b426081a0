import type { Figure } from "../data/answers";
import type { Go, Place } from "../data/place";
import type { Capture, Group, TimelineEvent } from "../data/timeline";
import type { Period } from "./period";
import type { Flipped } from "./tracks";
import type { Move } from "./usePeriod";
import type { Readings } from "./useRanks";

/** What all parts of the Timeline look at, and how they change it. */
export interface Scene {
  readonly capture: Capture;
  readonly groups: ReadonlyMap<Figure, Group>;
  /** Only those that have operations. */
  readonly groupsOfRank: ReadonlyMap<number, readonly Group[]>;
  readonly readings: Readings;
  readonly ranks: readonly number[];
  readonly pins: readonly string[];
  readonly flipped: Flipped;
  /** As the routes take it: "0", or empty for aligned clocks. */
  readonly align: string;
  readonly whole: Period;
  readonly period: Period;
  readonly place: Place;
  readonly go: Go;
  readonly move: Move;
  /** Selects an event, and brings it into view. */
  readonly reveal: (event: TimelineEvent, how?: "replace") => void;
}
