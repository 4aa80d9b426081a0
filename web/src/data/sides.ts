/** Which of the opened profiles is shown, and what it is compared with. */
import { createContext } from "preact";
import { useContext, useMemo, useRef } from "preact/hooks";
import type { Place } from "./place";
import { keyOf, type Query } from "./source";
import { type Answer, useAnswer } from "./useAnswer";

export interface Sides {
  /** Of the opened profiles; the others are places in it. */
  readonly names: readonly string[];
  readonly shown: number;
  readonly baseline: number | null;
  readonly baselineStep: string;
}

/** Until the user chooses, the baseline is the first other profile. */
export function sidesOf(names: readonly string[], place: Place): Sides {
  const known = (text: string) => (/^\d+$/.test(text) && Number(text) < names.length ? Number(text) : null);
  const shown = known(place.profile) ?? 0;
  const usual = place.baseline === "" ? known(shown ? "0" : "1") : null;
  return { names, shown, baseline: known(place.baseline) ?? usual, baselineStep: place.baseline_step };
}

export const CurrentSides = createContext<Sides>({ names: [], shown: 0, baseline: null, baselineStep: "" });

/** Null without a baseline. */
export function differenceKey({ baseline, baselineStep }: Sides, route: string, query: Query): string | null {
  return baseline === null
    ? null
    : keyOf(`difference/${route}`, { baseline, baseline_step: baselineStep, ...query });
}

/** An answer with its differences, where there is a baseline and a `query`. The two change together. */
export function useCompared<T, D>(
  key: string | null,
  route: string,
  query: Query | null,
  join: (shown: T, difference: D) => T,
): Answer<T> {
  const sides = useContext(CurrentSides);
  const shown = useAnswer<T>(key);
  const difference = useAnswer<D>(key === null || query === null ? null : differenceKey(sides, route, query));
  const loading = shown.loading || difference.loading;
  const joined = useMemo(
    () => (!loading && shown.data && difference.data ? join(shown.data, difference.data) : shown.data),
    [loading, shown.data, difference.data],
  );
  const previous = useRef<T | undefined>(undefined);
  if (!loading) previous.current = joined;
  return { data: previous.current, error: shown.error ?? difference.error, loading };
}
