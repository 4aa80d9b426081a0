import { useState } from "preact/hooks";
import { TintCheck } from "../comparison/marks";
import type { Grid, Metric } from "../data/answers";
import { type Go, numberOf, type Place } from "../data/place";
import { NumberInput, Select } from "../ui/controls";
import { figure, formatOf, isRatio, signed } from "../ui/format";
import { useTranslate } from "../ui/language";
import { metricName } from "./CardTip";
import { DEFAULT_PRECISION, type Scale } from "./scale";

interface ColourControlsProps {
  readonly grid: Grid;
  readonly metric: Metric | undefined;
  readonly scale: Scale | null;
  readonly place: Place;
  readonly go: Go;
}

/** The range is typed in milliseconds or percent, and kept in the metric's own unit. */
function FilterRange({
  metric,
  scale,
  place,
  go,
}: Omit<ColourControlsProps, "grid"> & { readonly metric: Metric }) {
  const t = useTranslate();
  const [unit, size] = isRatio(metric.figure) ? ["%", 0.01] : ["ms", 1000];
  const shown = (value: number | null | undefined) =>
    value == null ? "" : `${Number((value / size).toFixed(3))}`;
  const kept = (typed: string) =>
    numberOf(typed) === null ? "" : `${Number((Number(typed) * size).toFixed(6))}`;
  return (
    <span class="field">
      <span>{t("Filter Range")}</span>
      <NumberInput
        label={t("Minimum")}
        value={shown(numberOf(place.min))}
        placeholder={shown(scale?.least)}
        onCommit={(min) => go({ min: kept(min) })}
      />
      <span>–</span>
      <NumberInput
        label={t("Maximum")}
        value={shown(numberOf(place.max))}
        placeholder={shown(scale?.most)}
        onCommit={(max) => go({ max: kept(max) })}
      />
      <span>{unit}</span>
    </span>
  );
}

function Find({ grid, go }: Pick<ColourControlsProps, "grid" | "go">) {
  const t = useTranslate();
  const [typed, setTyped] = useState("");
  const [missed, setMissed] = useState(false);
  const find = (event: Event) => {
    event.preventDefault();
    const rank = grid.cell_of_rank.indexOf(numberOf(typed) ?? -1);
    setMissed(rank < 0);
    if (rank >= 0)
      go({ card: `${rank}`, rank: grid.cells.row.length === grid.cell_of_rank.length ? `${rank}` : "" });
  };
  return (
    <form class="field" onSubmit={find}>
      <label class="field">
        <span>{t("Target Index")}</span>
        <input
          inputMode="numeric"
          value={typed}
          aria-invalid={missed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
      <button type="submit">{t("Find")}</button>
      {missed && (
        <span class="problem" role="alert">
          {t("This view has 0 to {0}", grid.cells.row.length - 1)}
        </span>
      )}
    </form>
  );
}

export function ColourControls(props: ColourControlsProps) {
  const { grid, metric, place, go } = props;
  const t = useTranslate();
  const options = grid.metrics.map((each) => ({ value: each.key, label: metricName(each, t) }));
  return (
    <div class="row">
      <Select
        label={t("Performance Metric")}
        value={metric?.key ?? "none"}
        options={[{ value: "none", label: t("None") }, ...options]}
        onChange={(key) => go({ metric: key, min: "", max: "" })}
      />
      {metric && (
        <>
          <span class="field" title={t("The width of one colour band, as a fraction of the smallest value")}>
            <span>{t("Precision")}</span>
            <NumberInput
              label={t("Precision")}
              value={place.precision}
              placeholder={`${DEFAULT_PRECISION}`}
              onCommit={(precision) => go({ precision: Number(precision) > 0 ? precision : "" })}
            />
          </span>
          <FilterRange {...props} metric={metric} />
        </>
      )}
      {metric?.differences && <TintCheck place={place} go={go} />}
      <Find grid={grid} go={go} />
    </div>
  );
}

interface LegendProps {
  readonly metric: Metric | undefined;
  readonly scale: Scale | null;
  readonly isOfDifferences: boolean;
  readonly hasUnknown: boolean;
  readonly hasCulprits: boolean;
}

export function Legend({ metric, scale, isOfDifferences, hasUnknown, hasCulprits }: LegendProps) {
  const t = useTranslate();
  const format = formatOf(metric?.figure ?? "total_us");
  const end = (value: number) => (isOfDifferences ? signed(format, value) : format(value));
  return (
    <div class="row legend">
      {metric && scale && scale.least > scale.most && (
        <span class="problem">{t("The minimum is above the maximum.")}</span>
      )}
      {metric && scale && scale.least <= scale.most && (
        <span class="field ramp">
          <span>{end(scale.least)}</span>
          <span class="shades">
            {scale.shades.map(({ fill }) => (
              <i key={fill} style={{ background: fill }} />
            ))}
          </span>
          <span>{end(scale.most)}</span>
          <span>{t("in bands of {0}", figure(metric.figure, scale.bandWidth))}</span>
        </span>
      )}
      {scale?.shades.some(({ rises }) => rises) && (
        <span>
          <i class="swatch corner" />
          {t("More than the baseline")}
        </span>
      )}
      {hasUnknown && (
        <span>
          <i class="swatch hatched" />
          {t(isOfDifferences ? "Missing on one side" : "Unknown")}
        </span>
      )}
      {hasCulprits && (
        <span>
          <i class="swatch culprit" />
          {t("Culprit")}
        </span>
      )}
    </div>
  );
}
