/** Turns what another view asks to see, `place.focus`, into ranks, pins, a period and a selection. */
import type { OneEpisode } from "../data/network";
import type { Place } from "../data/place";
import { ask, keyOf } from "../data/source";
import type { EventDetails, FindingScene, Found } from "../data/timeline";
import { rankList } from "../ui/format";
import { MOST_LANES, spotOf, spotText } from "./choices";
import { type Period, padded, periodOf, periodText, spanning } from "./period";
import { ALL_RANKS } from "./tracks";

/** Whatever an earlier visit left would hide what is asked for. */
export const AFRESH = {
  focus: "",
  ranks: "",
  culprits: "",
  pins: "",
  flip: "",
  window: "",
  align: "",
  event: "",
  area: "",
  find: "",
  match: "",
};

/** An event, with all members if it is a collective. */
export function periodOfDetails({ event, collective }: EventDetails): Period | null {
  return event && spanning([event, ...(collective?.members ?? [])].map(periodOf));
}

async function ofFinding(index: string): Promise<Partial<Place>> {
  const scene = await ask<FindingScene>(keyOf("timeline/finding", { index }));
  const period = spanning([{ from: scene.from_us, to: scene.to_us }]);
  return {
    ranks: rankList(scene.ranks, undefined, ","),
    culprits: scene.culprits.join(),
    pins: scene.lanes.join(),
    window: period ? periodText(padded(period, 0.1)) : "",
  };
}

/** The ranks are folded, so that only the pinned lanes show. */
async function ofEpisode(id: string): Promise<Partial<Place>> {
  const { episode } = await ask<OneEpisode>(keyOf("incast/episode", { id }));
  const lanes = episode.lanes.slice(0, MOST_LANES);
  const ranks = [...new Set(lanes.map(({ rank }) => rank))].sort((a, b) => a - b);
  const period = spanning([episode, ...episode.flows].map(periodOf));
  return {
    ranks: rankList(ranks, undefined, ","),
    pins: lanes.map(({ lane }) => lane).join(),
    flip: ALL_RANKS,
    window: period ? periodText(padded(period, 0.25)) : "",
  };
}

function ofEvent(rank: string, found: EventDetails, margin: number): Partial<Place> | null {
  const period = periodOfDetails(found);
  if (!found.event || !period) return null;
  return {
    ranks: rank,
    pins: found.collective?.members.map(({ lane }) => lane).join() ?? "",
    event: spotText(spotOf(found.event)),
    window: periodText(padded(period, margin)),
  };
}

/** Null when the timeline has no such thing. */
export async function placeOfFocus(focus: string): Promise<Partial<Place> | null> {
  const [kind, subject = "", time, ...name] = focus.split(":");
  if (kind === "finding") return ofFinding(subject);
  if (kind === "episode") return ofEpisode(subject);
  if (kind === "op")
    return ofEvent(
      subject,
      await ask<EventDetails>(keyOf("timeline/operation", { rank: subject, start_us: time })),
      0.25,
    );
  if (kind !== "name") return null;
  const query = { rank: subject, name: name.join(":"), duration_us: time };
  return ofEvent(subject, await ask<Found>(keyOf("timeline/operator", query)), 2);
}
