// The front page.
"use strict";

/** @param {HTMLElement} view @param {Suite} suite */
function suiteLevel(view, { benchmarks, lowerIsBetter, levels, since }) {
  view.append(element("h2", {}, "The suite's level"), element("p", { class: "headline" }, ...since.map(({ run, move }) =>
    element("span", {}, element("b", {}, move ? changeMark(move, move.worse) : "unchanged"), element("span", { class: "faint" }, ` since ${runLabel(run)}`)))));
  chart(view, "The suite's level over time", levels.map((level, run) => [run, level - 1]), runTicks, percent,
    { strokeWidth: 1.5, stepPlot: true, drawPoints: false, colors: [colour("accent")], height: 150, underlayCallback: markRuns });
  view.append(remark(`The geometric mean of the levels of the ${counted(benchmarks, "benchmark")} that still report, over ${counted(lastRun + 1, "run")}. Each counts as unchanged until its first result. `,
    `${lowerIsBetter ? "Up" : "Down"} is worse, and ◆ marks a change of environment.`));
}

/** @param {FrontPage} front @returns {(Node | string)[]} */
function noteLinks({ stopped, noisier, unstable, silent }) {
  const note = (/** @type {number} */ number, /** @type {string} */ noun, /** @type {string} */ what, /** @type {Record<string, string>} */ place) =>
    (number > 0 ? [" ", element("a", { href: address(place) }, `${counted(number, noun)} ${what}`), "."] : []);
  return [...note(stopped, "benchmark", "stopped reporting", { view: "signals", only: "stopped" }),
    ...note(noisier, "benchmark", "got noisier", { view: "signals", only: "noise" }),
    ...note(unstable, "benchmark", unstable > 1 ? "are unstable" : "is unstable", { view: "signals", only: "unstable" }),
    ...note(silent, "machine", "lately fell silent", { view: "fleet" })];
}

/** The search does not apply here, so that it can hide no regression. @param {HTMLElement} view */
function overviewView(view) {
  const { front, signals } = dashboard;
  const count = front.urgent.length;
  const rowTable = (/** @type {number[][]} */ rows) => causeTable(rows.map((row) => row.map((place) => signals[place])));
  view.append(element("h2", { class: "status" }, count > 0 ? `${counted(count, "regression")} need${count > 1 ? "" : "s"} attention` : "No regression is open"),
    remark("The newest run is ", runLink(lastRun), ".", ...noteLinks(front)), count > 0 ? rowTable(front.urgent) : "");
  if (front.suite) suiteLevel(view, front.suite);
  if (front.suspected.length > 0) view.append(element("h2", {}, "Suspected, and waiting for more runs"), rowTable(front.suspected));
  if (front.settled.length > 0) view.append(element("h2", {}, "The largest older regressions that still stand"), rowTable(front.settled));
  if (front.improved.length > 0) view.append(element("h2", {}, "Recent improvements"), rowTable(front.improved));
  const others = signals.length - [...front.urgent, ...front.suspected, ...front.settled, ...front.improved].flat().length;
  if (others > 0) view.append(element("p", {}, element("a", { href: address({ view: "signals" }) }, counted(others, "other signal")), " recovered, settled, were decided, or matter less."));
}
