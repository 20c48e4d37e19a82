// The frame around the views, and the choice of view from the address.
"use strict";

/** The search filters a view that `filters`; from any other it leads to the search's own.
 * @type {Map<string, { tab?: string, filters?: boolean, draw: (view: HTMLElement) => void }>} */
const views = new Map([
  ["", { tab: "Overview", draw: overviewView }],
  ["signals", { tab: "Signals", filters: true, draw: signalsView }],
  ["benchmarks", { tab: "Benchmarks", filters: true, draw: benchmarksView }],
  ["grid", { tab: "Compare", filters: true, draw: gridView }],
  ["fleet", { tab: fleet.length > 1 ? "Fleet" : "", filters: true, draw: fleetView }],
  ["heat", { tab: "Heat map", filters: true, draw: heatView }],
  ["signal", { draw: signalView }],
  ["benchmark", { draw: benchmarkView }],
  ["search", { filters: true, draw: searchView }],
]);
const tabs = element("nav", { "aria-label": "Views" });
const content = element("main");
const search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search  ( / )", ariaLabel: "Search" });

function drawDashboard() {
  const urgent = dashboard.front.urgent.length;
  tabs.replaceChildren(...[...views].filter(([, view]) => view.tab).map(([name, view]) =>
    element("a", { id: `tab-${name}`, href: address({ view: name, q: view.filters ? state("q") : "" }), "aria-current": String(name === state("view")) },
      view.tab ?? "", name === "" && urgent > 0 ? element("span", { class: "badge new", title: "Open regressions" }, String(urgent)) : "")));
  content.append(...lostRuns());
  (views.get(state("view"))?.draw ?? overviewView)(content);
}

function draw() {
  const focused = document.activeElement?.id;
  soughtWords = state("q").toLowerCase().split(/\s+/).filter(Boolean);
  search.value = state("q");
  for (const old of liveCharts.splice(0)) old.destroy();
  unfinishedTables.clear();
  farRows.disconnect();
  onArrow = () => false;
  content.replaceChildren();
  if (pageData.comparison) comparisonView(content, pageData.comparison);
  if (pageData.bisection) bisectionView(content, pageData.bisection);
  for (const profile of pageData.profiles ?? []) explanationView(content, profile);
  if (pageData.series) drawDashboard();
  document.title = [pageData.title, content.querySelector(".status")?.textContent ?? views.get(state("view"))?.tab].filter(Boolean).slice(0, pageData.series ? 2 : 1).join(" · ");
  restorePlace();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// One search is one step of Back, however many letters it has.
search.oninput = () => {
  const filters = !pageData.series || views.get(state("view"))?.filters;
  const next = filters ? addressWith({ q: search.value }) : address({ view: "search", q: search.value });
  if (history.state?.isSearch) history.replaceState({ isSearch: true }, "", next);
  else history.pushState({ isSearch: true }, "", next);
  draw();
};
addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement || event.altKey || event.metaKey) return;
  if (event.key.startsWith("Arrow") && !(event.target instanceof HTMLSelectElement) && onArrow(event)) event.preventDefault();
  if (event.key !== "/") return;
  event.preventDefault();
  savePlace();
  search.focus();
});
history.scrollRestoration = "manual";
addEventListener("click", savePlace, { capture: true });
// Browsers refuse a page that rewrites its history many times a second, so the place is saved once scrolling rests.
let saving = 0;
addEventListener("scroll", () => {
  clearTimeout(saving);
  saving = setTimeout(() => document.activeElement !== search && savePlace(), 150);
});
addEventListener("popstate", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
document.body.append(element("header", {}, element("h1", {}, pageData.title), tabs, search), content);
draw();
