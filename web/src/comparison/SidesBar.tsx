/** Chooses the shown profile and its baseline, each with its step. */
import { useContext } from "preact/hooks";
import { NARROWING } from "../communication/choice";
import type { Figure, Info } from "../data/answers";
import type { Go, Place } from "../data/place";
import { CurrentSides } from "../data/sides";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Select } from "../ui/controls";
import { type Language, useTranslate } from "../ui/language";
import { StepSelect } from "../ui/StepSelect";

interface SidesProps {
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

/** What names a part of one profile, and means something else or nothing in another. */
const OF_ONE_PROFILE: Partial<Place> = {
  ...NARROWING,
  ...Object.fromEntries(
    "scope rank card ops min max group least most focus ranks pins window event area match hop target series episode"
      .split(" ")
      .map((key) => [key, ""]),
  ),
};

export function useInfoOf(profile: number | null, language: Language) {
  return useAnswer<Info>(profile === null ? null : keyOf("info", { lang: language, profile }));
}

function markedSteps(info: Info | undefined): Figure[] {
  return info?.info.steps.filter((step) => step !== null) ?? [];
}

/** Long paths differ at their ends. */
function shortName(path: string): string {
  return path.length > 36 ? `…${path.slice(-35)}` : path;
}

/** Starts a comparison where only one profile is open: its last step against its first. */
export function CompareSteps({ language, place, go }: SidesProps) {
  const t = useTranslate();
  const steps = markedSteps(useInfoOf(0, language).data);
  const step = place.step === "all" ? `${steps.at(-1)}` : place.step;
  const other = steps.find((each) => `${each}` !== step);
  if (steps.length < 2) return null;
  return (
    <button
      type="button"
      onClick={() => go({ baseline: "0", step, baseline_step: `${other}`, op: "", min: "", max: "" })}
    >
      {t("Compare Steps")}
    </button>
  );
}

export function SidesBar({ compares, language, place, go }: SidesProps & { readonly compares: boolean }) {
  const t = useTranslate();
  const { names, shown, baseline } = useContext(CurrentSides);
  const shownInfo = useInfoOf(shown, language).data;
  const baselineInfo = useInfoOf(baseline, language).data;
  const profiles = names.map((name, index) => ({ value: `${index}`, label: shortName(name) }));
  const swap = () =>
    go({
      ...(baseline !== shown && OF_ONE_PROFILE),
      profile: `${baseline}`,
      baseline: `${shown}`,
      step: place.baseline_step,
      baseline_step: place.step,
    });
  const show = (profile: string) =>
    profile === `${baseline}`
      ? swap()
      : go({ ...OF_ONE_PROFILE, profile, baseline: `${baseline ?? "none"}`, step: "all" });
  return (
    <section class="panel sides" aria-label={t("Profiles")}>
      <Select label={t("Shown")} value={`${shown}`} options={profiles} onChange={show} />
      {compares && baseline !== null && (
        <>
          <StepSelect
            label="Shown Step"
            steps={shownInfo?.info.steps ?? []}
            step={place.step}
            onChange={(step) => go({ step, op: "", period: "" })}
          />
          <button type="button" onClick={swap}>
            <span aria-hidden="true">⇄&nbsp;</span>
            {t("Swap")}
          </button>
        </>
      )}
      {compares && (
        <Select
          label={t("Baseline")}
          value={`${baseline ?? "none"}`}
          options={[{ value: "none", label: t("None") }, ...profiles]}
          onChange={(chosen) => go({ baseline: chosen, baseline_step: "all", min: "", max: "" })}
        />
      )}
      {compares && baseline !== null && (
        <>
          <StepSelect
            label="Baseline Step"
            steps={baselineInfo?.info.steps ?? []}
            step={place.baseline_step}
            onChange={(step) => go({ baseline_step: step })}
          />
          <span class="hint last">{t("In brackets: shown minus baseline")}</span>
        </>
      )}
    </section>
  );
}
