import type { ComponentChildren } from "preact";
import { useTranslate, type Words } from "./language";

interface FactListProps {
  readonly class: string;
  readonly facts: readonly (readonly [Words, ComponentChildren])[];
}

export function FactList({ class: look, facts }: FactListProps) {
  const t = useTranslate();
  return (
    <dl class={look}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{t(name)}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
