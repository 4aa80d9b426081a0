/** Where one rank's computing and communication went. */
import type { Figure, FigureKey, Figures, OperatorKind, Operators } from "../data/answers";
import type { Go, Place } from "../data/place";
import { rowOfRank } from "../data/rowOfRank";
import { useAnswer } from "../data/useAnswer";
import { Await, NumberInput, Panel } from "../ui/controls";
import { FIGURE_COLOURS, FIGURE_NAMES } from "../ui/figures";
import { duration, percent, rankList, whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import { OperatorTable, pageKey } from "./OperatorTable";

const TITLES = {
  computing: "Computing Detail (Rank {0})",
  communication: "Communication Detail (Rank {0})",
} as const;

function Share({ share, figure }: { readonly share: Figure; readonly figure: FigureKey }) {
  const background = `var(${FIGURE_COLOURS[figure]})`;
  return (
    <td class="numeric">
      <span class="meter">
        <i style={{ width: percent(Math.min(share ?? 0, 1)), background }} />
      </span>
      <span class="share">{percent(share)}</span>
    </td>
  );
}

function Cores({ cores }: Pick<Operators, "cores">) {
  const t = useTranslate();
  if (!cores.length) return <p class="state">{t("The profile has no such operators for this rank.")}</p>;
  return (
    <table class="data">
      <thead>
        <tr>
          <th>{t("Accelerator Core")}</th>
          <th class="numeric">{t("Count")}</th>
          <th class="numeric">{t("Accelerator Core Durations")}</th>
          <th class="numeric" title={t("Share of the Step")}>
            {t("Utilization")}
          </th>
        </tr>
      </thead>
      <tbody>
        {cores.map(({ core, count, duration_us, utilization }) => (
          <tr key={core}>
            <th scope="row">{core ?? t("Not recorded")}</th>
            <td class="numeric">{whole(count)}</td>
            <td class="numeric">{duration(duration_us)}</td>
            <Share share={utilization} figure="computing_us" />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Communication({ operators }: { readonly operators: Operators }) {
  const t = useTranslate();
  const { span_us: span } = operators;
  const shareOf = (time: Figure) => (time !== null && span ? time / span : null);
  return (
    <table class="data">
      <thead>
        <tr>
          <th>{t("Type")}</th>
          <th class="numeric">{t("Time")}</th>
          <th class="numeric">{t("Share of the Step")}</th>
        </tr>
      </thead>
      <tbody>
        {(["comm_not_overlapped_us", "comm_overlapped_us"] as const).map((key) => (
          <tr key={key}>
            <th scope="row">{t(FIGURE_NAMES[key])}</th>
            <td class="numeric">{duration(operators[key])}</td>
            <Share share={shareOf(operators[key])} figure={key} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface DetailsProps {
  readonly figures: Figures;
  readonly rank: number;
  readonly sumsSteps: boolean;
  readonly place: Place;
  readonly go: Go;
}

export function Details({ figures, rank, sumsSteps, place, go }: DetailsProps) {
  const t = useTranslate();
  const kinds = ["computing", "communication"] as const;
  const row = rowOfRank(figures, rank);
  const hasStep =
    place.step === "all" || Object.values(figures.figures).some((values) => values[row] != null);
  const isCaptured = row >= 0 && hasStep;
  const open = kinds.find((kind) => isCaptured && kind === place.ops);
  const answer = useAnswer<Operators>(
    isCaptured ? pageKey({ rank, step: place.step, kind: "computing" }, 0) : null,
  );
  const tools = (kind: OperatorKind) => (
    <>
      {kind === "computing" && (
        <span class="field">
          <span>{t("Rank ID")}</span>
          <NumberInput label={t("Rank ID")} value={`${rank}`} onCommit={(typed) => go({ rank: typed })} />
        </span>
      )}
      <button
        type="button"
        aria-expanded={open === kind}
        disabled={!isCaptured || (answer.error !== undefined && open !== kind)}
        onClick={() => go({ ops: open === kind ? "" : kind })}
      >
        {t("Details")}
      </button>
    </>
  );
  return (
    <>
      <div class="halves">
        {kinds.map((kind) => (
          <Panel key={kind} title={t(TITLES[kind], rank)} tools={tools(kind)}>
            {!isCaptured ? (
              <p class="state">
                {row < 0
                  ? t("This rank was not captured. The profile has ranks {0}.", rankList(figures.ranks, 60))
                  : t("No figures: it was not captured in this step.")}
              </p>
            ) : (
              <Await answer={answer} waiting={t("Reading the operators of rank {0}…", rank)}>
                {(operators) =>
                  kind === "computing" ? (
                    <Cores cores={operators.cores} />
                  ) : (
                    <Communication operators={operators} />
                  )
                }
              </Await>
            )}
            {sumsSteps && isCaptured && <p class="hint">{t("Sums over all steps")}</p>}
          </Panel>
        ))}
      </div>
      {open && (
        <Panel
          title={t(
            open === "computing" ? "Computing Operators (Rank {0})" : "Communication Operators (Rank {0})",
            rank,
          )}
        >
          <OperatorTable key={open} rank={rank} step={place.step} kind={open} go={go} />
        </Panel>
      )}
    </>
  );
}
