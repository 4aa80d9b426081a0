import type { Info } from "../data/answers";
import { bytes, duration, whole } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";

const FORMATS: Readonly<Record<string, string>> = {
  "ascend-text": "Ascend TEXT",
  "ascend-db": "Ascend DB",
  kineto: "PyTorch Kineto",
};

export function BaseInfo({ info }: { readonly info: Info["info"] }) {
  const t = useTranslate();
  const { rank_count: captured, world_size: world } = info;
  const facts: readonly (readonly [Words, string])[] = [
    [
      "Devices",
      world !== null && world > captured ? t("{0} of {1}", whole(captured), whole(world)) : whole(captured),
    ],
    ["Steps", info.steps.some((step) => step !== null) ? whole(info.steps.length) : t("None marked")],
    ["Data Size", bytes(info.data_bytes)],
    ["Duration", duration(info.duration_us)],
    ["Format", FORMATS[info.format] ?? t("Mixed")],
  ];
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{t(name)}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
