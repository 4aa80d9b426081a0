import type { Matrices, Scan } from "../data/benchmark";
import { type Go, numberOf, type Place } from "../data/place";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel, Select } from "../ui/controls";
import { bandwidth } from "../ui/format";
import { useTranslate } from "../ui/language";
import { ScanLinks } from "./ScanLinks";

interface ScanProps {
  readonly scan: Scan;
  readonly index: number;
  readonly place: Place;
  readonly go: Go;
}

function OneScan({ scan, index, place, go }: ScanProps) {
  const t = useTranslate();
  const matrices = useAnswer<Matrices>(keyOf("scan", { index }));
  const chosen = scan.findings[numberOf(place.blame) ?? -1];
  return (
    <>
      <p class="hint">{scan.title}</p>
      {scan.findings.length === 0 && <p class="all-clear">{scan.verdict}</p>}
      <ol class="findings of-scan">
        {scan.findings.map((finding, position) => (
          <li key={position} class={finding === chosen ? "finding selected" : "finding"}>
            <button
              type="button"
              class="headline"
              aria-pressed={finding === chosen}
              title={t("Show it in the heat map")}
              onClick={() => go({ blame: finding === chosen ? "" : `${position}`, nodes: "" })}
            >
              <span class="number">{position + 1}</span>
              <span class="title">
                <strong>{finding.title}</strong>
                <small>{finding.message}</small>
              </span>
              {finding.gb_per_s !== null && (
                <span class="gain">
                  <strong>{bandwidth(finding.gb_per_s)}</strong>
                  {finding.reference_gb_per_s !== null && (
                    <small>{t("like links reach {0}", bandwidth(finding.reference_gb_per_s))}</small>
                  )}
                </span>
              )}
            </button>
          </li>
        ))}
      </ol>
      {scan.notes.map((note) => (
        <p key={note} class="hint">
          {note}
        </p>
      ))}
      <Await answer={matrices}>
        {(data) => <ScanLinks scan={scan} matrices={data} finding={chosen} place={place} go={go} />}
      </Await>
    </>
  );
}

export function ScanPanel({
  scans,
  place,
  go,
}: Pick<ScanProps, "place" | "go"> & { readonly scans: readonly Scan[] }) {
  const t = useTranslate();
  const asked = numberOf(place.scan) ?? 0;
  const index = asked in scans ? asked : 0;
  const scan = scans[index];
  const tools = scans.length > 1 && (
    <Select
      label={t("File")}
      value={`${index}`}
      options={scans.map(({ path }, value) => ({
        value: `${value}`,
        label: path.split("/").slice(-2).join("/"),
      }))}
      onChange={(value) => go({ scan: value, blame: "", nodes: "" })}
    />
  );
  // The key keeps one scan's matrices from standing in for another's while those load.
  return (
    <Panel title={t("Link Scan")} tools={tools}>
      {scan && <OneScan key={index} scan={scan} index={index} place={place} go={go} />}
    </Panel>
  );
}
