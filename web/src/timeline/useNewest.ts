import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, keyOf, type Query } from "../data/source";
import { useForgetting } from "../data/useAnswer";

interface Outcome<Q, T> {
  readonly query: Q;
  readonly data?: T;
  readonly error?: Error;
}

/**
 * For questions that change with every frame. One is under way at a time and then the newest is asked, so the
 * server never works through a queue of stale ones, and answers cannot overtake each other.
 */
export function useNewest<Q extends Query, T>(route: string, query: Q | null) {
  const [outcome, setOutcome] = useState<Outcome<Q, T> | null>(null);
  const isAsking = useRef(false);
  const key = query && keyOf(route, query);
  const isDue = key !== null && key !== (outcome && keyOf(route, outcome.query));
  useForgetting(() => setOutcome(null));
  useLayoutEffect(() => {
    if (!query || !key || !isDue || isAsking.current) return;
    const settle = (result: Omit<Outcome<Q, T>, "query">) => {
      isAsking.current = false;
      setOutcome({ query, ...result });
    };
    isAsking.current = true;
    ask<T>(key).then(
      (data) => settle({ data }),
      (error: Error) => settle({ error }),
    );
  }, [key, outcome]);
  return { outcome, isDue };
}
