/** Finds what is drawn at a place, from the pictures alone. */
import type { TimelineEvent } from "../data/timeline";
import { type Spot, spotOf } from "./choices";
import { eachTriple } from "./paintLanes";
import { clamp, lengthOf, periodOf, type Scale, timeAt, xOf } from "./period";
import { isLane, LANE_PADDING, type LaneTrack, ROW_HEIGHT, type Track } from "./tracks";
import type { Pane } from "./usePane";
import type { Picture, Pictures } from "./usePictures";

/** So many pixels beside an event still count as on it. */
const REACH = 3;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export type Drawn =
  | { readonly kind: "event"; readonly event: TimelineEvent }
  | { readonly kind: "density"; readonly count: number; readonly percent: number }
  | { readonly kind: "value"; readonly min: number; readonly max: number };

export function trackAt(
  panes: readonly Pane[],
  y: number,
): { readonly track: Track; readonly row: number } | null {
  const pane = panes.find(({ top, bottom }) => y >= top && y < bottom);
  const depth = y - (pane?.origin ?? 0);
  const track = pane?.inSight.find(({ top, height }) => depth >= top && depth < top + height);
  if (!track) return null;
  const row = Math.floor((depth - track.top - LANE_PADDING) / ROW_HEIGHT);
  return { track, row: isLane(track) ? clamp(row, 0, track.rows - 1) : 0 };
}

/** The lanes in sight that reach between two heights. */
export function lanesBetween(panes: readonly Pane[], top: number, bottom: number): string[] {
  const tracks = panes.flatMap((pane) => {
    const [from, to] = [Math.max(top, pane.top) - pane.origin, Math.min(bottom, pane.bottom) - pane.origin];
    return from > to
      ? []
      : pane.inSight.filter((track) => track.top <= to && track.top + track.height > from);
  });
  return [
    ...new Set(
      tracks.filter((track) => isLane(track) && track.lane.kind !== "counter").map(({ key }) => key),
    ),
  ];
}

function eventsOf(picture: Picture | undefined, row: number): TimelineEvent[] {
  const events: TimelineEvent[] = [];
  if (!picture) return events;
  eachTriple(picture.rows?.[row]?.spans ?? [], (start_us, duration_us, index) =>
    events.push({ lane: picture.lane, row, name: picture.names[index] ?? "", start_us, duration_us }),
  );
  return events;
}

function distanceTo(event: TimelineEvent, time: number): number {
  const { from, to } = periodOf(event);
  return Math.max(from - time, time - to, 0);
}

function nearest(events: readonly TimelineEvent[], time: number): TimelineEvent | undefined {
  let best = events[0];
  for (const event of events) if (best && distanceTo(event, time) < distanceTo(best, time)) best = event;
  return best;
}

/** What is there, and the spot by which the server finds it. */
export function drawnAt(
  picture: Picture,
  row: number,
  scale: Scale,
  x: number,
): (Drawn & { spot: Spot }) | null {
  const at = timeAt(scale, x);
  const within = (REACH * lengthOf(scale)) / scale.width;
  const spot = { lane: picture.lane, row, at, within };
  const pixel = Math.floor(xOf(picture.scale, at));
  let found: (Drawn & { spot: Spot }) | null = null;
  eachTriple(picture.values ?? [], (sampled, min, max) => {
    if (sampled <= pixel) found = { kind: "value", min, max, spot };
  });
  const event = nearest(eventsOf(picture, row), at);
  let distance = event ? (distanceTo(event, at) / within) * REACH : Number.POSITIVE_INFINITY;
  if (event && distance <= REACH) found = { kind: "event", event, spot: spotOf(event) };
  eachTriple(picture.rows?.[row]?.density ?? [], (filled, count, percent) => {
    if (Math.abs(filled - pixel) >= Math.min(distance, REACH)) return;
    distance = Math.abs(filled - pixel);
    found = { kind: "density", count, percent, spot };
  });
  return found;
}

/** The drawn event that lies `across` events on in its row, or nearest in the next row `down` that has any. */
export function neighbourOf(
  from: TimelineEvent | null,
  [across, down]: readonly [number, number],
  lanes: readonly LaneTrack[],
  pictures: Pictures,
  scale: Scale,
): TimelineEvent | undefined {
  const rows = lanes.flatMap(({ key, rows }) => Array.from({ length: rows }, (_, row) => ({ key, row })));
  const here = rows.findIndex(({ key, row }) => key === from?.lane && row === (from.row ?? 0));
  if (from && across) {
    const events = eventsOf(pictures.get(from.lane), from.row ?? 0);
    return across > 0
      ? events.find(({ start_us }) => start_us > from.start_us)
      : events.filter(({ start_us }) => start_us < from.start_us).at(-1);
  }
  const time = from ? spotOf(from).at : timeAt(scale, scale.width / 2);
  for (const { key, row } of down < 0 && here >= 0 ? rows.slice(0, here).reverse() : rows.slice(here + 1)) {
    const event = nearest(eventsOf(pictures.get(key), row), time);
    if (event) return event;
  }
  return undefined;
}
