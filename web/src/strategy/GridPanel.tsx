/** The rank grid with its views, frames and colours. */

import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { NARROWING } from "../communication/choice";
import { tintsByDifference } from "../comparison/marks";
import { AXES, type Axis, type Figures, type Grid, type Layout, type Metric } from "../data/answers";
import { joinGrid } from "../data/difference";
import { type Go, listOf, numberOf, type Place, toggled } from "../data/place";
import { AXIS_NAMES, scopeNamed } from "../data/scope";
import { useCompared } from "../data/sides";
import { keyOf } from "../data/source";
import { prefetch } from "../data/useAnswer";
import { Await } from "../ui/controls";
import { formatOf, signed } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";
import { Menu, type MenuItem } from "../ui/Menu";
import { CurrentTheme } from "../ui/theme";
import { CardTip } from "./CardTip";
import { ColourControls, Legend } from "./ColourControls";
import type { Line } from "./Overlay";
import { RankGrid } from "./RankGrid";
import { DEFAULT_PRECISION, differenceScaleOf, scaleOf } from "./scale";
import { cardName, FULL_VIEW, framableIn, membersOfCards, metricIn, type View, viewsOf } from "./views";

const PARALLELISMS: Readonly<Record<Axis, Words>> = {
  pp: "Pipeline Parallel",
  tp: "Tensor Parallel",
  cp: "Context Parallel",
  dp: "Data Parallel",
  ep: "Expert Parallel",
  moe_tp: "MoE Tensor Parallel",
};
const HEIGHTS = { fitted: 640, enlarged: 4000 };
const ENLARGE_FROM_CARDS = 512;

interface GridPanelProps {
  readonly layout: Layout;
  /** The profile whose layout that is, unless it is the shown one. */
  readonly as: number | undefined;
  readonly figures: Figures | undefined;
  readonly chosenRanks: readonly number[] | null;
  readonly culpritRanks: readonly number[];
  readonly place: Place;
  readonly go: Go;
}

interface CardsProps extends GridPanelProps {
  readonly grid: Grid;
  readonly view: View;
  readonly views: readonly View[];
}

function captionsOf(metric: Metric | undefined) {
  if (!metric?.differences) return undefined;
  const { values, differences } = metric;
  const format = formatOf(metric.figure);
  return (card: number) =>
    values[card] == null ? [format(null)] : [format(values[card]), `(${signed(format, differences[card])})`];
}

