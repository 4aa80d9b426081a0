import type { Go } from "../data/place";
import { useTranslate } from "../ui/language";

/** `focus` is as in place.ts. */
export function ShowInTimeline({ focus, go }: { readonly focus: string; readonly go: Go }) {
  const t = useTranslate();
  return (
    <button type="button" class="link" onClick={() => go({ page: "timeline", focus })}>
      {t("Show in timeline")}
    </button>
  );
}
