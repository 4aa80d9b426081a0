import { useMemo, useRef } from "preact/hooks";
import type { CriticalPath, LaneSpans, Spans } from "../data/timeline";
import { MOST_LANES } from "./choices";
import { lengthOf, type Scale } from "./period";
import { useNewest } from "./useNewest";

const MOST_PIXELS = 8192;
/** Asked for beyond either edge, so that a pan uncovers what is there already. */
const MARGIN_PIXELS = 200;

/** A lane as the server last reduced it. It can be drawn at any other scale until a better one comes. */
export interface Picture extends LaneSpans {
  readonly scale: Scale;
  readonly names: readonly string[];
}

export type Pictures = ReadonlyMap<string, Picture>;

/** Its pixels lie on a grid that panning does not move, or the density would shimmer. */
function sliceOf(scale: Scale, align: string) {
  const pixels = Math.min(Math.round(scale.width) + 2 * MARGIN_PIXELS, MOST_PIXELS);
  const pixel = Number(
    (((lengthOf(scale) / scale.width) * (scale.width + 2 * MARGIN_PIXELS)) / pixels).toPrecision(6),
  );
  const from = Math.floor((scale.from - (MARGIN_PIXELS * lengthOf(scale)) / scale.width) / pixel) * pixel;
  const rounded = (us: number, round: (ns: number) => number) => (round(us * 1000) / 1000).toFixed(3);
  return {
    from_us: rounded(from, Math.floor),
    to_us: rounded(from + pixels * pixel, Math.ceil),
    pixels,
    align,
  };
}

type Slice = ReturnType<typeof sliceOf>;

export function usePictures(lanes: readonly string[], scale: Scale, align: string) {
  const asked = [...new Set(lanes)].slice(0, MOST_LANES).join();
  const { outcome, isDue } = useNewest<Slice & { lanes: string }, Spans>(
    "timeline/spans",
    asked && scale.width > 0 ? { lanes: asked, ...sliceOf(scale, align) } : null,
  );
  const kept = useRef({ align, pictures: new Map<string, Picture>() });
  const pictures: Pictures = useMemo(() => {
    const all = new Map(kept.current.align === align ? kept.current.pictures : []);
    if (outcome?.data && outcome.query.align === align) {
      const { from_us, to_us, pixels } = outcome.query;
      const shared = { names: outcome.data.names, scale: { from: +from_us, to: +to_us, width: pixels } };
      for (const lane of outcome.data.lanes) {
        all.delete(lane.lane);
        all.set(lane.lane, { ...lane, ...shared });
      }
    }
    kept.current = { align, pictures: new Map([...all].slice(-MOST_LANES)) };
    return kept.current.pictures;
  }, [outcome, align]);
  return { pictures, isDue, error: outcome?.error };
}

export function usePath(isWanted: boolean, scale: Scale, align: string) {
  const { outcome, isDue } = useNewest<Slice, CriticalPath>(
    "timeline/path",
    isWanted && scale.width > 0 ? sliceOf(scale, align) : null,
  );
  const current = isWanted && outcome?.query.align === align ? outcome : null;
  return { path: current?.data, isDue, error: current?.error };
}