function Cards({ grid, view, views, layout, figures, chosenRanks, culpritRanks, place, go }: CardsProps) {
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const [enlarged, setEnlarged] = useState(false);
  const [lineMenu, setLineMenu] = useState<{ scope: string; x: number; y: number } | null>(null);
  const metric = metricIn(grid, place.metric);
  const differences = tintsByDifference(place) ? metric?.differences : undefined;
  const captionOf = useMemo(() => captionsOf(metric), [metric]);
  const values = differences ?? (metric ?? metricIn(grid, "computing_us"))?.values ?? [];
  const members = membersOfCards(grid);
  const scale = useMemo(() => {
    const precision = Math.max(numberOf(place.precision) ?? 0, 0) || DEFAULT_PRECISION;
    const range = { least: numberOf(place.min), most: numberOf(place.max) };
    if (!metric) return null;
    return differences
      ? differenceScaleOf(differences, metric.values, precision, range, theme)
      : scaleOf(metric.values, precision, range, theme);
  }, [metric, differences, place.precision, place.min, place.max, theme]);
  const cardsOf = (ranks: readonly number[]) => [
    ...new Set(ranks.flatMap((rank) => grid.cell_of_rank[rank] ?? [])),
  ];
  const chosen = useMemo(
    () => chosenRanks && new Set(chosenRanks.map((rank) => grid.cell_of_rank[rank] ?? -1)),
    [chosenRanks, grid],
  );

  // The URL names a card by one of its ranks, which keeps its meaning in every view.
  const cardRank = numberOf(place.card) ?? -1;
  const lines = (cardRank < 0 ? [] : AXES).flatMap((axis): Line[] => {
    const scope = scopeNamed(`${axis}:${layout.groups[axis]?.[cardRank]}`, layout, [], t);
    const cards = cardsOf(scope?.ranks ?? []);
    return scope && cards.length > 1 ? [{ axis, scope, cards }] : [];
  });
  const choose = (scope: string, adds: boolean) =>
    go({ scope: adds ? toggled(place.scope, scope) : place.scope === scope ? "" : scope, rank: "" });

  const onLineMenu = (scope: string, event: MouseEvent) => {
    event.preventDefault();
    setLineMenu({ scope, x: event.clientX, y: event.clientY });
  };
  const openDurations = (group: string) => {
    go({ ...NARROWING, page: "communication", group });
    scrollTo(0, 0);
  };
  const menuOf = (card: number): MenuItem[] => {
    const at = views.indexOf(view);
    const value = metric && values[card];
    const moveTo = (label: Words, to: View | undefined) =>
      to
        ? [
            {
              label: t(label),
              act: () => go({ view: to.name, card: `${members[card]?.[0]}`, min: "", max: "" }),
            },
          ]
        : [];
    const limits = [
      { label: t("Set as Minimum Filter Value"), act: () => go({ min: `${value}` }) },
      { label: t("Set as Maximum Filter Value"), act: () => go({ max: `${value}` }) },
    ];
    return [
      ...moveTo("Expand", views[at + 1]),
      ...moveTo("Collapse", views[at - 1]),
      ...(value == null ? [] : limits),
    ];
  };

  return (
    <>
      <ColourControls grid={grid} metric={metric} scale={scale} place={place} go={go} />
      <RankGrid
        grid={grid}
        layout={layout}
        hasTp={view.name === FULL_VIEW}
        labelsStages={grid.rows > 1}
        mostHeight={enlarged ? HEIGHTS.enlarged : HEIGHTS.fitted}
        theme={theme}
        values={values}
        captionOf={captionOf}
        scale={scale}
        chosen={chosen}
        frames={framableIn(view, layout).filter((axis) => listOf(place.frames).includes(axis))}
        lines={lines}
        culprits={cardsOf(culpritRanks)}
        scopeNames={listOf(place.scope)}
        card={grid.cell_of_rank[cardRank] ?? null}
        tipOf={(card) => (
          <CardTip
            grid={grid}
            card={card}
            name={cardName(view, layout, members[card]?.[0] ?? 0)}
            members={members[card] ?? []}
            figures={figures}
          />
        )}
        menuOf={menuOf}
        onLineMenu={onLineMenu}
        onCard={(card) => {
          const ranks = members[card ?? -1] ?? [];
          go({ card: `${ranks[0] ?? ""}`, ...(ranks.length === 1 && { rank: `${ranks[0]}` }) });
        }}
        onChoose={choose}
      />
      {lineMenu && (
        <Menu
          x={lineMenu.x}
          y={lineMenu.y}
          items={[
            { label: t("View Communication Duration Analysis"), act: () => openDurations(lineMenu.scope) },
          ]}
          onClose={() => setLineMenu(null)}
        />
      )}
      <div class="row apart">
        <Legend
          metric={metric}
          scale={scale}
          isOfDifferences={differences !== undefined}
          hasUnknown={values.includes(null)}
          hasCulprits={cardsOf(culpritRanks).length > 0}
        />
        <div class="row close">
          {lines.map(({ axis, scope }) => (
            <button
              key={axis}
              type="button"
              class={`chip of-${axis}`}
              aria-pressed={listOf(place.scope).includes(scope.name)}
              onClick={(event) => choose(scope.name, event.ctrlKey || event.metaKey)}
              onContextMenu={(event) => onLineMenu(scope.name, event)}
            >
              <i class="swatch line" />
              {scope.label}
            </button>
          ))}
          {!lines.length && (
            <span class="hint">
              {t("Click a card for its groups, and a frame or a line to filter. Right-click for more.")}
            </span>
          )}
          {values.length >= ENLARGE_FROM_CARDS && (
            <button type="button" aria-pressed={enlarged} onClick={() => setEnlarged(!enlarged)}>
              {t("Larger Cards")}
            </button>
          )}
        </div>
      </div>
    </>
  );
}

/** While the next view is on its way the last grid stays, so it is told by its size which view it is of. */
function viewShownBy(grid: Grid, layout: Layout, views: readonly View[], wanted: View): View | undefined {
  const cardCount = ({ axes }: View) =>
    axes.reduce((count, axis) => count * ((layout.coordinates[axis]?.at(-1) ?? 0) + 1), 1);
  if (grid.cell_of_rank.length !== layout.world_size) return undefined;
  return [wanted, ...views].find((view) => views.length === 1 || cardCount(view) === grid.cells.row.length);
}

export function GridPanel(props: GridPanelProps) {
  const { layout, as, place, go } = props;
  const t = useTranslate();
  const views = useMemo(() => viewsOf(layout), [layout]);
  const wanted = views.find(({ name }) => name === place.view) ??
    views.at(-1) ?? { name: FULL_VIEW, axes: [] };
  const answer = useCompared(
    keyOf("grid", { view: wanted.name, step: place.step, as }),
    "grid",
    { step: place.step, view: wanted.name },
    joinGrid,
  );
  useEffect(() => {
    if (!answer.loading)
      for (const { name } of views) prefetch(keyOf("grid", { view: name, step: place.step, as }));
  }, [answer.loading, views, place.step, as]);
  return (
    <>
      {views.length > 1 && (
        <div class="row apart">
          <div class="tabs" role="tablist">
            {views.map((view) => (
              <button
                key={view.name}
                type="button"
                role="tab"
                aria-selected={view === wanted}
                onClick={() => go({ view: view.name, min: "", max: "" })}
              >
                {view.axes.map((axis) => AXIS_NAMES[axis]).join(" + ")}
              </button>
            ))}
          </div>
          <div class="row">
            {framableIn(wanted, layout).map((axis) => (
              <label key={axis} class={`check of-${axis}`}>
                <input
                  type="checkbox"
                  checked={listOf(place.frames).includes(axis)}
                  onChange={() => go({ frames: toggled(place.frames, axis) })}
                />
                {t(PARALLELISMS[axis])}
              </label>
            ))}
          </div>
        </div>
      )}
      <Await answer={answer}>
        {(grid) => {
          const view = viewShownBy(grid, layout, views, wanted);
          return view && <Cards {...props} grid={grid} view={view} views={views} />;
        }}
      </Await>
    </>
  );
}
