import { useMemo } from "preact/hooks";
import type { Advice, Figure, Figures, Layout } from "../data/answers";
import { type Go, numberOf, type Place } from "../data/place";
import type { Scope } from "../data/scope";
import { keyOf } from "../data/source";
import { type Answer, useAnswer } from "../data/useAnswer";
import { Await, Panel, Select } from "../ui/controls";
import { FIGURE_NAMES, STACKED_FIGURES } from "../ui/figures";
import { rankList, whole } from "../ui/format";
import { type Language, useTranslate } from "../ui/language";
import { StepSelect } from "../ui/StepSelect";
import { ChartPanel } from "./ChartPanel";
import { GroupPicker } from "./GroupPicker";
import { chartOf, descending, rowsOf } from "./rows";

const ORDERS = [
  "computing_us",
  "pure_computing_us",
  "comm_overlapped_us",
  "comm_not_overlapped_us",
  "free_us",
  "preparing_us",
] as const;
const TOPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const LONG_TOP = 100;
const MOST_ADVICE = 6;

export interface OverviewProps {
  readonly steps: readonly Figure[];
  readonly layout: Layout;
  readonly figures: Answer<Figures>;
  readonly scopes: readonly Scope[];
  readonly chosenRanks: readonly number[] | null;
  readonly rank: number | null;
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

function AdviceList({ chosenRanks, language, place }: OverviewProps) {
  const t = useTranslate();
  const ranks = chosenRanks ? rankList(chosenRanks, Number.POSITIVE_INFINITY, ",") : undefined;
  const answer = useAnswer<Advice>(keyOf("advice", { step: place.step, ranks, lang: language }));
  return (
    <section class="rule-of-thumb" aria-label={t("Advice")}>
      <h3>{t("Advice")}</h3>
      <Await answer={answer}>
        {({ advice, message }) => (
          <>
            <ul>
              {(message ? [{ message }] : advice.slice(0, MOST_ADVICE)).map((each) => (
                <li key={each.message}>{each.message}</li>
              ))}
            </ul>
            {advice.length > 0 && (
              <p class="hint">
                {advice.length > MOST_ADVICE && `${t("{0} more", advice.length - MOST_ADVICE)} · `}
                {t(
                  "This is the 5% rule of thumb. It shows that ranks differ; the findings say who is to blame.",
                )}
              </p>
            )}
          </>
        )}
      </Await>
    </section>
  );
}

function Bars(props: OverviewProps & { readonly data: Figures }) {
  const { data, chosenRanks, rank, place, go } = props;
  const t = useTranslate();
  const rows = useMemo(() => rowsOf(data, chosenRanks), [data, chosenRanks]);
  const key = ORDERS.find((each) => each === place.order);
  const top = Math.max(numberOf(place.top) ?? rows.length, 1);
  // The lowest ranks of a large job seldom hold the one in focus, which at first is the culprit.
  const added = key || top < LONG_TOP ? undefined : rows.slice(top).find((row) => data.ranks[row] === rank);
  const chart = useMemo(() => {
    const shown = (key ? descending(data, rows, key) : rows).slice(0, top);
    if (added !== undefined) shown.push(added);
    return chartOf(data, shown, [...STACKED_FIGURES, "computing_ratio", "comm_ratio"]);
  }, [data, rows, key, top, added]);
  if (!rows.length) return <p class="state">{t("None of the chosen ranks was captured.")}</p>;
  return (
    <>
      <ChartPanel
        label={t("Time of each rank")}
        data={chart}
        marked={rank}
        onPick={(picked) => go({ rank: `${picked}` })}
      />
      <p class="hint">
        {chart.categories.length < rows.length &&
          `${t("{0} of {1} ranks shown", whole(chart.categories.length), whole(rows.length))} · `}
        {added !== undefined && `${t("Rank {0} is added at the end", `${rank}`)} · `}
        {place.step === "all" && props.steps.length > 1 && `${t("The mean per step")} · `}
        {t("Click a bar for that rank's details")}
      </p>
      {chosenRanks?.length !== 1 && rows.some((row) => data.only_in?.[row] !== "baseline") && (
        <AdviceList {...props} />
      )}
    </>
  );
}

export function Overview(props: OverviewProps) {
  const { steps, layout, figures, scopes, place, go } = props;
  const t = useTranslate();
  const orders = [
    { value: "rank", label: t("Rank ID") },
    ...ORDERS.map((key) => ({ value: key, label: t(FIGURE_NAMES[key]) })),
  ];
  const tops = [
    ...TOPS.map((top) => ({ value: `${top}`, label: whole(top) })),
    { value: "all", label: t("All") },
  ];
  const tools = (
    <>
      <StepSelect steps={steps} step={place.step} onChange={(step) => go({ step })} />
      <GroupPicker
        layout={layout}
        ranks={figures.data?.ranks ?? []}
        chosen={scopes}
        onChange={(names) => go({ scope: names.join(), rank: "" })}
      />
      <Select
        label={t("Order By")}
        value={place.order}
        options={orders}
        onChange={(order) => go({ order })}
      />
      <Select label={t("Top")} value={place.top} options={tops} onChange={(top) => go({ top })} />
    </>
  );
  return (
    <Panel title={t("Computation/Communication Overview")} tools={tools}>
      <Await answer={figures}>{(data) => <Bars {...props} data={data} />}</Await>
    </Panel>
  );
}
