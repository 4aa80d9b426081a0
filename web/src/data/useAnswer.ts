import { useEffect, useRef, useState } from "preact/hooks";
import { addressed, ask } from "./source";

export interface Answer<T> {
  /** While a new answer is on its way this is the one before, so that nothing flickers. */
  readonly data: T | undefined;
  readonly error: Error | undefined;
  readonly loading: boolean;
}

interface Entry {
  readonly settled: Promise<void>;
  data?: unknown;
  error?: Error;
}

const MOST_KEPT = 96;
const entries = new Map<string, Entry>();
const listeners = new Set<() => void>();

function entryOf(question: string): Entry {
  const key = addressed(question);
  const entry: Entry = entries.get(key) ?? {
    settled: ask(key).then(
      (data) => {
        entry.data = data;
      },
      (error: Error) => {
        entry.error = error;
      },
    ),
  };
  // A map keeps the order of insertion, so the first key is the one used longest ago.
  entries.delete(key);
  entries.set(key, entry);
  for (const oldest of entries.keys()) {
    if (entries.size <= MOST_KEPT) break;
    entries.delete(oldest);
  }
  return entry;
}

export function prefetch(key: string): void {
  entryOf(key);
}

/** Asks everything again: after another strategy, or a failure. */
export function forgetAnswers(): void {
  entries.clear();
  for (const listener of listeners) listener();
}

/** For those who keep answers of their own. The first `forget` given stays in use. */
export function useForgetting(forget: () => void): void {
  useEffect(() => {
    listeners.add(forget);
    return () => void listeners.delete(forget);
  }, []);
}

/** A null key asks nothing. */
export function useAnswer<T>(key: string | null): Answer<T> {
  const [, redraw] = useState({});
  const previous = useRef<T | undefined>(undefined);
  const entry = key === null ? undefined : entryOf(key);
  const loading = entry !== undefined && entry.data === undefined && entry.error === undefined;
  useEffect(() => {
    let wanted = true;
    const listener = () => wanted && redraw({});
    listeners.add(listener);
    if (loading) entry?.settled.then(listener);
    return () => {
      wanted = false;
      listeners.delete(listener);
    };
  }, [entry, loading]);
  if (!loading) previous.current = entry?.data as T | undefined;
  return { data: previous.current, error: entry?.error, loading };
}
