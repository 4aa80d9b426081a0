import type { Figure } from "../data/answers";
import { Select } from "./controls";
import { useTranslate } from "./language";

interface StepSelectProps {
  readonly steps: readonly Figure[];
  readonly step: string;
  readonly onChange: (step: string) => void;
}

export function StepSelect({ steps, step, onChange }: StepSelectProps) {
  const t = useTranslate();
  const marked = steps.filter((id) => id !== null).map((id) => ({ value: `${id}`, label: `${id}` }));
  const all = { value: "all", label: t(marked.length ? "All" : "Whole capture") };
  return <Select label={t("Step")} value={step} options={[all, ...marked]} onChange={onChange} />;
}
