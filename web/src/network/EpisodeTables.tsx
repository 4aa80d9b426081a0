/** The places that get crowded, and the repeats at one of them. */
import { Headings, Numbers } from "../communication/parts";
import type { Episode, Series } from "../data/network";
import { Panel } from "../ui/controls";
import { duration, rankList, UNKNOWN, whole } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { CASES, GradeTag, loadText } from "./words";

export const startText = (us: number) => `${(us / 1000).toFixed(3)} ms`;

interface TableProps<T> {
  readonly rows: readonly T[];
  /** Of which `rows` are the worst. */
  readonly total: number;
  readonly chosen: number | undefined;
  readonly onChoose: (row: T) => void;
}

function Shortened({ rows, total }: Pick<TableProps<unknown>, "rows" | "total">) {
  const t = useTranslate();
  if (rows.length >= total) return null;
  return (
    <p class="hint">
      {t("The worst {0} of {1}. ringside incast lists all.", whole(rows.length), whole(total))}
    </p>
  );
}

export function SeriesTable({ rows, total, chosen, onChoose }: TableProps<Series>) {
  const t = useTranslate();
  const rowOf = (series: Series) => (
    <tr key={series.id} class={series.id === chosen ? "selected" : undefined}>
      <td>
        <GradeTag grade={series.grade} uncertain={series.uncertain} />
      </td>
      <td class="wide" title={`${series.place} · ${t(CASES[series.case])}`}>
        <button
          type="button"
          class="link"
          aria-current={series.id === chosen}
          onClick={() => onChoose(series)}
        >
          {series.place}
        </button>
      </td>
      <td title={rankList(series.senders, 400)}>{rankList(series.senders, 16)}</td>
      <Numbers
        texts={[
          loadText(series.load),
          series.per_step === null ? UNKNOWN : Number(series.per_step.toFixed(2)),
          duration(series.pause_us),
        ]}
      />
    </tr>
  );
  return (
    <Panel title={t("Crowded Links")}>
      <LongTable
        label={t("Crowded Links")}
        kind="short"
        count={rows.length}
        headings={
          <>
            <th>{t("Grade")}</th>
            <th>{t("Place")}</th>
            <th>{t("Senders")}</th>
            <Headings titles={["Load", "Per Step", "Paused per Step"]} />
          </>
        }
      >
        {(indexes) => indexes.flatMap((index) => rows[index] ?? []).map(rowOf)}
      </LongTable>
      <Shortened rows={rows} total={total} />
    </Panel>
  );
}

export function EpisodeTable({ rows, total, chosen, onChoose }: TableProps<Episode>) {
  const t = useTranslate();
  const rowOf = (episode: Episode) => (
    <tr key={episode.id} class={episode.id === chosen ? "selected" : undefined}>
      <td>
        <button
          type="button"
          class="link"
          aria-current={episode.id === chosen}
          onClick={() => onChoose(episode)}
        >
          {startText(episode.start_us)}
        </button>
      </td>
      <td>
        <GradeTag grade={episode.grade} uncertain={episode.uncertain} />
      </td>
      <Numbers
        texts={[
          episode.step ?? UNKNOWN,
          duration(episode.duration_us),
          loadText(episode.load),
          duration(episode.pause_us),
        ]}
      />
    </tr>
  );
  return (
    <Panel title={t("Episodes There")}>
      <LongTable
        label={t("Episodes There")}
        kind="short"
        count={rows.length}
        headings={
          <>
            <th>{t("Start")}</th>
            <th>{t("Grade")}</th>
            <Headings titles={["Step", "Time", "Load", "Paused"]} />
          </>
        }
      >
        {(indexes) => indexes.flatMap((index) => rows[index] ?? []).map(rowOf)}
      </LongTable>
      <Shortened rows={rows} total={total} />
    </Panel>
  );
}
