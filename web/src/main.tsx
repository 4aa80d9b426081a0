import { render } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { BenchmarkView } from "./benchmark/BenchmarkView";
import { CommunicationView } from "./communication/CommunicationView";
import { CompareSteps, SidesBar } from "./comparison/SidesBar";
import { usePlace } from "./data/place";
import { CurrentSides, sidesOf } from "./data/sides";
import { isReport, savedNames, savedViews, showProfile } from "./data/source";
import { ExpertsView } from "./experts/ExpertsView";
import { NetworkView } from "./network/NetworkView";
import { Reading, useProgress } from "./Reading";
import { SummaryView } from "./SummaryView";
import { TimelineView } from "./timeline/TimelineView";
import { languageOf, Translation, translator } from "./ui/language";
import { CurrentTheme, useTheme } from "./ui/theme";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/findings.css";
import "./styles/grid.css";
import "./styles/tables.css";
import "./styles/timeline.css";
import "./styles/benchmark.css";
import "./styles/communication.css";
import "./styles/network.css";
import "./styles/experts.css";
import "./styles/comparison.css";

const VIEW_NAMES = {
  summary: "Summary",
  communication: "Communication|view",
  network: "Network",
  timeline: "Timeline",
  benchmark: "Benchmark",
  experts: "Experts|view",
} as const;

function App() {
  const [place, go] = usePlace();
  const language = languageOf(place.lang);
  const t = useMemo(() => translator(language), [language]);
  const theme = useTheme(place.theme);
  const progress = useProgress();
  const paths = progress.status?.paths.join(" ");
  const views = savedViews ?? progress.status?.views ?? [];
  const view = views.find((each) => each === place.page) ?? views[0];
  const sides = sidesOf(savedNames ?? [paths ?? "", ...(progress.status?.baselines ?? [])], place);
  const compares = view === "summary" || view === "communication";
  const hasSides = sides.names.length > 1 ? view !== "benchmark" : compares && sides.baseline !== null;
  // Before anything below asks.
  showProfile(sides.shown);
  useEffect(() => {
    document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
    if (paths) document.title = `${paths.split("/").filter(Boolean).at(-1)} · ringside`;
  }, [language, paths]);
  return (
    <Translation.Provider value={t}>
      <CurrentTheme.Provider value={theme}>
        <header class="top">
          <h1>ringside</h1>
          <nav aria-label={t("Views")}>
            {views.map((each) => (
              <button
                key={each}
                type="button"
                aria-current={each === view ? "page" : undefined}
                onClick={() => go({ page: each === views[0] ? "" : each })}
              >
                {t(VIEW_NAMES[each])}
              </button>
            ))}
          </nav>
          <span class="source" title={sides.names[sides.shown]}>
            {isReport ? t("Saved report") : sides.names[sides.shown]}
          </span>
          {compares && !hasSides && !isReport && <CompareSteps language={language} place={place} go={go} />}
          <button
            type="button"
            lang={language === "zh" ? "en" : "zh-CN"}
            onClick={() => go({ lang: language === "zh" ? "en" : "zh" })}
          >
            {language === "zh" ? "English" : "中文"}
          </button>
          <button type="button" onClick={() => go({ theme: theme === "dark" ? "light" : "dark" })}>
            {t(theme === "dark" ? "Light" : "Dark")}
          </button>
        </header>
        <CurrentSides.Provider value={sides}>
          {/* Views keep answers of their own, which are of one profile. */}
          <main key={sides.shown}>
            {hasSides && <SidesBar compares={compares} language={language} place={place} go={go} />}
            {view === "summary" && <SummaryView language={language} place={place} go={go} />}
            {view === "communication" && (
              <CommunicationView
                language={language}
                hasTimeline={views.includes("timeline")}
                place={place}
                go={go}
              />
            )}
            {view === "network" && <NetworkView language={language} place={place} go={go} />}
            {view === "timeline" && <TimelineView place={place} go={go} />}
            {view === "benchmark" && <BenchmarkView language={language} place={place} go={go} />}
            {view === "experts" && <ExpertsView language={language} place={place} go={go} />}
            {!view && <Reading {...progress} />}
          </main>
        </CurrentSides.Provider>
      </CurrentTheme.Provider>
    </Translation.Provider>
  );
}

render(<App />, document.getElementById("app") ?? document.body);
