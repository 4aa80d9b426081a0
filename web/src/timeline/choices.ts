/** What the user has chosen, as the URL spells it. */
import { listOf, numberOf } from "../data/place";
import type { Group, TimelineEvent } from "../data/timeline";
import { NANOSECOND, type Period, parsePeriod, periodOf, periodText } from "./period";

/** The most that one question may name. */
export const MOST_LANES = 256;

export const rankOfLane = (lane: string) => Number.parseInt(lane, 10);
export const laneOfGroup = (rank: number, group: Group) => `${rank}.g${group.id}`;
export const lanesOfGroup = (group: Group) => group.ranks.map((rank) => laneOfGroup(rank, group));

/** The captured ranks among a list such as "0-3,8", in its order; all for an empty one; null if it is no list. */
export function parseRanks(text: string, captured: readonly number[]): readonly number[] | null {
  const parts = text
    .replace(/\s*-\s*/g, "-")
    .split(/[\s,，]+/)
    .filter(Boolean);
  if (!parts.length) return captured;
  if (!parts.every((part) => /^\d+(-\d+)?$/.test(part))) return null;
  const ranks = parts.flatMap((part) => {
    const [first = 0, last = first] = part.split("-").map(Number);
    return captured.filter((rank) => rank >= first && rank <= last);
  });
  return [...new Set(ranks)];
}

/** Adds the lanes, or takes them off when all are pinned already. */
export function withPins(pins: readonly string[], lanes: readonly string[]): string {
  const given = new Set(lanes);
  const next = arePinned(pins, lanes) ? pins.filter((pin) => !given.has(pin)) : new Set([...pins, ...lanes]);
  return [...next].join();
}

export function arePinned(pins: readonly string[], lanes: readonly string[]): boolean {
  return lanes.length > 0 && lanes.every((lane) => pins.includes(lane));
}

/** Where an event was picked. The server finds it again from this. */
export interface Spot {
  readonly lane: string;
  readonly row: number;
  readonly at: number;
  readonly within: number;
}

/** The middle, since an event's ends may be those of its neighbours too. */
export function spotOf(event: TimelineEvent): Spot {
  const { from, to } = periodOf(event);
  return { lane: event.lane, row: event.row ?? 0, at: (from + to) / 2, within: NANOSECOND };
}

export function spotText({ lane, row, at, within }: Spot): string {
  return [lane, row, at.toFixed(3), Math.max(within, NANOSECOND).toFixed(3)].join();
}

export function parseSpot(text: string): Spot | null {
  const [lane, ...rest] = listOf(text);
  const [row, at, within] = rest.map(numberOf);
  return lane && row != null && at != null && within != null ? { lane, row, at, within } : null;
}

/** A period on some lanes. */
export interface Area extends Period {
  readonly lanes: readonly string[];
}

export function areaText(area: Area): string {
  return [periodText(area), ...area.lanes.slice(0, MOST_LANES)].join();
}

export function parseArea(text: string): Area | null {
  const period = parsePeriod(text);
  const lanes = listOf(text).slice(2);
  return period && lanes.length ? { ...period, lanes } : null;
}
