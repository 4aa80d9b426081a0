import type { Go, Place } from "../data/place";
import { Panel, Select } from "../ui/controls";
import { useTranslate } from "../ui/language";
import { CurveChart } from "./CurveChart";
import type { ShownRun } from "./shown";

interface CurvesProps {
  readonly shown: readonly ShownRun[];
  readonly place: Place;
  readonly go: Go;
}

export function Curves({ shown, place, go }: CurvesProps) {
  const t = useTranslate();
  const isBus = place.bandwidth === "bus";
  const isLog = place.axis !== "linear";
  const measure = isBus ? "bus_gb_per_s" : "alg_gb_per_s";
  const lacking = shown.filter(({ run }) => isBus && run.points.length && run.peak_bus_gb_per_s === null);
  const tools = (
    <>
      <span class="legend">
        <i class="swatch dip" />
        {t("Dip")}
      </span>
      <span class="legend">
        <i class="swatch failed" />
        {t("Failed check")}
      </span>
      <Select
        label={t("Bandwidth")}
        value={isBus ? "bus" : "alg"}
        options={[
          { value: "alg", label: t("Algorithm Bandwidth") },
          { value: "bus", label: t("Bus Bandwidth (Derived)") },
        ]}
        onChange={(bandwidth) => go({ bandwidth })}
      />
      <label class="check">
        <input type="checkbox" checked={isLog} onChange={() => go({ axis: isLog ? "linear" : "log" })} />
        {t("Log Scale")}
      </label>
    </>
  );
  return (
    <Panel title={t("Curves")} tools={tools}>
      {!shown.some(({ run }) => run.points.length) && <p class="state">{t("Tick a run to draw it.")}</p>}
      {[false, true].map((isSoak) => {
        const runs = shown.filter(({ run }) => run.points.length && run.is_soak === isSoak);
        return (
          runs.length > 0 && (
            <div key={isSoak} class="halves curves">
              <CurveChart runs={runs} measure={measure} isSoak={isSoak} isLog={isLog && !isSoak} />
              <CurveChart runs={runs} measure="time_us" isSoak={isSoak} isLog={isLog && !isSoak} />
            </div>
          )
        );
      })}
      {lacking.length > 0 && (
        <p class="hint">
          {t(
            "Runs without bus bandwidth: {0}. Give --collective and --rank-count.",
            lacking.map(({ run }) => run.id).join(", "),
          )}
        </p>
      )}
    </Panel>
  );
}
