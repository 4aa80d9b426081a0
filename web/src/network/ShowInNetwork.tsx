import type { Finding } from "../data/answers";
import type { Go } from "../data/place";
import { useTranslate } from "../ui/language";

/** The verdict is that of all steps, and whatever an earlier visit chose would hide it. */
const AFRESH = { page: "network", step: "all", harmless: "", hop: "", series: "", episode: "" };

export function ShowInNetwork({ finding, go }: { readonly finding: Finding; readonly go: Go }) {
  const t = useTranslate();
  const overload = finding.evidence.find(({ kind }) => kind === "overload");
  const target = `${overload?.switch ?? overload?.dst ?? ""}`;
  return (
    <button type="button" class="link" onClick={() => go({ ...AFRESH, target })}>
      {t("Show in Network")}
    </button>
  );
}
