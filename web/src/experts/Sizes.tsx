/** The model's sizes, filled in from the files and editable. */
import { useLayoutEffect, useRef } from "preact/hooks";
import type { OneMap } from "../data/experts";
import type { Go, Place } from "../data/place";
import { isReport } from "../data/source";
import { rankList } from "../ui/format";
import { useTranslate } from "../ui/language";
import { FRESH } from "./choice";

interface SizeFieldProps {
  readonly label: string;
  readonly value: string;
  readonly isList?: boolean;
  readonly onCommit: (value: string) => void;
}

/** Emptied, it goes back to what the files say. */
function SizeField({ label, value, isList, onCommit }: SizeFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  const show = () => {
    if (input.current) input.current.value = value;
  };
  useLayoutEffect(show, [value]);
  const onChange = () => {
    const typed = (input.current?.value ?? "").replaceAll("，", ",").replaceAll(" ", "");
    if (!typed) show();
    onCommit(typed);
  };
  return (
    <label class="field">
      <span>{label}</span>
      <input
        ref={input}
        class={isList ? undefined : "model-size"}
        aria-label={label}
        disabled={isReport}
        onChange={onChange}
      />
    </label>
  );
}

interface SizesProps {
  readonly one: OneMap | undefined;
  readonly lacksRanks: boolean;
  readonly place: Place;
  readonly go: Go;
}

export function Sizes({ one, lacksRanks, place, go }: SizesProps) {
  const t = useTranslate();
  const given = isReport ? FRESH : place;
  const dense = one && (rankList(one.map.dense_layers, Number.POSITIVE_INFINITY, ",") || "none");
  return (
    <>
      <SizeField
        label={t("Model Layers")}
        value={given.layers || `${one?.map.layer_count ?? ""}`}
        onCommit={(layers) => go({ layers })}
      />
      <SizeField
        label={t("Dense Layers")}
        isList
        value={given.dense || (dense ?? "")}
        onCommit={(dense) => go({ dense })}
      />
      <SizeField
        label={t("Expert Count")}
        value={given.experts || `${one?.map.expert_count ?? ""}`}
        onCommit={(experts) => go({ experts })}
      />
      {lacksRanks && !isReport && (
        <SizeField label={t("Devices")} value={given.devices} onCommit={(devices) => go({ devices })} />
      )}
      {(given.layers || given.dense || given.experts || given.devices) && (
        <button type="button" class="link" onClick={() => go(FRESH)}>
          {t("Use the files' values")}
        </button>
      )}
    </>
  );
}
