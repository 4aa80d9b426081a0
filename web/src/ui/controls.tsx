/** The small parts that all panels share. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { FigureKey } from "../data/answers";
import { NeedsServer } from "../data/source";
import { type Answer, forgetAnswers } from "../data/useAnswer";
import { FIGURE_COLOURS } from "./figures";
import { useTranslate } from "./language";

interface PanelProps {
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Panel({ title, tools, children }: PanelProps) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools && <div class="row">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

export interface Option {
  readonly value: string;
  readonly label: string;
}

interface SelectProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly Option[];
  readonly onChange: (value: string) => void;
  readonly disabled?: boolean;
}

export function Select({ label, value, options, onChange, disabled }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}

interface NumberInputProps {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  readonly onCommit: (value: string) => void;
}

/** Its value counts on Enter or on leaving it, so that each keystroke does not become an entry of the history. */
export function NumberInput({ label, value, placeholder, onCommit }: NumberInputProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type="number"
      step="any"
      aria-label={label}
      placeholder={placeholder}
      onChange={(event) => onCommit(event.currentTarget.value)}
    />
  );
}

export function Swatch({ figure }: { readonly figure: FigureKey }) {
  const shape = figure.endsWith("_ratio") ? "swatch line" : "swatch";
  return <i class={shape} style={{ background: `var(${FIGURE_COLOURS[figure]})` }} />;
}

export function Problem({ error }: { readonly error: Error }) {
  const t = useTranslate();
  if (error instanceof NeedsServer)
    return (
      <p class="state">
        {t("This is not in the saved report. Open the profile with ringside serve to see it.")}
      </p>
    );
  const unreachable = error instanceof TypeError;
  return (
    <p class="state failed" role="alert">
      {unreachable ? t("The server does not answer. Is ringside serve still running?") : error.message}
      {unreachable && (
        <button type="button" onClick={forgetAnswers}>
          {t("Try again")}
        </button>
      )}
    </p>
  );
}

interface AwaitProps<T> {
  readonly answer: Answer<T>;
  readonly waiting?: string;
  readonly children: (data: T) => ComponentChildren;
}

export function Await<T>({ answer, waiting, children }: AwaitProps<T>) {
  const t = useTranslate();
  if (answer.error) return <Problem error={answer.error} />;
  if (answer.data === undefined)
    return (
      <p class="state waiting" role="status">
        {waiting ?? t("Loading…")}
      </p>
    );
  return (
    <div class="stack" aria-busy={answer.loading}>
      {children(answer.data)}
    </div>
  );
}
