import type { Figure } from "../data/answers";
import { Select } from "./controls";
import { useTranslate, type Words } from "./language";

interface StepSelectProps {
  readonly label?: Words;
  readonly steps: readonly Figure[];
  readonly step: string;
  readonly onChange: (step: string) => void;
}

export function StepSelect({ label = "Step", steps, step, onChange }: StepSelectProps) {
  const t = useTranslate();
  const marked = steps.filter((id) => id !== null).map((id) => ({ value: `${id}`, label: `${id}` }));
  const all = { value: "all", label: t(marked.length ? "All" : "Whole capture") };
  return <Select label={t(label)} value={step} options={[all, ...marked]} onChange={onChange} />;
}
