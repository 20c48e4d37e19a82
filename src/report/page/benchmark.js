// The list of benchmarks, and one benchmark's page.
"use strict";

/** @param {string} label @param {Record<string, string>} [more] */
function seriesAddress(label, more = {}) {
  return address({ view: "benchmark", b: label, ...more });
}

/** @param {string} label @param {Record<string, string>} [more] */
function seriesLink(label, more) {
  return element("a", { href: seriesAddress(label, more) }, label);
}

/** @param {Series} series */
function lastChange(series) {
  return series.changes.filter((change) => change.kind !== "variance").pop();
}

/** @param {Series} series @param {ChangePoint} change */
function changePointMark(series, change) {
  return changeMark({ ...change, unit: series.unit }, change.worse);
}

/** @param {Series[]} all */
function seriesTable(all) {
  return table(["Benchmark", ">Newest", ">Level", ">Noise", ">Last change", "When", "History"], all, (series) => {
    const values = unpack(series.values);
    const newest = runFor(series, values, lastRun);
    const change = lastChange(series);
    return [seriesLink(series.label), newest < 0 ? "stopped" : human(values[newest], series.unit), human(levelAt(series, lastRun), series.unit),
      series.short ? "" : noiseText(series.noise), change ? changePointMark(series, change) : "",
      change ? element("span", { class: "whole" }, runLabel(change.run)) : "", historyPlot(series)];
  });
}

/** @param {HTMLElement} view */
function benchmarksView(view) {
  const { series: all, offer } = soughtSeries();
  const shown = all.filter((series) => !state("only") || lastChange(series));
  if (state("sort") === "noise") shown.sort((a, b) => b.noise - a.noise);
  if (state("sort") === "change") shown.sort((a, b) => (lastChange(b)?.run ?? -1) - (lastChange(a)?.run ?? -1));
  view.append(element("p", { class: "controls" }, picker("Show", "only", [["", "all"], ["changed", "those that changed"]]),
    picker("Sort by", "sort", [["", "name"], ["change", "latest change"], ["noise", "noise"]])),
  remark(`A level is the median of a benchmark's results between two of its changes. Noise is the standard deviation of the newest ${dashboard.recentResults} about it.`),
  offer, seriesTable(shown));
}

/** The runs between `from` and `to` after a zoom and a shift, kept inside the history.
 * @param {number} from @param {number} to @param {number} scale @param {number} shift in widths @param {number} [centre] @returns {[number, number]} */
function movedWindow(from, to, scale, shift, centre = (from + to) / 2) {
  const width = Math.min(lastRun, Math.max(4, Math.round((to - from) * scale)));
  const start = Math.max(0, Math.min(lastRun - width, Math.round(centre + (shift - 0.5) * width)));
  return [start, start + width];
}

/** @param {(scale: number, shift: number) => void} move */
function windowButtons(move) {
  /** @type {[string, number, number][]} */
  const moves = [["Zoom in", 0.5, 0], ["Zoom out", 2, 0], ["Earlier", 1, -0.5], ["Later", 1, 0.5], ["All runs", 1e9, 0]];
  return moves.map(([text, scale, shift], i) => button(text, () => move(scale, shift), { id: `move-${i}` }));
}

/** @param {Series} series @param {Float32Array} values @param {number} run */
function describeRun(series, values, run) {
  const { names, kinds, toldBy } = hardwareOf(series);
  const { host, ...readings } = dashboard.runs[run].conditions ?? {};
  const facts = [names.length > 1 && toldBy !== "host" ? names[kinds[run]] : "", host && conditionText("host", host),
    ...Object.entries(readings).map(([name, value]) => conditionText(name, value)), dashboard.runs[run].subject,
    ...dashboard.environment.filter((mark) => mark.run === run).map((mark) => `${mark.name}: ${mark.before} → ${mark.after}`)];
  return [element("b", {}, Number.isNaN(values[run]) ? "no result" : human(values[run], series.unit)), " at ", runLink(run),
    element("span", { class: "faint" }, facts.filter(Boolean).map((fact) => ` · ${fact}`).join(""))];
}

/** The chart with its controls. Choosing a run or a window changes the address, and does not draw the page again.
 * @param {HTMLElement} view @param {Series} series @param {(run: number, from: number, to: number) => void} onChoice */
