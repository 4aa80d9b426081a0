import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** An element's inner width; 0 until it is laid out. */
export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measured = element.current;
    if (!measured) return;
    const measure = () => setWidth(measured.clientWidth);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    measure();
    observer.observe(measured);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
