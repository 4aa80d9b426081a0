import { useLayoutEffect, useRef } from "preact/hooks";

export interface MenuItem {
  readonly label: string;
  readonly act: () => void;
}

interface MenuProps {
  readonly x: number;
  readonly y: number;
  readonly items: readonly MenuItem[];
  readonly onClose: () => void;
}

/** A context menu at a place in the window. */
export function Menu({ x, y, items, onClose }: MenuProps) {
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    menu.current?.querySelector("button")?.focus({ preventScroll: true });
    return () => before?.focus({ preventScroll: true });
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    const buttons = [...(menu.current?.querySelectorAll("button") ?? [])];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move)
      buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + move) % buttons.length)?.focus();
    if (event.key === "Escape") onClose();
    if (move || event.key === "Escape") event.preventDefault();
  };
  return (
    <div
      ref={menu}
      class="floating menu"
      role="menu"
      tabIndex={-1}
      style={{
        left: `${Math.min(x, innerWidth - 240)}px`,
        top: `${Math.min(y, innerHeight - 32 * items.length - 16)}px`,
      }}
      onKeyDown={onKeyDown}
      onFocusOut={(event) => menu.current?.contains(event.relatedTarget as Node | null) || onClose()}
    >
      {items.map(({ label, act }) => (
        <button
          key={label}
          type="button"
          role="menuitem"
          onClick={() => {
            act();
            onClose();
          }}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