function historyChart(view, series, onChoice) {
  const values = unpack(series.values);
  const runs = runsOf(values);
  const outcomes = [...values.keys()].filter((at) => !Number.isNaN(values[at]));
  let [from, to] = [chosenRun("from", outcomes[0] ?? 0), chosenRun("to", lastRun)].sort((a, b) => a - b);
  let run = chosenRun("run", outcomes.filter((at) => at <= to).pop() ?? to);
  let dragged = false;
  const canLog = values.every((value) => !(value <= 0));
  const rows = Array.from(values, (value, i) => (Number.isFinite(value) ? [i, value, levelAt(series, i)] : [i, null, null]));
  const [chosen, legend] = [element("p", { class: "chosen", role: "status" }), element("div")];
  const graph = chart(view, `History of ${series.label}`, rows, runTicks, (y) => human(y, series.unit), {
    dateWindow: from < to ? [from, to] : null, ...withoutPoints, logscale: canLog && state("scale") === "log",
    interactionModel: { mousedown: Dygraph.defaultInteractionModel.mousedown, willDestroyContextMyself: true },
    underlayCallback: historyUnderlay(series, values, () => run, (pen, plot, own) => drawLevels(pen, plot, own, series, runs)),
    zoomCallback: (/** @type {number} */ low, /** @type {number} */ high) => {
      dragged = true;
      show(run, movedWindow(low, high, 1, 0));
    },
  });
  const describe = () => {
    chosen.replaceChildren(...describeRun(series, values, run));
    legend.replaceChildren(hardwareLegend(series, from, to));
    onChoice(run, from, to);
  };
  const show = (/** @type {number} */ next, range = next < from || next > to ? movedWindow(from, to, 1, 0, next) : [from, to]) => {
    [run, from, to] = [Math.max(0, Math.min(lastRun, next)), ...range];
    remember({ run: runKey(run), from: from === outcomes[0] ? "" : runKey(from), to: to < lastRun ? runKey(to) : "" });
    graph.updateOptions({ dateWindow: from < to ? [from, to] : null });
    describe();
  };
  const showChange = (/** @type {ChangePoint | undefined} */ change) => change && show(change.run, around(runs, change));
  const previousChange = () => showChange(series.changes.filter((change) => change.run < run).pop());
  const nextChange = () => showChange(series.changes.find((change) => change.run > run));

  const area = /** @type {HTMLElement} */ (view.lastElementChild);
  /** The point nearest to a finger or the mouse. @param {MouseEvent} event */
  const runAt = (event) => {
    const box = area.getBoundingClientRect();
    const distance = (/** @type {number} */ at) =>
      Math.hypot(graph.toDomXCoord(at) - event.clientX + box.left, Number.isFinite(values[at]) ? (graph.toDomYCoord(values[at]) - event.clientY + box.top) / 4 : 8);
    const shown = outcomes.filter((at) => at >= from && at <= to);
    return shown.reduce((best, at) => (distance(at) < distance(best) ? at : best), shown[0] ?? run);
  };
  area.tabIndex = 0;
  area.addEventListener("pointerdown", () => (dragged = false));
  area.onclick = (event) => dragged || show(runAt(event));
  area.onmousemove = (event) => (area.title = element("p", {}, ...describeRun(series, values, runAt(event))).textContent ?? "");
  onArrow = ({ key, shiftKey }) => {
    if (key === "ArrowLeft") shiftKey ? previousChange() : show(outcomes.filter((at) => at < run).pop() ?? run);
    if (key === "ArrowRight") shiftKey ? nextChange() : show(outcomes.find((at) => at > run) ?? run);
    return key === "ArrowLeft" || key === "ArrowRight";
  };
  view.append(chosen, legend, element("p", { class: "controls" }, ...(series.changes.length > 0 ? [button("Previous change", previousChange), button("Next change", nextChange)] : []),
    ...windowButtons((scale, shift) => show(run, movedWindow(from, to, scale, shift, shift === 0 && run >= from && run <= to ? run : undefined))),
    canLog ? picker("Scale", "scale", [["", "linear"], ["log", "log"]]) : ""),
  remark(`Click or tap a point to choose it, and drag to zoom. ← and → go to the next result, or with Shift to the next change. `,
    `The line is the level${series.factors.length > 0 ? " on the usual host, and the thin ones those on the others" : ""}. `,
    series.short ? "" : `The band is twice today's noise of ${(100 * series.noise).toFixed(1)}%. `, "◆ marks a change of environment."));
  describe();
  return showChange;
}

/** @param {HTMLElement} view */
function benchmarkView(view) {
  const series = dashboard.series.find((one) => one.label === state("b"));
  view.append(element("h2", { class: "status" }, series?.label ?? "This page has no such benchmark"));
  if (!series) return;
  const [chartArea, overlayArea, changes, iterations] = [0, 1, 2, 3].map(() => element("div"));
  const hasIterations = Object.keys(series.iterations).length > 0;
  view.append(chartArea, overlayArea, changes, hasIterations ? element("h2", {}, "Iterations of the chosen run") : "", iterations);
  const showChange = historyChart(chartArea, series, (run, from, to) => {
    for (const old of liveCharts.splice(1)) old.destroy();
    overlayArea.replaceChildren();
    iterations.replaceChildren();
    machinesOverlay(overlayArea, series, from, to);
    if (hasIterations) iterationChart(iterations, series, run);
  });
  changes.append(section("Change points", ["First seen", "Commits", "Kind", ">Before", ">After", ">Change", "Signal"], [...series.changes].reverse(), (change) => {
    const signal = dashboard.signals[change.signal ?? -1];
    const zoom = () => {
      showChange(change);
      chartArea.scrollIntoView({ block: "nearest" });
    };
    const [start, end] = [dashboard.runs[change.start], dashboard.runs[change.end]];
    const figure = (/** @type {number} */ value) => (change.kind === "variance" ? noiseText(value) : human(value, series.unit));
    return [button(runLabel(change.run), zoom, { class: "link", title: "Zoom to this change" }),
      element("span", {}, element("span", { class: "whole" }, commitLink(start.commit, start.name), " → ", commitLink(end.commit, end.name)), ...diffLink(start.commit, end.commit)),
      change.kind === "variance" ? "noise" : change.kind, figure(change.before), figure(change.after), changePointMark(series, change), signal ? signalLink(signal) : ""];
  }));
  view.append(section("Excluded runs (dotted lines)", ["Run", "Reason"], dashboard.excluded, (one) => [commitLink(one.commit, one.name), one.reason]));
}
