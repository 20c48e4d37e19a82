// Small charts without axes, for lists.
"use strict";

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** An empty plot of a series' results in some runs, and its scales. The scale also holds `figures`.
 * @param {string} name @param {Float32Array} values @param {number[]} runs @param {[number, number]} range @param {number[]} figures */
function plotFrame(name, values, runs, [from, to], figures) {
  // A rare spike goes to the edge, so that it does not flatten the rest.
  const sorted = Float64Array.from(runs, (run) => values[run]).sort();
  const spikes = Math.floor(sorted.length / 50);
  const low = figures.reduce((a, b) => Math.min(a, b), sorted[spikes]);
  const high = figures.reduce((a, b) => Math.max(a, b), sorted[sorted.length - 1 - spikes]);
  return {
    plot: shape("svg", { class: name, viewBox: "0 0 1000 100", preserveAspectRatio: "none", "aria-hidden": "true" }),
    x: (/** @type {number} */ run) => Math.round((1000 * (run - from + 0.5)) / (to - from + 1)),
    y: (/** @type {number} */ value) => (high > low ? Math.round(Math.min(98, Math.max(2, 90 - (80 * (value - low)) / (high - low)))) : 50),
  };
}

/** A path of dots for each kind of machine. @param {Series} series @param {number[]} runs @param {(run: number) => string} placeOf */
function dotPaths(series, runs, placeOf) {
  const { kinds } = hardwareOf(series);
  return [...new Set(runs.map((run) => kinds[run]))].map((kind) => shape("path", {
    class: "points", d: runs.filter((run) => kinds[run] === kind).map((run) => `M${placeOf(run)}h0`).join(""), style: `stroke:var(--${kindColour(kind)})`,
  }));
}

/** A series' results and levels over the whole history. @param {Series} series */
function historyPlot(series) {
  const values = unpack(series.values);
  const runs = runsOf(values);
  const { plot, x, y } = plotFrame("plot", values, runs, [0, lastRun], series.levels.map(([, level]) => level));
  const steps = series.levels.map(([run, level], i) => `${i ? `H${x(run - 0.5)}V` : `M${x(run)},`}${y(level)}`).join("");
  if (runs.length > 0) plot.append(shape("path", { class: "level", d: `${steps}H${x(runs[runs.length - 1])}` }), ...dotPaths(series, runs, (run) => `${x(run)},${y(values[run])}`));
  return plot;
}

/** The runs that show a step with enough of a series' results on both sides.
 * @param {number[]} runs @param {{ start: number, end: number }} step @returns {[number, number]} */
function around(runs, step) {
  const after = runs.filter((run) => run > step.end);
  return [Math.min(step.start, ...runs.filter((run) => run <= step.start).slice(-20)), after.length > 25 ? after[24] : Math.max(step.end, ...after)];
}

/** A signal is shown up to today if it is open, or has a line there. @param {Signal} signal @param {Member} member @param {number[]} runs @returns {[number, number]} */
function memberWindow(signal, member, runs) {
  const [from, to] = around(runs, member.runs);
  return [from, signal.open || member.lines.some(([kind]) => kind === "today") ? lastRun : to];
}

/** The parts of a series' lines that lie between two runs. @param {Member} member @param {number} from @param {number} to @returns {FigureLine[]} */
function linesWithin(member, from, to) {
  return member.lines.map(([kind, first, last]) => ({ kind, from: Math.max(from, first), to: Math.min(to, last), value: member[kind] ?? NaN })).filter((line) => line.from <= line.to);
}

/** A series' results around a signal, whose runs are shaded. @param {Signal} signal @param {Member} member */
function stepPlot(signal, member) {
  const series = seriesOf(member);
  if (!series) return "";
  const values = unpack(series.values);
  const all = runsOf(values);
  const [from, to] = memberWindow(signal, member, all);
  const runs = all.filter((run) => run >= from && run <= to);
  const lines = linesWithin(member, from, to);
  const { plot, x, y } = plotFrame("plot step", values, runs, [from, to], lines.map((line) => line.value));
  const { start, end, base } = member.runs;
  const dots = (/** @type {number[]} */ own) => dotPaths(series, own, (run) => `${x(run)},${y(values[run])}`);
  // The figures come from one kind of machine, so the others recede.
  const { kinds } = hardwareOf(series);
  const others = shape("g", { opacity: 0.35 });
  others.append(...dots(runs.filter((run) => kinds[run] !== kinds[base])));
  plot.append(shape("rect", { x: x(start), width: Math.max(4, x(end) - x(start)), height: 100 }),
    ...lines.map((line) => shape("path", { class: `level ${line.kind}`, d: `M${x(line.from - 0.5)},${y(line.value)}H${x(line.to + 0.5)}` })),
    others, ...dots(runs.filter((run) => kinds[run] === kinds[base])));
  return plot;
}
