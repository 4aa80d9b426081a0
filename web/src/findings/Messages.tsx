import type { Message } from "../data/answers";
import { useTranslate } from "../ui/language";

const MOST_SHOWN = 3;
const MOST_LISTED = 500;

/** Further lines of a note are settings to paste. */
function Entry({ entry, isWarning }: { readonly entry: Message; readonly isWarning: boolean }) {
  const t = useTranslate();
  const [first, ...code] = entry.path ? [entry.message] : entry.message.split("\n");
  return (
    <li class={isWarning ? "warning" : "note"}>
      {isWarning && <strong>{t("Warning")} </strong>}
      {entry.path && <span class="code">{entry.path}: </span>}
      <span class="sentence">{first}</span>
      {code.length > 0 && (
        <details>
          <summary>{t("Profiler settings")}</summary>
          <pre>{code.join("\n")}</pre>
        </details>
      )}
    </li>
  );
}

interface MessagesProps {
  readonly entries: readonly Message[];
  readonly areWarnings: boolean;
}

/** A thousand ranks tend to have one thing to say, so repeats are folded away. */
export function Messages({ entries, areWarnings }: MessagesProps) {
  const t = useTranslate();
  const counts = new Map<string, number>();
  const shown: Message[] = [];
  const folded: Message[] = [];
  for (const entry of entries) {
    const sort = entry.kind ?? (entry.path ? "of a file" : "of the cluster");
    counts.set(sort, (counts.get(sort) ?? 0) + 1);
    ((counts.get(sort) ?? 0) <= (areWarnings ? MOST_SHOWN : 1) ? shown : folded).push(entry);
  }
  const list = (part: readonly Message[]) => (
    <ul class="messages">
      {part.map((entry) => (
        <Entry key={`${entry.path} ${entry.message}`} entry={entry} isWarning={areWarnings} />
      ))}
    </ul>
  );
  return (
    <>
      {shown.length > 0 && list(shown)}
      {folded.length > 0 && (
        <details>
          <summary>{t("{0} more", folded.length)}</summary>
          {list(folded.slice(0, MOST_LISTED))}
          {folded.length > MOST_LISTED && <p class="hint">{t("--json lists every one.")}</p>}
        </details>
      )}
    </>
  );
}
