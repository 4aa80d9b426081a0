/** Chooses one, several or all of the groups, frames and ranks. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { AXES, type Layout } from "../data/answers";
import { type Scope, scopesOf } from "../data/scope";
import { whole } from "../ui/format";
import { useTranslate } from "../ui/language";

const MOST_LISTED = 200;

interface GroupPickerProps {
  readonly layout: Layout;
  readonly ranks: readonly number[];
  readonly chosen: readonly Scope[];
  readonly onChange: (names: readonly string[]) => void;
}

function GroupList({ layout, ranks, chosen, onChange }: GroupPickerProps) {
  const t = useTranslate();
  const [search, setSearch] = useState("");
  const all = useMemo(() => {
    const axes = AXES.filter((axis) => layout.groups[axis]);
    const frames = axes
      .filter((axis) => axis !== "tp" && axis !== "moe_tp")
      .flatMap((axis) => scopesOf(layout, axis, true, t));
    const singles = ranks.map((rank) => ({
      name: `rank:${rank}`,
      label: t("Rank {0}", rank),
      ranks: [rank],
    }));
    return [...axes.flatMap((axis) => scopesOf(layout, axis, false, t)), ...frames, ...singles];
  }, [layout, ranks, t]);
  const words = search.toLowerCase().split(" ").filter(Boolean);
  const found = all.filter((scope) =>
    words.every((word) =>
      /^\d+$/.test(word) ? scope.ranks.includes(Number(word)) : scope.label.toLowerCase().includes(word),
    ),
  );
  const names = chosen.map(({ name }) => name);
  return (
    <div class="choices stack">
      <input
        type="search"
        aria-label={t("Kind or rank, such as tp 12")}
        placeholder={t("Kind or rank, such as tp 12")}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <div class="list">
        <label class="check">
          <input
            type="checkbox"
            checked={!names.length}
            disabled={!names.length}
            onChange={() => onChange([])}
          />
          {t("All")}
        </label>
        {found.slice(0, MOST_LISTED).map(({ name, label }) => (
          <label key={name} class="check">
            <input
              type="checkbox"
              checked={names.includes(name)}
              onChange={() =>
                onChange(names.includes(name) ? names.filter((other) => other !== name) : [...names, name])
              }
            />
            {label}
          </label>
        ))}
      </div>
      {found.length > MOST_LISTED && (
        <p class="hint">{t("{0} more; type to narrow them down", whole(found.length - MOST_LISTED))}</p>
      )}
    </div>
  );
}

export function GroupPicker(props: GroupPickerProps) {
  const t = useTranslate();
  const [open, setOpen] = useState(false);
  const holder = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const closeFromOutside = (event: Event) =>
      holder.current?.contains(event.target as Node) || setOpen(false);
    const closeOnEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      setOpen(false);
      holder.current?.querySelector("button")?.focus();
    };
    const listening = new AbortController();
    if (open) {
      addEventListener("pointerdown", closeFromOutside, listening);
      addEventListener("focusin", closeFromOutside, listening);
      addEventListener("keydown", closeOnEscape, listening);
    }
    return () => listening.abort();
  }, [open]);
  const { chosen } = props;
  return (
    <span ref={holder} class="field picker">
      <span>{t("Rank Group")}</span>
      <button
        type="button"
        class="select"
        aria-label={t("Rank Group")}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {chosen.length > 1 ? t("{0} chosen", chosen.length) : (chosen[0]?.label ?? t("All"))}
      </button>
      {open && <GroupList {...props} />}
    </span>
  );
}
