/** Why the step time changed. */
import { useContext } from "preact/hooks";
import type { Figure } from "../data/answers";
import type { Causes } from "../data/difference";
import type { Go, Place } from "../data/place";
import { CurrentSides, differenceKey } from "../data/sides";
import { useAnswer } from "../data/useAnswer";
import { Messages } from "../findings/Messages";
import { Await, Panel } from "../ui/controls";
import { duration, signed, withDifference } from "../ui/format";
import { type Language, useTranslate } from "../ui/language";

const PARTS = {
  computing: "Computing|part",
  waiting: "Waiting",
  transfer: "Transfer",
  idle: "Idle",
  communication: "Communication",
} as const;
const FATES = { appeared: "Appeared", went: "Went" } as const;
const MOST_CAUSES = 5;
const MOST_SELECTED = 64;

/** Grows to the right for a longer time, and to the left for a shorter one. */
function ChangeBar({ us, longest }: { readonly us: Figure; readonly longest: number }) {
  const width = `${(50 * Math.abs(us ?? 0)) / (longest || 1)}%`;
  return (
    <td class="change-bar">
      <div>
        <i class={(us ?? 0) > 0 ? "rises" : "falls"} style={{ width }} />
      </div>
    </td>
  );
}

function Parts({ parts, step }: Pick<Causes, "parts" | "step">) {
  const t = useTranslate();
  const longest = Math.max(
    ...[step.difference_us, ...parts.map((row) => row.caused_us)].map((us) => Math.abs(us ?? 0)),
  );
  const rows = [
    ...parts.map((row) => ({ ...row, name: t(PARTS[row.part]) })),
    { ...step, caused_us: step.difference_us, name: t("Step") },
  ];
  return (
    <table class="data parts" aria-label={t("Parts of the step")}>
      <thead>
        <tr>
          <th>{t("Mean rank")}</th>
          <th class="numeric">{t("Baseline")}</th>
          <th class="numeric">{t("Shown")}</th>
          <th
            class="numeric"
            title={t("What this part did to the step. Waiting for a slower rank counts to its cause.")}
          >
            {t("By Cause")}
          </th>
          <td />
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.name}>
            <td>{row.name}</td>
            <td class="numeric">{duration(row.baseline_us)}</td>
            <td class="numeric">{withDifference(duration, row.new_us, row.difference_us)}</td>
            <td class="numeric">{signed(duration, row.caused_us)}</td>
            <ChangeBar us={row.caused_us} longest={longest} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function CauseList({ causes, findings, go }: Pick<Causes, "causes" | "findings"> & { readonly go: Go }) {
  const t = useTranslate();
  const select = (ranks: readonly number[]) =>
    go({ scope: ranks.map((rank) => `rank:${rank}`).join(), rank: "", card: "" });
  return (
    <div class="stack">
      {!causes.length && <p class="state">{t("No cause stands out.")}</p>}
      <ol class="causes">
        {causes.slice(0, MOST_CAUSES).map(({ title, detail, change_us, ranks }) => (
          <li key={`${title} ${detail}`}>
            <strong class={(change_us ?? 0) > 0 ? "rises" : "falls"}>{signed(duration, change_us)}</strong>
            <div>
              <strong>{title}</strong>
              <p class="hint">{detail}</p>
            </div>
            {ranks && ranks.length > 0 && ranks.length <= MOST_SELECTED && (
              <button type="button" class="link" onClick={() => select(ranks)}>
                {t("Select its ranks")}
              </button>
            )}
          </li>
        ))}
      </ol>
      {causes.length > MOST_CAUSES && (
        <p class="hint">{`${t("{0} more", causes.length - MOST_CAUSES)} · ringside compare`}</p>
      )}
      <ul class="fates">
        {findings.map(
          ({ status, title }) =>
            status !== "stayed" && (
              <li key={`${status} ${title}`}>
                <span class={status === "appeared" ? "tag last" : "tag"}>{t(FATES[status])}</span> {title}
              </li>
            ),
        )}
      </ul>
    </div>
  );
}

interface ChangePanelProps {
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

export function ChangePanel({ language, place, go }: ChangePanelProps) {
  const t = useTranslate();
  const sides = useContext(CurrentSides);
  const answer = useAnswer<Causes>(differenceKey(sides, "causes", { step: place.step, lang: language }));
  return (
    <Panel title={t("What Changed")}>
      <Await answer={answer}>
        {(data) => (
          <>
            <div>
              <p class="change-headline">{data.headline}</p>
              <p class="hint">{data.noise_text}</p>
            </div>
            <div class="causes-and-parts">
              <CauseList causes={data.causes} findings={data.findings} go={go} />
              <Parts parts={data.parts} step={data.step} />
            </div>
            {data.warnings.length > 0 && <Messages entries={data.warnings} areWarnings={true} />}
            {data.notes.length > 0 && <Messages entries={data.notes} areWarnings={false} />}
          </>
        )}
      </Await>
    </Panel>
  );
}
