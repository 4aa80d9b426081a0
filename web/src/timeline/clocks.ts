import { ask, keyOf } from "../data/source";
import type { RankLanes } from "../data/timeline";
import { parseSpot, rankOfLane, type Spot, spotText } from "./choices";
import { lengthOf, panned, periodText, spanning, timeAt, xOf } from "./period";
import type { Scene } from "./scene";

/** Clocks drift, so the offset would not do: the ends of the rank's capture on both clocks give the exact map. */
async function onOtherClock(spot: Spot, align: string): Promise<Spot | null> {
  const captureOn = async (clock: string) => {
    const lanes = await ask<RankLanes>(
      keyOf("timeline/lanes", { rank: rankOfLane(spot.lane), align: clock }),
    );
    return spanning([{ from: lanes.start_us, to: lanes.end_us }]);
  };
  const [before, after] = await Promise.all([captureOn(align), captureOn(align ? "" : "0")]);
  if (!before || !after || !lengthOf(before)) return null;
  const at = timeAt({ ...after, width: 1 }, xOf({ ...before, width: 1 }, spot.at));
  return { ...spot, at };
}

/** Turns the alignment on or off. The selected event stays selected, and in its place in the view. */
export async function switchClocks({ place, align, period, go }: Scene): Promise<void> {
  const spot = parseSpot(place.event);
  const moved = spot && (await onOtherClock(spot, align).catch(() => null));
  const shift = spot && moved ? moved.at - spot.at : 0;
  go({
    align: align ? "" : "0",
    area: "",
    event: moved ? spotText(moved) : "",
    window: place.window && periodText(panned(period, shift / lengthOf(period))),
  });
}
