/** The Summary: findings first, then the ranks from the whole cluster down to one operator. */

import { useContext, useMemo, useState } from "preact/hooks";
import { ChangePanel } from "./comparison/ChangePanel";
import { useInfoOf } from "./comparison/SidesBar";
import type { Figures, Finding, Grid, Info, Layout, Verdict } from "./data/answers";
import { type InfoDifference, joinFigures } from "./data/difference";
import { type Go, listOf, numberOf, type Place } from "./data/place";
import { rowOfRank } from "./data/rowOfRank";
import { ranksIn, type Scope, scopeNamed } from "./data/scope";
import { CurrentSides, useCompared } from "./data/sides";
import { keyOf } from "./data/source";
import { type Answer, forgetAnswers, useAnswer } from "./data/useAnswer";
import { Details } from "./details/Details";
import { BaseInfo, BothInfo } from "./findings/BaseInfo";
import { Findings } from "./findings/Findings";
import { Messages } from "./findings/Messages";
import { Overview } from "./overview/Overview";
import { Pipeline } from "./overview/Pipeline";
import { GridPanel } from "./strategy/GridPanel";
import { StrategyForm } from "./strategy/StrategyForm";
import { FULL_VIEW } from "./strategy/views";
import { Await, Panel, Problem } from "./ui/controls";
import { type Language, useTranslate } from "./ui/language";
import { StepSelect } from "./ui/StepSelect";

const NO_FINDINGS: readonly Finding[] = [];

