import { useMemo } from "preact/hooks";
import type { Advice, Figures, Stage } from "../data/answers";
import { scopesOf } from "../data/scope";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel, Select } from "../ui/controls";
import { useTranslate } from "../ui/language";
import { StepSelect } from "../ui/StepSelect";
import type { ChartData } from "./Chart";
import { ChartPanel } from "./ChartPanel";
import type { OverviewProps } from "./Overview";
import { chartOf, rowsOf } from "./rows";

const KEYS = ["stage_us", "bubble_us"] as const;

interface StageMeansProps {
  readonly stages: readonly Stage[];
  readonly differences: readonly Stage[] | undefined;
}

function StageMeans({ stages, differences }: StageMeansProps) {
  const t = useTranslate();
  const chart = useMemo(
    (): ChartData => ({
      subject: "Stage {0}",
      categories: stages.map((stage) => stage.pipeline_stage),
      series: KEYS.map((key) => ({
        key,
        values: stages.map((stage) => stage[key]),
        differences:
          differences &&
          stages.map(
            (stage) =>
              differences.find((each) => each.pipeline_stage === stage.pipeline_stage)?.[key] ?? null,
          ),
      })),
    }),
    [stages, differences],
  );
  return <ChartPanel label={t("Mean of each stage")} data={chart} />;
}

function RankTimes({ data, chosenRanks, rank, go }: OverviewProps & { readonly data: Figures }) {
  const t = useTranslate();
  const chart = useMemo(() => chartOf(data, rowsOf(data, chosenRanks), KEYS), [data, chosenRanks]);
  if (!chart.categories.length) return <p class="state">{t("None of the chosen ranks was captured.")}</p>;
  return (
    <ChartPanel
      label={t("Each chosen rank")}
      data={chart}
      marked={rank}
      onPick={(picked) => go({ rank: `${picked}` })}
    />
  );
}

/** Shown while one pipeline or one stage is chosen. */
export function Pipeline(props: OverviewProps) {
  const { steps, layout, figures, language, place, go } = props;
  const t = useTranslate();
  const means = useAnswer<Advice>(keyOf("advice", { step: place.step, lang: language }));
  const options = useMemo(
    () =>
      [true, false]
        .flatMap((isFrame) => scopesOf(layout, "pp", isFrame, t))
        .map(({ name, label }) => ({ value: name, label })),
    [layout, t],
  );
  const tools = (
    <>
      <StepSelect steps={steps} step={place.step} onChange={(step) => go({ step })} />
      <Select
        label={t("Stage")}
        value={place.scope}
        options={options}
        onChange={(scope) => go({ scope, rank: "" })}
      />
    </>
  );
  return (
    <Panel title={t("Pipeline")} tools={tools}>
      <div class="halves">
        <div class="stack">
          <h3>{t("Mean of each stage")}</h3>
          <Await answer={means}>
            {({ stages }) => <StageMeans stages={stages} differences={figures.data?.stage_differences} />}
          </Await>
        </div>
        <div class="stack">
          <h3>{t("Each chosen rank")}</h3>
          <Await answer={figures}>{(data) => <RankTimes {...props} data={data} />}</Await>
        </div>
      </div>
      <p class="hint">
        {t("Bubble time is spent in pipeline receives; stage time is the rest of the step.")}
      </p>
    </Panel>
  );
}
