/** What the user is looking at. It lives in the URL's fragment, so that links and Back work, on file:// too. */
import { useEffect, useState } from "preact/hooks";

const DEFAULTS = {
  lang: "",
  theme: "",
  page: "",
  /** What the Timeline is to show: `finding:INDEX`, `episode:ID`, `op:RANK:START_US` or `name:RANK:DURATION_US:NAME`. */
  focus: "",
  ranks: "",
  culprits: "",
  pins: "",
  flip: "",
  window: "",
  align: "",
  path: "",
  event: "",
  area: "",
  find: "",
  match: "",
  profile: "0",
  baseline: "",
  baseline_step: "all",
  tint: "difference",
  step: "all",
  scope: "",
  rank: "",
  view: "dp-pp-cp-tp",
  metric: "computing_us",
  precision: "0.01",
  min: "",
  max: "",
  frames: "dp",
  card: "",
  order: "rank",
  top: "100",
  ops: "",
  group: "",
  kind: "",
  op: "",
  vendor: "",
  ranking: "",
  listing: "",
  period: "",
  link: "",
  transport: "",
  least: "",
  most: "",
  block: "",
  harmless: "",
  data: "",
  stage: "",
  layers: "",
  dense: "",
  experts: "",
  devices: "",
  zoom: "",
  cell: "",
  shading: "",
  hop: "",
  target: "",
  series: "",
  episode: "",
  runs: "",
  bandwidth: "alg",
  axis: "log",
  scan: "0",
  blame: "",
  cells: "",
  colour: "",
  nodes: "",
};

export type Place = Readonly<typeof DEFAULTS>;
/** "replace" rewrites the current entry of the history instead of adding one. */
export type Go = (change: Partial<Place>, how?: "replace") => void;

function currentPlace(): Place {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, given.get(name) ?? value]),
  ) as Place;
}

function fragmentOf(place: Place): string {
  const changed = Object.entries(place).filter(([name, value]) => value !== DEFAULTS[name as keyof Place]);
  return new URLSearchParams(changed).toString().replaceAll("%3A", ":").replaceAll("%2C", ",");
}

export function usePlace(): readonly [Place, Go] {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = () => setPlace(currentPlace());
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  const go: Go = (change, how) => {
    const before = currentPlace();
    const next = { ...before, ...change };
    if (fragmentOf(next) === fragmentOf(before)) return;
    history[how ? "replaceState" : "pushState"](null, "", `#${fragmentOf(next)}`);
    setPlace(next);
  };
  return [place, go];
}

export function listOf(text: string): string[] {
  return text ? text.split(",") : [];
}

export function toggled(text: string, item: string): string {
  const items = listOf(text);
  return (items.includes(item) ? items.filter((other) => other !== item) : [...items, item]).join(",");
}

/** Null for an empty or unreadable value, as a hand-edited link may have. */
export function numberOf(text: string): number | null {
  return text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : null;
}
