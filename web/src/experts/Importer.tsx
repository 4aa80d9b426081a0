/** Sends the dumps that the user chooses to the server. */
import { useRef, useState } from "preact/hooks";
import type { Limits, Version } from "../data/experts";
import { ask, keyOf } from "../data/source";
import { forgetAnswers } from "../data/useAnswer";
import { Problem } from "../ui/controls";
import { bytes, messageSize, whole } from "../ui/format";
import { type Translate, useTranslate } from "../ui/language";
import { VERSION_NAMES } from "./words";

/** In a folder the rest would be sent only to be ignored, and router choices are the largest files there. */
const USEFUL = /\.(csv|json|pt)$/i;
const NEVER_READ = /(_bak|_topk_\d+)\.csv$/;

function checked(chosen: readonly File[], limits: Limits, t: Translate): readonly File[] {
  const files = chosen.filter(
    ({ name, webkitRelativePath }) => !webkitRelativePath || (USEFUL.test(name) && !NEVER_READ.test(name)),
  );
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (!files.length) throw new Error(t("That folder holds no .csv, .json or .pt file of expert load."));
  if (files.length > limits.files || size > limits.bytes)
    throw new Error(
      t(
        "These are {0} files of {1}, and an import takes at most {2} of {3}. Give them to ringside serve with --expert-load or --balanced.",
        whole(files.length),
        messageSize(size),
        whole(limits.files),
        messageSize(limits.bytes),
      ),
    );
  return files;
}

async function send(
  files: readonly File[],
  version: Version,
  { piece_bytes }: Limits,
  onSent: (bytes: number) => void,
) {
  let [upload, sent]: [number | undefined, number] = [undefined, 0];
  for (const file of files)
    for (let at = 0; at === 0 || at < file.size; at += piece_bytes) {
      const piece = await file.slice(at, at + piece_bytes).arrayBuffer();
      const key = keyOf("experts/upload", { upload, name: file.webkitRelativePath || file.name, offset: at });
      upload = (await ask<{ readonly upload: number }>(key, "PUT", piece)).upload;
      sent += piece.byteLength;
      onSent(sent);
    }
  await ask(keyOf("experts/import", { upload, version }), "PUT");
}

interface ChooserProps {
  readonly version: Version;
  readonly isFolder: boolean;
  readonly disabled: boolean;
  readonly onChoose: (files: readonly File[]) => void;
}

function Chooser({ version, isFolder, disabled, onChoose }: ChooserProps) {
  const t = useTranslate();
  const input = useRef<HTMLInputElement>(null);
  const name = t(isFolder ? "Folder…" : "Files…");
  const onChange = ({ currentTarget }: { readonly currentTarget: HTMLInputElement }) => {
    const files = [...(currentTarget.files ?? [])];
    // So that choosing the same files again counts as a change.
    currentTarget.value = "";
    if (files.length) onChoose(files);
  };
  return (
    <>
      <button
        type="button"
        aria-label={`${t(VERSION_NAMES[version])}: ${name}`}
        disabled={disabled}
        onClick={() => input.current?.click()}
      >
        {name}
      </button>
      <input ref={input} type="file" hidden multiple {...{ webkitdirectory: isFolder }} onChange={onChange} />
    </>
  );
}

interface ImporterProps {
  readonly limits: Limits;
  readonly onImported: (version: Version) => void;
}

export function Importer({ limits, onImported }: ImporterProps) {
  const t = useTranslate();
  const [sent, setSent] = useState<number | null>(null);
  const [error, setError] = useState<Error | null>(null);
  const start = async (version: Version, chosen: readonly File[]) => {
    setError(null);
    setSent(0);
    try {
      await send(checked(chosen, limits, t), version, limits, setSent);
      forgetAnswers();
      onImported(version);
    } catch (failure) {
      setError(failure as Error);
    }
    setSent(null);
  };
  return (
    <>
      <div class="row">
        {(["unbalanced", "balanced"] as const).map((version) => (
          <span key={version} class="field">
            <span>
              {t(version === "balanced" ? "Import dump after balancing" : "Import dump before balancing")}
            </span>
            {[false, true].map((isFolder) => (
              <Chooser
                key={isFolder}
                version={version}
                isFolder={isFolder}
                disabled={sent !== null}
                onChoose={(files) => start(version, files)}
              />
            ))}
          </span>
        ))}
        <small role="status">
          {sent === null
            ? t("At most {0} files and {1}", whole(limits.files), messageSize(limits.bytes))
            : t("Importing… {0} sent", bytes(sent))}
        </small>
      </div>
      {error && <Problem error={error} />}
    </>
  );
}
