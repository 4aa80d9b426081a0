/** The small parts that the Communication view's panels share. */
import { useState } from "preact/hooks";
import type { Group, Paged, Waiting } from "../data/communication";
import type { Go } from "../data/place";
import { whole } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";
import { groupLabel } from "./choice";

export function Headings({ titles }: { readonly titles: readonly Words[] }) {
  const t = useTranslate();
  return (
    <>
      {titles.map((title) => (
        <th key={title} class="numeric">
          {t(title)}
        </th>
      ))}
    </>
  );
}

export function Numbers({ texts }: { readonly texts: readonly (string | number)[] }) {
  return (
    <>
      {texts.map((text, column) => (
        <td key={column} class="numeric">
          {text}
        </td>
      ))}
    </>
  );
}

export function GroupName({ group }: { readonly group: Group | undefined }) {
  const t = useTranslate();
  return (
    <span title={group?.name ?? undefined}>
      {groupLabel(group, t)}
      {group?.cross_host && <span class="tag">{t("cross-host")}</span>}
    </span>
  );
}

const PARTS = [
  ["wait_us", "waits", "Waiting"],
  ["transfer_us", "transfers", "Transfer"],
  ["overhead_us", "overhead", "Overhead"],
  ["unmatched_us", "hatched", "Unmatched"],
] as const;

export function longestOf(rows: readonly Waiting[]): number {
  return rows.reduce(
    (most, row) =>
      Math.max(
        most,
        PARTS.reduce((sum, [key]) => sum + (row[key] ?? 0), 0),
      ),
    0,
  );
}

export function TimeBar({ row, longest }: { readonly row: Waiting; readonly longest: number }) {
  return (
    <td class="time-bar">
      <div>
        {PARTS.filter(([key]) => row[key]).map(([key, look]) => (
          <i key={key} class={`swatch ${look}`} style={{ width: `${(100 * (row[key] ?? 0)) / longest}%` }} />
        ))}
      </div>
    </td>
  );
}

/** Waiting and transfer, and whichever other parts these rows have. */
export function TimeLegend({ rows }: { readonly rows: readonly Partial<Waiting>[] }) {
  const t = useTranslate();
  return (
    <span class="row legend">
      {PARTS.filter(([key], place) => place < 2 || rows.some((row) => row[key])).map(([key, look, title]) => (
        <span key={key}>
          <i class={`swatch ${look}`} />
          {t(title)}
        </span>
      ))}
    </span>
  );
}

/** An offset that returns to 0 with each new subject. It is undefined at 0, as a saved report's keys have it. */
export function useOffset(subject: string): readonly [number | undefined, (offset: number) => void] {
  const [turned, setTurned] = useState({ subject, offset: 0 });
  return [
    (turned.subject === subject && turned.offset) || undefined,
    (offset) => setTurned({ subject, offset }),
  ];
}

export function Pager({ page, onTurn }: { readonly page: Paged; readonly onTurn: (offset: number) => void }) {
  const t = useTranslate();
  const { total, offset, limit } = page;
  if (total <= limit) return null;
  return (
    <div class="row end">
      <span class="hint">
        {t("{0} of {1}", `${whole(offset + 1)}–${whole(Math.min(offset + limit, total))}`, whole(total))}
      </span>
      <button type="button" disabled={!offset} onClick={() => onTurn(Math.max(offset - limit, 0))}>
        {t("Previous")}
      </button>
      <button type="button" disabled={offset + limit >= total} onClick={() => onTurn(offset + limit)}>
        {t("Next")}
      </button>
    </div>
  );
}

interface ShowCallProps {
  readonly rank: number;
  readonly startUs: number;
  readonly go: Go;
}

export function ShowCall({ rank, startUs, go }: ShowCallProps) {
  const t = useTranslate();
  return (
    <button
      type="button"
      class="link"
      onClick={() => go({ page: "timeline", focus: `op:${rank}:${startUs}` })}
    >
      {t("Show in timeline")}
    </button>
  );
}
