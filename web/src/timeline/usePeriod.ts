import { useEffect, useRef, useState } from "preact/hooks";
import type { Go } from "../data/place";
import { confined, type Period, parsePeriod, periodText } from "./period";

const REST_MS = 200;

export type Move = (change: (period: Period) => Period) => void;

/**
 * The period in view. `move` shows another at once, and rewrites the current entry of the history when the moving
 * rests. The `go` that is returned does so first, so that Back returns to what was seen.
 */
export function usePeriod(inUrl: string, whole: Period, go: Go): readonly [Period, Move, Go] {
  const [, redraw] = useState({});
  const moved = useRef<Period | null>(null);
  const timer = useRef(0);
  const resting = useRef({ period: whole, whole });
  resting.current = { period: parsePeriod(inUrl) ?? whole, whole };

  const drop = () => {
    clearTimeout(timer.current);
    moved.current = null;
  };
  const save = () => {
    if (!moved.current) return;
    resting.current.period = moved.current;
    go({ window: periodText(moved.current) }, "replace");
    drop();
  };
  useEffect(() => {
    addEventListener("popstate", drop);
    return () => {
      removeEventListener("popstate", drop);
      drop();
    };
  }, []);
  const move: Move = (change) => {
    const next = confined(change(moved.current ?? resting.current.period), resting.current.whole);
    // Rounded as the URL will round it, or saving would ask the server once more.
    moved.current = parsePeriod(periodText(next));
    clearTimeout(timer.current);
    timer.current = setTimeout(save, REST_MS);
    redraw({});
  };
  const saveAndGo: Go = (change, how) => {
    save();
    go(change, how);
  };
  return [moved.current ?? resting.current.period, move, saveAndGo];
}
