import { useEffect, useRef, useState } from "preact/hooks";
import { ask, keyOf } from "../data/source";
import type { RankLanes } from "../data/timeline";
import { useForgetting } from "../data/useAnswer";

/** A browser opens six connections to a server, and drawing needs some of them. */
const MOST_AT_ONCE = 3;

export interface Reading {
  readonly align: string;
  readonly data?: RankLanes;
  readonly error?: Error;
}

export type Readings = ReadonlyMap<number, Reading>;

/** The lanes of the ranks read so far, and a way to say which are wanted now. Those scrolled past are never read. */
export function useRanks(align: string): readonly [Readings, (ranks: readonly number[]) => void] {
  const [readings, setReadings] = useState<Readings>(new Map());
  const [wanted, setWanted] = useState<readonly number[]>([]);
  const underWay = useRef(new Set<number>()).current;
  useForgetting(() => setReadings((known) => new Map([...known].filter(([, { error }]) => !error))));
  useEffect(() => {
    for (const rank of wanted) {
      if (underWay.size >= MOST_AT_ONCE) break;
      if (underWay.has(rank) || readings.get(rank)?.align === align) continue;
      const settle = (outcome: Omit<Reading, "align">) => {
        underWay.delete(rank);
        setReadings((known) => new Map(known).set(rank, { align, ...outcome }));
      };
      underWay.add(rank);
      ask<RankLanes>(keyOf("timeline/lanes", { rank, align })).then(
        (data) => settle({ data }),
        (error: Error) => settle({ error }),
      );
    }
  }, [wanted, readings, align]);
  return [readings, setWanted];
}
