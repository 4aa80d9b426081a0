import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";

export type Theme = "light" | "dark";

/** Canvases read it, so that they are drawn again when it changes. */
export const CurrentTheme = createContext<Theme>("light");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** The chosen theme, or else the system's. It is applied at once, since canvases read its colours as they draw. */
export function useTheme(chosen: string): Theme {
  const [, redraw] = useState({});
  useEffect(() => {
    const listener = () => redraw({});
    prefersDark.addEventListener("change", listener);
    return () => prefersDark.removeEventListener("change", listener);
  }, []);
  const theme = chosen === "dark" || (chosen !== "light" && prefersDark.matches) ? "dark" : "light";
  if (document.documentElement.dataset.theme !== theme) document.documentElement.dataset.theme = theme;
  return theme;
}

export function styleValue(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}
