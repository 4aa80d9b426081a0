import type { Evidence, Finding, Verdict } from "../data/answers";
import type { Go } from "../data/place";
import { ShowInNetwork } from "../network/ShowInNetwork";
import { ShowInTimeline } from "../timeline/ShowInTimeline";
import { duration, percent, UNKNOWN } from "../ui/format";
import { useTranslate } from "../ui/language";

const CONFIDENCES = { low: "Low confidence", medium: "Medium confidence", high: "High confidence" } as const;
const COLOUR_OF_EVIDENCE: Readonly<Record<string, string>> = {
  idle: "--free-strong",
  gap: "--free-strong",
  link: "--communication",
  transfer: "--communication",
  wait: "--communication",
  victims: "--communication",
  overload: "--alarm",
  delay: "--communication",
};

function figuresOf(evidence: Evidence): readonly [number, number] {
  if (evidence.load != null) return [evidence.load, 1];
  return [
    evidence.measured_us ?? evidence.measured_gb_per_s ?? 0,
    evidence.reference_us ?? evidence.reference_gb_per_s ?? 0,
  ];
}

const unitOf = (kind: string) => (kind === "link" || kind === "overload" ? kind : "time");

/** Each figure against its reference. All bars of a finding that measure the same share one scale. */
function EvidenceChart({ evidence }: { readonly evidence: readonly Evidence[] }) {
  const t = useTranslate();
  const longest = (kind: string) =>
    Math.max(...evidence.filter((each) => unitOf(each.kind) === unitOf(kind)).flatMap(figuresOf));
  return (
    <ul class="evidence" aria-label={t("Evidence")}>
      {evidence.map((each) => {
        const [measured, reference] = figuresOf(each);
        const colour = `var(${COLOUR_OF_EVIDENCE[each.kind] ?? "--computing"})`;
        return (
          <li key={each.message}>
            <span class="bars" aria-hidden="true">
              <i style={{ width: percent(measured / longest(each.kind)), background: colour }} />
              {reference > 0 && (
                <i class="reference" style={{ width: percent(reference / longest(each.kind)) }} />
              )}
            </span>
            <span class={each.kind === "kernel" ? "code" : ""}>{each.message}</span>
          </li>
        );
      })}
    </ul>
  );
}

interface FindingCardProps {
  readonly finding: Finding;
  readonly number: number;
  readonly selected: boolean;
  readonly onSelect: () => void;
  readonly go: Go;
}

function FindingCard({ finding, number, selected, onSelect, go }: FindingCardProps) {
  const t = useTranslate();
  const isQualified =
    finding.gain_us === null || finding.gain_is_rough || finding.gain_is_ceiling || finding.steps !== null;
  return (
    <li class={selected ? "finding selected" : "finding"}>
      <button
        type="button"
        class="headline"
        aria-pressed={selected}
        disabled={!finding.ranks.length}
        title={finding.ranks.length ? t("Select these ranks") : undefined}
        onClick={onSelect}
      >
        <span class="number">{number}</span>
        <span class="title">
          <strong>{finding.title}</strong>
          <small>
            {t(CONFIDENCES[finding.confidence])}
            {isQualified && ` · ${t("Gain")}: ${finding.gain_text}`}
          </small>
        </span>
        <span class="gain">
          <strong>{finding.gain_us === null ? UNKNOWN : duration(finding.gain_us)}</strong>
          {finding.gain_share !== null && (
            <small>{t("to gain, {0} of a step", percent(finding.gain_share))}</small>
          )}
        </span>
      </button>
      <EvidenceChart evidence={finding.evidence} />
      <p class="advice">
        <strong>{t("What to do")}</strong>
        <span>{finding.advice}</span>
        <span class="onward">
          {finding.kind === "incast" && <ShowInNetwork finding={finding} go={go} />}
          <ShowInTimeline focus={`finding:${number - 1}`} go={go} />
        </span>
      </p>
    </li>
  );
}

interface FindingsProps {
  readonly verdict: Verdict;
  readonly scope: string;
  readonly onSelect: (scope: string) => void;
  readonly go: Go;
}

export function Findings({ verdict, scope, onSelect, go }: FindingsProps) {
  const t = useTranslate();
  const joint = verdict.replay?.joint_gain_us;
  return (
    <>
      {verdict.findings.length === 0 && <p class="all-clear">{verdict.verdict}</p>}
      <ol class="findings">
        {verdict.findings.map((finding, index) => (
          <FindingCard
            key={finding.title}
            finding={finding}
            number={index + 1}
            go={go}
            selected={scope === `finding:${index}`}
            onSelect={() => onSelect(scope === `finding:${index}` ? "" : `finding:${index}`)}
          />
        ))}
      </ol>
      <p class="hint">
        {joint != null && `${t("Fixing all of these gains {0} per step.", duration(joint))} `}
        {verdict.replay?.message}
        {verdict.findings.length > 0 && ` ${t("Grey bars show what is usual.")}`}
      </p>
    </>
  );
}
