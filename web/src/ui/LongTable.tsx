/**
 * Shows only the visible rows of a long table. Browsers cap an element's height at some millions of pixels, so
 * beyond that the scroll position stands for a share of the rows.
 */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

const ROW_HEIGHT = 26;
const WINDOW_ROWS = 20;
const TALLEST = 8_000_000;

function Spacer({ height }: { readonly height: number }) {
  return height > 0 ? <tr class="spacer" style={{ height: `${height}px` }} /> : null;
}

interface LongTableProps {
  readonly label: string;
  /** The class that gives it its height. */
  readonly kind: "chart" | "operators" | "short";
  readonly count: number;
  readonly headings: ComponentChildren;
  /** Gives the rows with these indexes. */
  readonly children: (indexes: readonly number[]) => ComponentChildren;
}

export function LongTable({ label, kind, count, headings, children }: LongTableProps) {
  const [top, setTop] = useState(0);
  const height = Math.min(count * ROW_HEIGHT, TALLEST);
  const lastFirst = Math.max(count - WINDOW_ROWS, 0);
  const room = Math.max(height - WINDOW_ROWS * ROW_HEIGHT, 0);
  const exact = room ? (Math.min(top, room) / room) * lastFirst + 1e-6 : 0;
  const first = Math.floor(exact);
  const end = Math.min(first + WINDOW_ROWS, count);
  const above = Math.max(Math.round(Math.min(top, room) - (exact - first) * ROW_HEIGHT), 0);
  const scroller = {
    tabIndex: 0,
    onScroll: (event: Event) => setTop((event.currentTarget as HTMLElement).scrollTop),
  };
  return (
    <div class={`scroller ${kind}`} {...scroller}>
      <table class="data" aria-label={label} aria-rowcount={count + 1}>
        <thead>
          <tr>{headings}</tr>
        </thead>
        <tbody>
          <Spacer key="before" height={above} />
          {children(Array.from({ length: end - first }, (_, i) => first + i))}
          <Spacer key="after" height={height - above - (end - first) * ROW_HEIGHT} />
        </tbody>
      </table>
    </div>
  );
}
