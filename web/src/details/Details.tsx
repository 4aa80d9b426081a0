/** Where one rank's computing and communication went. */
import type { Figure, FigureKey, OperatorKind, Operators } from "../data/answers";
import type { Go, Place } from "../data/place";
import { useAnswer } from "../data/useAnswer";
import { Await, NumberInput, Panel, Swatch } from "../ui/controls";
import { FIGURE_NAMES } from "../ui/figures";
import { duration, percent, whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import { OperatorTable, pageKey } from "./OperatorTable";

const TITLES = {
  computing: "Computing Detail (Rank {0})",
  communication: "Communication Detail (Rank {0})",
} as const;
const COMMUNICATION_CORES = ["COMMUNICATION", "HCCL"];

function Cores({ cores, colour }: Pick<Operators, "cores"> & { readonly colour: string }) {
  const t = useTranslate();
  if (!cores.length) return <p class="state">{t("The profile has no such operators for this rank.")}</p>;
  return (
    <table class="data">
      <thead>
        <tr>
          <th>{t("Accelerator Core")}</th>
          <th class="numeric">{t("Count")}</th>
          <th class="numeric">{t("Accelerator Core Durations")}</th>
          <th class="numeric" title={t("Its share of the step")}>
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
            <td class="numeric">
              <span class="meter">
                <i style={{ width: percent(Math.min(utilization ?? 0, 1)), background: `var(${colour})` }} />
              </span>
              <span class="share">{percent(utilization)}</span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Totals({ kind, operators }: { readonly kind: OperatorKind; readonly operators: Operators }) {
  const t = useTranslate();
  const communicates = kind === "communication";
  const cores = operators.cores.filter(
    ({ core }) => COMMUNICATION_CORES.includes(core ?? "") === communicates,
  );
  const parts: readonly (readonly [FigureKey, Figure])[] = [
    ["comm_not_overlapped_us", operators.comm_not_overlapped_us],
    ["comm_overlapped_us", operators.comm_overlapped_us],
  ];
  return (
    <>
      <Cores cores={cores} colour={`--${kind}`} />
      {communicates && (
        <dl class="facts wide">
          {parts.map(([key, value]) => (
            <div key={key}>
              <dt>
                <Swatch figure={key} />
                {t(FIGURE_NAMES[key])}
              </dt>
              <dd>{duration(value)}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

interface DetailsProps {
  readonly rank: number;
  readonly sumsSteps: boolean;
  readonly place: Place;
  readonly go: Go;
}

export function Details({ rank, sumsSteps, place, go }: DetailsProps) {
  const t = useTranslate();
  const kinds = ["computing", "communication"] as const;
  const open = kinds.find((kind) => kind === place.ops);
  const answer = useAnswer<Operators>(pageKey({ rank, step: place.step, kind: "computing" }, 0));
  const tools = (kind: OperatorKind) => (
    <>
      {sumsSteps && <span class="hint">{t("Sums over all steps")}</span>}
      {kind === "computing" && (
        <span class="field">
          <span>{t("Rank ID")}</span>
          <NumberInput label={t("Rank ID")} value={`${rank}`} onCommit={(typed) => go({ rank: typed })} />
        </span>
      )}
      <button
        type="button"
        aria-expanded={open === kind}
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
            <Await answer={answer} waiting={t("Reading the operators of rank {0}…", rank)}>
              {(operators) => <Totals kind={kind} operators={operators} />}
            </Await>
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
          <OperatorTable key={open} rank={rank} step={place.step} kind={open} />
        </Panel>
      )}
    </>
  );
}
