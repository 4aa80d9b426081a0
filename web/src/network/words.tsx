/** How grades, cases and loads are written. */
import type { Figure } from "../data/answers";
import type { Case, Grade, Quality } from "../data/network";
import { bytes, UNKNOWN } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";

/** From the mildest to the worst. */
export const GRADES: Readonly<Record<Grade, Words>> = {
  harmless: "Harmless",
  absorbed: "Absorbed",
  pfc_likely: "PFC likely",
  confirmed: "Confirmed",
};

export const CASES: Readonly<Record<Case, Words>> = {
  npu_incast: "Many to one card",
  switch_one_group: "One group through a switch",
  switch_multi_group: "Several groups through a switch",
};

export const QUALITIES: Readonly<Record<Quality, Words>> = {
  measured: "Measured",
  modelled: "Modelled",
  mixed: "Measured and modelled",
};

export const loadText = (load: Figure) =>
  load === null ? UNKNOWN : load < 0.05 ? "<0.1×" : `${load.toFixed(1)}×`;
export const sizeText = (count: Figure) => (count === null ? UNKNOWN : bytes(Math.round(count)));

export function GradeTag({ grade, uncertain }: { readonly grade: Grade; readonly uncertain?: boolean }) {
  const t = useTranslate();
  const name = t(GRADES[grade]);
  return <span class={`grade ${grade}`}>{uncertain ? t("{0}, uncertain", name) : name}</span>;
}

export function Remedy({ text }: { readonly text: string }) {
  const t = useTranslate();
  return (
    <p class="remedy">
      <strong>{t("What to do")}</strong> {text}
    </p>
  );
}
