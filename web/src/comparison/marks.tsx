/** The small parts that mark a comparison in other panels. */
import type { OnlyIn } from "../data/answers";
import type { Go, Place } from "../data/place";
import { useTranslate } from "../ui/language";

export const ONLY_IN = { shown: "not in the baseline", baseline: "only in the baseline" } as const;

export function OnlyInTag({ side }: { readonly side: OnlyIn | undefined }) {
  const t = useTranslate();
  return side ? <span class="tag">{t(ONLY_IN[side])}</span> : null;
}

export function tintsByDifference(place: Pick<Place, "tint">): boolean {
  return place.tint !== "value";
}

export function TintCheck({ place, go }: { readonly place: Place; readonly go: Go }) {
  const t = useTranslate();
  const isOn = tintsByDifference(place);
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={isOn}
        onChange={() => go({ tint: isOn ? "value" : "difference", min: "", max: "", least: "", most: "" })}
      />
      {t("Colour by Difference")}
    </label>
  );
}
