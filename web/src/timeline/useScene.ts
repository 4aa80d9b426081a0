import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Go, listOf, type Place } from "../data/place";
import type { Capture, Group, TimelineEvent } from "../data/timeline";
import { rankList } from "../ui/format";
import { parseRanks, parseSpot, rankOfLane, spotOf, spotText } from "./choices";
import { type Period, padded, periodOf, periodText, revealing, spanning } from "./period";
import type { Scene } from "./scene";
import { laneNamed, unfolding } from "./tracks";
import { usePeriod } from "./usePeriod";
import { type Readings, useRanks } from "./useRanks";

/** Until a rank is read, in a profile that marks no steps. */
const SOME_PERIOD = { from: 0, to: 1000 };

function groupsByRank(groups: readonly Group[]): ReadonlyMap<number, readonly Group[]> {
  const byRank = new Map<number, Group[]>();
  for (const group of groups)
    for (const rank of group.ranks) byRank.set(rank, [...(byRank.get(rank) ?? []), group]);
  return byRank;
}

function wholeOf({ steps }: Capture, readings: Readings, align: string): Period {
  const read = [...readings.values()].flatMap((reading) => (reading.align === align && reading.data) || []);
  const all = spanning([...steps, ...read].map(({ start_us, end_us }) => ({ from: start_us, to: end_us })));
  return padded(all ?? SOME_PERIOD, 0.01);
}

/** The scene that the URL describes, and a way to say which ranks it needs read. */
export function useScene(capture: Capture, place: Place, goNow: Go) {
  const align = place.align === "0" ? "0" : "";
  const [readings, readRanks] = useRanks(align);
  const whole = useMemo(() => wholeOf(capture, readings, align), [capture, readings, align]);
  const [period, move, go] = usePeriod(place.window, whole, goNow);
  const groups = useMemo(() => new Map(capture.groups.map((group) => [group.id, group])), [capture]);
  const groupsOfRank = useMemo(() => groupsByRank(capture.groups.filter(({ used }) => used)), [capture]);
  const flipped = useMemo(() => new Set(listOf(place.flip)), [place.flip]);
  const ranks = useMemo(() => {
    const chosen = parseRanks(place.ranks, capture.ranks);
    return chosen?.length ? chosen : capture.ranks;
  }, [place.ranks, capture.ranks]);
  const pins = useMemo(() => {
    const captured = new Set(capture.ranks);
    return [...new Set(listOf(place.pins))].filter((pin) => captured.has(rankOfLane(pin)));
  }, [place.pins, capture.ranks]);

  // A selected event's rank may be unread, and only its lanes tell what is folded over the event.
  const [unfolded, setUnfolded] = useState("");
  const spot = parseSpot(place.event);
  const isLaneKnown = spot !== null && laneNamed(readings, spot.lane) !== undefined;
  useLayoutEffect(() => {
    if (!spot || unfolded === place.event || (pins.includes(spot.lane) && spot.row === 0)) return;
    go({ flip: [...unfolding(flipped, readings, spot.lane, spot.row)].join() }, "replace");
    if (isLaneKnown) setUnfolded(place.event);
  }, [place.event, isLaneKnown]);

  const reveal = (event: TimelineEvent, how?: "replace") => {
    const rank = rankOfLane(event.lane);
    const isListed = ranks.includes(rank) || pins.includes(event.lane);
    const change = {
      ranks: isListed ? place.ranks : rankList([...ranks, rank], undefined, ","),
      window: periodText(revealing(period, periodOf(event))),
      event: spotText(spotOf(event)),
      area: "",
    };
    go(change, how);
  };
  const scene: Scene = {
    capture,
    groups,
    groupsOfRank,
    readings,
    ranks,
    pins,
    flipped,
    align,
    whole,
    period,
    place,
    go,
    move,
    reveal,
  };
  return [scene, readRanks] as const;
}
