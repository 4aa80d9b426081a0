import type { Info } from "../data/answers";
import { FactList } from "../ui/FactList";
import { bytes, duration, UNKNOWN, whole } from "../ui/format";
import { type Translate, useTranslate, type Words } from "../ui/language";

const FORMATS: Readonly<Record<string, string>> = {
  "ascend-text": "Ascend TEXT",
  "ascend-db": "Ascend DB",
  kineto: "PyTorch Kineto",
};

function factsOf(info: Info["info"], t: Translate): (readonly [Words, string])[] {
  const { rank_count: captured, world_size: world } = info;
  return [
    [
      "Devices",
      world !== null && world > captured ? t("{0} of {1}", whole(captured), whole(world)) : whole(captured),
    ],
    ["Steps", info.steps.some((step) => step !== null) ? whole(info.steps.length) : t("None marked")],
    ["Data Size", bytes(info.data_bytes)],
    ["Duration", duration(info.duration_us)],
    ["Format", FORMATS[info.format] ?? t("Mixed")],
  ];
}

export function BaseInfo({ info }: { readonly info: Info["info"] }) {
  const t = useTranslate();
  return <FactList class="facts" facts={factsOf(info, t)} />;
}

interface BothInfoProps {
  readonly shown: Info;
  readonly baseline: Info;
  readonly rankCount: number;
}

export function BothInfo({ shown, baseline, rankCount }: BothInfoProps) {
  const t = useTranslate();
  const [now = [], before = []] = [shown, baseline].map(({ info, strategy }) => [
    ...factsOf(info, t),
    ["Strategy", strategy?.text.replaceAll(",", ", ") ?? UNKNOWN] as const,
  ]);
  return (
    <>
      <table class="data both-facts">
        <thead>
          <tr>
            <td />
            <th>{t("Shown")}</th>
            <th>{t("Baseline")}</th>
          </tr>
        </thead>
        <tbody>
          {now.map(([name, value], row) => (
            <tr key={name}>
              <td class="hint">{t(name)}</td>
              <td>{value}</td>
              <td>{before[row]?.[1]}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {shown.info.rank_count !== baseline.info.rank_count && (
        <p class="hint">{t("The larger of the two has {0} ranks.", whole(rankCount))}</p>
      )}
    </>
  );
}
