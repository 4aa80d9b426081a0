import type { Go } from "../data/place";
import { useTranslate } from "../ui/language";

/** The verdict is that of all steps, and whatever an earlier visit chose would hide it. */
const AFRESH = { page: "network", step: "all", harmless: "", hop: "", series: "", episode: "" };

export function ShowInNetwork({ go }: { readonly go: Go }) {
  const t = useTranslate();
  return (
    <button type="button" class="link" onClick={() => go(AFRESH)}>
      {t("Show in Network")}
    </button>
  );
}
