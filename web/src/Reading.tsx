/** What shows until the server has read the profile. */
import { useEffect, useState } from "preact/hooks";
import type { Status } from "./data/answers";
import { ask, isReport } from "./data/source";
import { Problem } from "./ui/controls";
import { bytes } from "./ui/format";
import { useTranslate } from "./ui/language";

const POLL_MS = 150;
const RETRY_MS = 2000;

export interface Progress {
  readonly status?: Status;
  readonly error?: Error;
}

export function useProgress(): Progress {
  const [progress, setProgress] = useState<Progress>({});
  useEffect(() => {
    const poll = () =>
      ask<Status>("status").then(
        (status) => {
          setProgress({ status });
          if (status.state === "reading") setTimeout(poll, POLL_MS);
        },
        (error: Error) => {
          setProgress({ error });
          if (error instanceof TypeError) setTimeout(poll, RETRY_MS);
        },
      );
    if (!isReport) poll();
  }, []);
  return progress;
}

export function Reading({ status, error }: Progress) {
  const t = useTranslate();
  if (error) return <Problem error={error} />;
  if (!status) return null;
  if (status.state === "failed")
    return (
      <div class="panel curtain" role="alert">
        <h2>{t("The profile could not be read")}</h2>
        <p class="problem">{status.error}</p>
        <p class="hint">{t("The terminal that runs ringside serve has the details.")}</p>
      </div>
    );
  const total = status.total_bytes;
  return (
    <div class="panel curtain" role="status">
      <h2>{t("Reading the profile…")}</h2>
      {total ? <progress value={status.done_bytes} max={total} /> : <progress />}
      <p class="hint">
        {total ? t("{0} of {1}", bytes(status.done_bytes), bytes(total)) : t("Looking for its files")}
      </p>
    </div>
  );
}