interface SummaryViewProps {
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

/** The clicked rank; else a captured one of the selection, which is never left; else a culprit or the first. */
function rankInFocus(
  place: Place,
  figures: Figures | undefined,
  chosen: readonly number[] | null,
  culprits: readonly number[],
): number | null {
  return (
    numberOf(place.rank) ??
    (chosen ?? culprits).find((rank) => rowOfRank(figures, rank) >= 0) ??
    (chosen ?? figures?.ranks)?.[0] ??
    null
  );
}

function Selection({ scopes, go }: { readonly scopes: readonly Scope[]; readonly go: Go }) {
  const t = useTranslate();
  const without = (name: string) => scopes.map((scope) => scope.name).filter((other) => other !== name);
  return (
    <section class="selection" aria-label={t("Selection")}>
      <span>{t("Showing only")}</span>
      {scopes.map(({ name, label }) => (
        <button
          key={name}
          type="button"
          class="chip"
          aria-label={t("Remove {0}", label)}
          onClick={() => go({ scope: without(name).join(), rank: "" })}
        >
          {label} ×
        </button>
      ))}
      <button type="button" class="link" onClick={() => go({ scope: "", rank: "" })}>
        {t("Show All")}
      </button>
    </section>
  );
}

interface RanksProps extends SummaryViewProps {
  readonly info: Info;
  readonly layout: Layout;
  readonly figures: Answer<Figures>;
  readonly findings: readonly Finding[];
  readonly pairing: InfoDifference | undefined;
  /** The baseline, where it lays out the ranks. */
  readonly as: number | undefined;
}

function Ranks({ info, layout, figures, findings, pairing, as, language, place, go }: RanksProps) {
  const t = useTranslate();
  const { steps } = info.info;
  const scopes = useMemo(
    () => listOf(place.scope).flatMap((name) => scopeNamed(name, layout, findings, t) ?? []),
    [place.scope, layout, findings, t],
  );
  const chosenRanks = useMemo(() => ranksIn(scopes), [scopes]);
  const culpritRanks = useMemo(() => findings.flatMap(({ ranks }) => ranks), [findings]);
  const rank = rankInFocus(place, figures.data, chosenRanks, culpritRanks);
  const shared = { steps, layout, figures, scopes, chosenRanks, rank, language, place, go };
  const onApplied = () => {
    go({ scope: "", card: "", min: "", max: "" });
    forgetAnswers();
  };
  return (
    <>
      <Panel
        title={t("Parallel Strategy Analysis")}
        tools={<StepSelect steps={steps} step={place.step} onChange={(step) => go({ step })} />}
      >
        <StrategyForm
          key={`${info.strategy?.source} ${info.strategy_text}`}
          info={info}
          onApplied={onApplied}
        />
        {as !== undefined && (
          <p class="hint">{t("The ranks stand as in the baseline, which has more of them.")}</p>
        )}
        {pairing?.same_places === false && (
          <p class="hint">{t("The strategies differ, so a rank's work may differ between the sides.")}</p>
        )}
        <GridPanel
          as={as}
          layout={layout}
          figures={figures.data}
          chosenRanks={chosenRanks}
          culpritRanks={culpritRanks}
          place={place}
          go={go}
        />
      </Panel>
      {scopes.length > 0 && <Selection scopes={scopes} go={go} />}
      {scopes.length === 1 && /^(in-)?pp:/.test(place.scope) && <Pipeline {...shared} />}
      <Overview {...shared} />
      {rank !== null && figures.data && (
        <Details
          figures={figures.data}
          rank={rank}
          sumsSteps={place.step === "all" && steps.length > 1}
          place={place}
          go={go}
        />
      )}
    </>
  );
}

export function SummaryView(props: SummaryViewProps) {
  const { language, place, go } = props;
  const t = useTranslate();
  const info = useAnswer<Info>(keyOf("info", { lang: language }));
  const { shown, baseline } = useContext(CurrentSides);
  const baselineInfo = useInfoOf(baseline, language);
  const pairing = useAnswer<InfoDifference>(
    baseline === null ? null : keyOf("difference/info", { baseline }),
  );
  const as = baseline !== null && pairing.data?.laid_out_as === "baseline" ? baseline : undefined;
  const layout = useAnswer<Layout>(keyOf("layout", { as }));
  const ofStep = { step: place.step };
  const figures = useCompared(keyOf("figures", ofStep), "figures", ofStep, joinFigures);
  // Every profile has this view, so it need not wait for the layout. The panels below wait for it, or they would jump.
  const [opening] = useState(place);
  const firstGrid = useAnswer<Grid>(
    opening.view === FULL_VIEW ? keyOf("grid", { view: FULL_VIEW, step: opening.step }) : null,
  );
  const isGridDue = [firstGrid, pairing].some(({ loading, data }) => loading && !data);
  const verdict = useAnswer<Verdict>(keyOf("verdict", { lang: language }));
  const findings = verdict.data?.findings ?? NO_FINDINGS;
  const ofBaseline = (baseline === shown ? [] : (baselineInfo.data?.warnings ?? [])).map((entry) => ({
    ...entry,
    message: `${t("Baseline")}: ${entry.message}`,
  }));
  const warnings = [...(info.data?.warnings ?? []), ...(verdict.data?.warnings ?? []), ...ofBaseline];
  const notes = [...(info.data?.notes ?? []), ...(verdict.data?.notes ?? [])];
  const select = (scope: string) => go({ scope, rank: "", card: "" });
  return (
    <>
      {baseline !== null && <ChangePanel {...props} />}
      <div class={findings.flatMap(({ evidence }) => evidence).length > 3 ? "lead long" : "lead"}>
        <Panel title={t("Findings")}>
          <Await answer={verdict} waiting={t("Looking for the culprit…")}>
            {(data) => <Findings verdict={data} scope={place.scope} onSelect={select} go={go} />}
          </Await>
        </Panel>
        <Panel title={t("Base Info")}>
          <Await answer={info}>
            {(data) =>
              baselineInfo.data && pairing.data ? (
                <BothInfo shown={data} baseline={baselineInfo.data} rankCount={pairing.data.rank_count} />
              ) : (
                <BaseInfo info={data.info} />
              )
            }
          </Await>
        </Panel>
        {warnings.length + notes.length > 0 && (
          <Panel title={t("Warnings and Notes")}>
            <Messages entries={warnings} areWarnings={true} />
            <Messages entries={notes} areWarnings={false} />
          </Panel>
        )}
      </div>
      {layout.error && <Problem error={layout.error} />}
      {info.data && layout.data && !isGridDue && (
        <Ranks
          {...props}
          info={info.data}
          layout={layout.data}
          figures={figures}
          findings={findings}
          pairing={pairing.data}
          as={as}
        />
      )}
    </>
  );
}
