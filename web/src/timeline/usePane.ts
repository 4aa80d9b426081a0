import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Track, tracksBetween } from "./tracks";

/** A scrolling list of tracks. Heights count from the top of the canvas, which lies over all panes. */
export interface Pane {
  readonly element: RefObject<HTMLDivElement | null>;
  readonly tracks: readonly Track[];
  readonly inSight: readonly Track[];
  readonly top: number;
  readonly bottom: number;
  /** Where the first track lies, however far it is scrolled away. */
  readonly origin: number;
  readonly measure: () => void;
}

export function usePane(tracks: readonly Track[], top: number): Pane {
  const element = useRef<HTMLDivElement>(null);
  const [{ scroll, height }, setBox] = useState({ scroll: 0, height: 0 });
  const measure = () => {
    const { scrollTop = 0, clientHeight = 0 } = element.current ?? {};
    setBox((box) =>
      box.scroll === scrollTop && box.height === clientHeight
        ? box
        : { scroll: scrollTop, height: clientHeight },
    );
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);

  // Ranks grow as they are read. What is in sight must not be pushed away by one above it.
  const before = useRef(tracks);
  useLayoutEffect(() => {
    const tops = new Map(tracks.map((track) => [track.key, track.top]));
    const anchor = tracksBetween(before.current, scroll, scroll + height).find(
      (track) => track.kind !== "gap" && tops.has(track.key),
    );
    const shift = anchor ? (tops.get(anchor.key) ?? 0) - anchor.top : 0;
    if (element.current && scroll > 0 && shift) element.current.scrollTop = scroll + shift;
    before.current = tracks;
    measure();
  }, [tracks]);

  const inSight = tracksBetween(tracks, scroll, scroll + height);
  return { element, tracks, inSight, top, bottom: top + height, origin: top - scroll, measure };
}

/** Scrolls no further than it must. */
export function bringIntoSight({ element, measure }: Pane, top: number, height: number): void {
  const box = element.current;
  if (!box || (top >= box.scrollTop && top + height <= box.scrollTop + box.clientHeight)) return;
  box.scrollTop = top - Math.max((box.clientHeight - height) / 2, 0);
  measure();
}
