/** The strips that are stacked from top to bottom: headings of ranks, their lanes, and what stands in for lanes. */
import type { Message } from "../data/answers";
import type { Lane } from "../data/timeline";
import { rankOfLane } from "./choices";
import type { Readings } from "./useRanks";

export const ROW_HEIGHT = 18;
export const LANE_PADDING = 2;
const LINE_HEIGHT = ROW_HEIGHT + 2 * LANE_PADDING;
const HEADING_HEIGHT = 26;
const COUNTER_HEIGHT = 36;
/** Tall, so that few unread ranks are in sight, and so read, at a time. */
const UNREAD_HEIGHT = 240;
const MOST_MESSAGES = 4;
/** Deeper lanes, such as Python's stacks, begin folded. */
const MOST_OPEN_ROWS = 12;
/** Among the flipped, this stands for every rank. */
export const ALL_RANKS = "all";

type Content =
  | { readonly kind: "path" }
  | { readonly kind: "heading"; readonly rank: number; readonly isOpen: boolean }
  | { readonly kind: "message"; readonly rank: number; readonly entry: Message; readonly isWarning: boolean }
  /** A rank or a pinned lane that is unread, unreadable or empty. */
  | { readonly kind: "gap"; readonly rank: number; readonly pin?: string }
  | {
      readonly kind: "lane";
      readonly rank: number;
      readonly lane: Lane;
      readonly rows: number;
      /** Null when there is nothing to fold. */
      readonly isOpen: boolean | null;
    };

type Sized = Content & { readonly key: string; readonly height: number };
export type Track = Sized & { readonly top: number };
export type LaneTrack = Extract<Track, { kind: "lane" }>;

/** The ranks and lanes that the user has folded, or opened if they begin folded. */
export type Flipped = ReadonlySet<string>;

const isRankOpen = (flipped: Flipped, rank: number) => flipped.has(ALL_RANKS) === flipped.has(`${rank}`);
export const heightOf = (tracks: readonly Track[]) =>
  (tracks.at(-1)?.top ?? 0) + (tracks.at(-1)?.height ?? 0);
export const isLane = (track: Track): track is LaneTrack => track.kind === "lane";

const isLaneOpen = (flipped: Flipped, lane: Lane) =>
  (lane.rows ?? 0) > MOST_OPEN_ROWS === flipped.has(lane.lane);

function stacked(parts: readonly Sized[]): Track[] {
  let bottom = 0;
  return parts.map((part) => {
    bottom += part.height;
    return { ...part, top: bottom - part.height };
  });
}

function laneTrack(rank: number, lane: Lane, flipped: Flipped, hasPlanes: boolean): Sized {
  const allRows = Math.max(lane.rows ?? 1, 1);
  const isOpen = allRows > 1 || hasPlanes ? isLaneOpen(flipped, lane) : null;
  const rows = isOpen ? allRows : 1;
  const height =
    lane.kind === "counter" && lane.min !== lane.max ? COUNTER_HEIGHT : rows * ROW_HEIGHT + 2 * LANE_PADDING;
  return { kind: "lane", key: lane.lane, height, rank, lane, rows, isOpen };
}

function groupLaneOf(plane: Lane, lanes: readonly Lane[]): Lane | undefined {
  if (plane.kind !== "plane" || plane.group === null) return undefined;
  return lanes.find(({ kind, group }) => kind === "group" && group === plane.group);
}

function tracksOfRank(rank: number, readings: Readings, flipped: Flipped): Sized[] {
  const isOpen = isRankOpen(flipped, rank);
  const heading: Sized = { kind: "heading", key: `${rank}`, height: HEADING_HEIGHT, rank, isOpen };
  if (!isOpen) return [heading];
  const { warnings = [], notes = [], lanes = [] } = readings.get(rank)?.data ?? {};
  const messages = [...warnings, ...notes].slice(0, MOST_MESSAGES).map((entry, index): Sized => {
    const isWarning = index < warnings.length;
    return { kind: "message", key: `${rank} says ${index}`, height: LINE_HEIGHT, rank, entry, isWarning };
  });
  if (!lanes.length) {
    const height = readings.has(rank) ? 2 * LINE_HEIGHT : UNREAD_HEIGHT;
    return [heading, ...messages, { kind: "gap", key: `${rank} gap`, height, rank }];
  }
  const owners = lanes.map((lane) => groupLaneOf(lane, lanes));
  const shown = lanes.filter((_, index) => !owners[index] || isLaneOpen(flipped, owners[index]));
  return [
    heading,
    ...messages,
    ...shown.map((lane) => laneTrack(rank, lane, flipped, owners.includes(lane))),
  ];
}

export function rankTracks(ranks: readonly number[], readings: Readings, flipped: Flipped): Track[] {
  return stacked(ranks.flatMap((rank) => tracksOfRank(rank, readings, flipped)));
}

export function laneNamed(readings: Readings, name: string): Lane | undefined {
  return readings.get(rankOfLane(name))?.data?.lanes.find(({ lane }) => lane === name);
}

export function pinnedTracks(
  pins: readonly string[],
  readings: Readings,
  flipped: Flipped,
  hasPath: boolean,
): Track[] {
  const lanes = pins.map((pin): Sized => {
    const [rank, lane] = [rankOfLane(pin), laneNamed(readings, pin)];
    return lane
      ? laneTrack(rank, lane, flipped, false)
      : { kind: "gap", key: pin, height: LINE_HEIGHT, rank, pin };
  });
  return stacked(hasPath ? [{ kind: "path", key: "path", height: HEADING_HEIGHT }, ...lanes] : lanes);
}

/** The flips under which a row of a lane is shown. */
export function unfolding(flipped: Flipped, readings: Readings, name: string, row: number): Flipped {
  const next = new Set(flipped);
  const flip = (key: string) => next.delete(key) || next.add(key);
  const [rank, lane] = [rankOfLane(name), laneNamed(readings, name)];
  const owner = lane && groupLaneOf(lane, readings.get(rank)?.data?.lanes ?? []);
  if (!isRankOpen(flipped, rank)) flip(`${rank}`);
  if (owner && !isLaneOpen(flipped, owner)) flip(owner.lane);
  if (lane && row > 0 && !isLaneOpen(flipped, lane)) flip(name);
  return next;
}

/** The tracks that reach between two heights. */
export function tracksBetween(tracks: readonly Track[], top: number, bottom: number): Track[] {
  let [first, end] = [0, tracks.length];
  while (first < end) {
    const middle = (first + end) >> 1;
    const track = tracks[middle];
    if (track && track.top + track.height <= top) first = middle + 1;
    else end = middle;
  }
  while ((tracks[end]?.top ?? bottom) < bottom) end++;
  return tracks.slice(first, end);
}
