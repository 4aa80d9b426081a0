import { useEffect, useRef, useState } from "preact/hooks";
import { AXES, type Axis, type Info, type StrategyCheck } from "../data/answers";
import { AXIS_NAMES } from "../data/scope";
import { ask, isReport, keyOf } from "../data/source";
import { Select } from "../ui/controls";
import { useTranslate } from "../ui/language";

type Sizes = Readonly<Record<Axis, string>>;

const FOLDED = "expert_layout=folded";

const SOURCES = {
  profile: "From the profile",
  inferred: "Inferred from the groups",
  user: "Given on the command line",
  saved: "Saved for this profile",
} as const;

function sizesText(sizes: Readonly<Partial<Record<Axis, string | number | null>>>): string {
  return AXES.filter((axis) => sizes[axis])
    .map((axis) => `${AXIS_NAMES[axis]} ${sizes[axis]}`)
    .join(", ");
}

/** Options that have no field, such as a folded expert layout, stay as long as the algorithm does. */
function questionOf(info: Info, order: string, sizes: Sizes, added?: string): string {
  const typed = AXES.filter((axis) => sizes[axis] !== "").map((axis) => `${axis}=${sizes[axis]}`);
  const options = order === info.strategy?.order ? info.strategy.text.split(",") : [];
  const kept = options.filter((option) => !AXES.some((axis) => option.startsWith(`${axis}=`)));
  return keyOf("strategy", { strategy: [...typed, ...kept, ...(added ? [added] : [])].join(","), order });
}

interface ConfirmationProps {
  readonly text: string;
  readonly warning: string | null;
  readonly onAnswer: (confirmed: boolean) => void;
}

function Confirmation({ text, warning, onAnswer }: ConfirmationProps) {
  const t = useTranslate();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-label={t("Override the recorded strategy?")}
      onClose={(event) => onAnswer(event.currentTarget.returnValue === "yes")}
    >
      <form method="dialog" class="stack">
        <h2>{t("Override the recorded strategy?")}</h2>
        <p>{text}</p>
        {warning && <p class="hint sentence">{warning}</p>}
        <div class="row end">
          <button type="submit" value="no">
            {t("Cancel")}
          </button>
          <button type="submit" value="yes" class="primary">
            {t("Confirm")}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface StrategyFormProps {
  readonly info: Info;
  readonly onApplied: () => void;
}

/** Give it the strategy as its key, so that the fields follow a change. */
export function StrategyForm({ info, onApplied }: StrategyFormProps) {
  const t = useTranslate();
  const { strategy } = info;
  const [order, setOrder] = useState(strategy?.order ?? info.orders[0] ?? "");
  const [sizes, setSizes] = useState(
    Object.fromEntries(AXES.map((axis) => [axis, `${strategy?.[axis] ?? ""}`])) as Sizes,
  );
  const [problem, setProblem] = useState<string | null>(null);
  const [doubt, setDoubt] = useState<{ question: string; warning: string | null } | null>(null);
  const report = (error: Error) => setProblem(error.message);
  const send = (key: string, method: string) => ask(key, method).then(onApplied, report);

  const generate = async (added?: string) => {
    const question = questionOf(info, order, sizes, added);
    const check = await ask<StrategyCheck>(question);
    setProblem(check.valid ? null : check.message);
    if (check.valid && (check.overrides_recorded || (check.warning && info.recorded)))
      setDoubt({ question, warning: check.warning });
    else if (check.valid) await send(question, "PUT");
  };

  return (
    <>
      <form
        class="row"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          generate().catch(report);
        }}
      >
        <Select
          label={t("Algorithm")}
          value={order}
          disabled={isReport}
          options={info.orders.map((name) => ({ value: name, label: name }))}
          onChange={setOrder}
        />
        {AXES.map((axis) => (
          <label key={axis} class="field">
            <span>{t("{0} Size", AXIS_NAMES[axis])}</span>
            <input
              class="size"
              inputMode="numeric"
              value={sizes[axis]}
              disabled={isReport}
              aria-invalid={problem !== null}
              onInput={(event) => setSizes({ ...sizes, [axis]: event.currentTarget.value.trim() })}
            />
          </label>
        ))}
        <button type="submit" class="primary" disabled={isReport}>
          {t("Generate")}
        </button>
        {strategy?.source === "saved" && !isReport && (
          <button type="button" onClick={() => send("strategy", "DELETE")}>
            {t("Reset Strategy")}
          </button>
        )}
      </form>
      {problem !== null ? (
        <p class="problem sentence" role="alert">
          {problem}
          {problem.endsWith(FOLDED) && (
            <>
              {" "}
              <button type="button" onClick={() => generate(FOLDED).catch(report)}>
                {t("Use the Folded Layout")}
              </button>
            </>
          )}
        </p>
      ) : (
        <p class={strategy?.fits === false ? "problem" : "hint"}>
          {strategy
            ? t(SOURCES[strategy.source])
            : t("The profile does not tell its strategy. Type the sizes to lay the ranks out")}
          {strategy?.fits === false && ` · ${t("It does not fit the observed groups; see the warning")}`}
          {strategy?.ambiguous && ` · ${t("Others fit as well; see the notes")}`}
          {isReport && ` · ${t("Another strategy needs ringside serve")}`}
        </p>
      )}
      {doubt && (
        <Confirmation
          text={t(
            "The profile records {0}. Use {1} instead, and remember it for this profile?",
            sizesText(info.recorded ?? {}),
            sizesText(sizes),
          )}
          warning={doubt.warning}
          onAnswer={(confirmed) => {
            setDoubt(null);
            if (confirmed) send(doubt.question, "PUT");
          }}
        />
      )}
    </>
  );
}
