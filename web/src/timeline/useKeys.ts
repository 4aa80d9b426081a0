import { useLayoutEffect, useRef } from "preact/hooks";
import { type Period, panned, zoomed } from "./period";
import type { Move } from "./usePeriod";

/** A tap moves one stride. A key held for longer glides, at one stride in this time. */
const STRIDE_MS = 110;
const ZOOM_STRIDE = 1.5;
const PAN_STRIDE = 0.12;

/** By the keys' places, so that they work in any layout and under an input method. */
const MOTIONS: Readonly<Record<string, (period: Period, strides: number, pivot: number) => Period>> = {
  KeyW: (period, strides, pivot) => zoomed(period, ZOOM_STRIDE ** -strides, pivot),
  KeyS: (period, strides, pivot) => zoomed(period, ZOOM_STRIDE ** strides, pivot),
  KeyA: (period, strides) => panned(period, -PAN_STRIDE * strides),
  KeyD: (period, strides) => panned(period, PAN_STRIDE * strides),
};

interface Keys {
  readonly move: Move;
  /** The share of the width about which to zoom. */
  readonly pivot: number;
  readonly commands: Readonly<Record<string, () => void>>;
}

/** Keys that work anywhere on the page but in a field. */
export function useKeys(keys: Keys): void {
  const current = useRef(keys);
  current.current = keys;
  useLayoutEffect(() => {
    const glidesFrom = new Map<string, number>();
    let frame = 0;
    const apply = (code: string, strides: number) =>
      current.current.move((period) => MOTIONS[code]?.(period, strides, current.current.pivot) ?? period);
    const glide = () => {
      const now = performance.now();
      for (const [code, since] of glidesFrom) {
        if (now <= since) continue;
        apply(code, Math.min((now - since) / STRIDE_MS, 1));
        glidesFrom.set(code, now);
      }
      frame = glidesFrom.size ? requestAnimationFrame(glide) : 0;
    };
    const press = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches("input:not([type=checkbox]), select");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const command = current.current.commands[event.key.toLowerCase()];
      if (event.code in MOTIONS) {
        if (event.repeat) return;
        apply(event.code, 1);
        glidesFrom.set(event.code, performance.now() + STRIDE_MS);
        frame ||= requestAnimationFrame(glide);
      } else if (command) {
        event.preventDefault();
        command();
      }
    };
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("keydown", press, { signal });
    addEventListener("keyup", ({ code }) => glidesFrom.delete(code), { signal });
    addEventListener("blur", () => glidesFrom.clear(), { signal });
    return () => {
      listening.abort();
      cancelAnimationFrame(frame);
    };
  }, []);
}
