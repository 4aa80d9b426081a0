import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { CHINESE } from "./chinese";

export type Language = "en" | "zh";
/** Only what has a translation can be said. What follows a "|" only tells two meanings apart. */
export type Words = keyof typeof CHINESE;
export type Translate = (words: Words, ...values: readonly (string | number)[]) => string;

export function languageOf(chosen: string): Language {
  return (chosen || navigator.language).toLowerCase().startsWith("zh") ? "zh" : "en";
}

export function translator(language: Language): Translate {
  return (words, ...values) =>
    (language === "zh" ? CHINESE[words] : words.replace(/\|.*/, "")).replace(/\{(\d)\}/g, (_, index) =>
      String(values[index]),
    );
}

export const Translation = createContext(translator("en"));

export function useTranslate(): Translate {
  return useContext(Translation);
}
