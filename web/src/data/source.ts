/** Where answers come from: the server, or those that a saved report carries. */

import type { View } from "./answers";

export type Query = Readonly<Record<string, string | number | undefined>>;

/** A saved report holds only some answers. */
export class NeedsServer extends Error {}

const embedded = document.getElementById("answers")?.textContent;
const saved: Readonly<Record<string, unknown>> | null = embedded ? JSON.parse(embedded) : null;
const token = new URLSearchParams(location.search).get("token");

export const isReport = saved !== null;

const FIRST_ANSWERS = [
  ["summary", "info?lang=en"],
  ["communication", "comm/groups?step=all"],
  ["network", "info?lang=en"],
  ["timeline", "info?lang=en"],
  ["benchmark", "benchmark?lang=en"],
  ["experts", "experts"],
] as const;
/** Null for a served page, whose status has them. */
export const savedViews: readonly View[] | null =
  saved && FIRST_ANSWERS.filter(([, key]) => key in saved).map(([view]) => view);

/** Of the profiles in a saved report that has a baseline. */
export const savedNames = (saved?.profiles as { readonly names: readonly string[] } | undefined)?.names;

let shownProfile = 0;

export function showProfile(profile: number): void {
  shownProfile = profile;
}

/** A question is about the shown profile, unless its last parameter names one. */
export function addressed(key: string): string {
  if (/^(status|benchmark|scan)\b/.test(key) || /[?&]profile=\d+$/.test(key)) return key;
  return `${key}${key.includes("?") ? "&" : "?"}profile=${shownProfile}`;
}

/** The first profile goes unnamed. */
function spelled(key: string): string {
  return addressed(key).replace(/[?&]profile=0$/, "");
}

export function keyOf(route: string, query: Query = {}): string {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = pairs.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
  return text ? `${route}?${text}` : route;
}

/** A link cannot carry a header, so the token goes into its query. */
export function downloadUrl(route: string, query: Query): string {
  return `api/v1/${spelled(keyOf(route, { ...query, token: token ?? undefined }))}`;
}

export async function ask<T>(question: string, method = "GET", body: ArrayBuffer | null = null): Promise<T> {
  const key = spelled(question);
  if (saved !== null) {
    if (method !== "GET" || !(key in saved)) throw new NeedsServer();
    const { error } = saved[key] as { readonly error?: string };
    if (error) throw new Error(error);
    return saved[key] as T;
  }
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/v1/${key}`, { method, headers, body });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}
