// Charts with axes. The library writes its labels as HTML, so they are stripped of markup.
"use strict";

/** @type {Dygraph[]} */
const liveCharts = [];

/** @param {string} name */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// For a chart that draws its results itself. Told only not to draw points, the library still draws those beside a gap.
const withoutPoints = { drawPoints: false, drawPointCallback: () => {} };

/**
 * @param {HTMLElement} parent must be in the page already, so that the chart knows its size
 * @param {string} description @param {unknown[][]} rows
 * @param {(low: number, high: number, count: number) => [number, string][]} ticks @param {(y: number) => string} yLabel @param {object} options
 */
function chart(parent, description, rows, ticks, yLabel, options) {
  const area = element("div", { class: "chart", role: "img", "aria-label": description });
  parent.append(area);
  const plain = (/** @type {string} */ text) => text.replace(/[<>&]/g, "");
  const ticker = (/** @type {number} */ low, /** @type {number} */ high, /** @type {number} */ pixels) =>
    ticks(low, high, Math.max(2, Math.floor(pixels / 120))).map(([v, label]) => ({ v, label: plain(label) }));
  const made = new Dygraph(area, rows, {
    labels: rows[0].map((_, i) => `c${i}`),
    // The library's own handling of touch drags the axis, where a swipe should scroll the page.
    interactionModel: {},
    legend: "never", drawPoints: true, pointSize: 2, strokeWidth: 0, highlightCircleSize: 0, xRangePad: 8, yRangePad: 10,
    colors: [colour("ink")], gridLineColor: colour("rule"), axisLineColor: colour("rule"),
    axes: {
      x: { drawGrid: false, axisLabelWidth: 90, ticker },
      y: { axisLabelWidth: 64, pixelsPerLabel: 32, axisLabelFormatter: (/** @type {number} */ y) => plain(yLabel(y)) },
    },
    ...options,
  });
  liveCharts.push(made);
  return made;
}

/** Whole numbers in the middles of equal stretches. @param {number} low @param {number} high @param {number} count */
function evenPlaces(low, high, count) {
  const places = Array.from({ length: count }, (_, i) => Math.round(low + ((i + 0.5) * (high - low)) / count));
  return [...new Set(places)].filter((place) => place >= low && place <= high);
}

/** Dates, or a tag where one is near. @param {number} low @param {number} high @param {number} count @returns {[number, string][]} */
function runTicks(low, high, count) {
  const near = (high - low) / count / 6;
  const runs = evenPlaces(Math.max(0, low), Math.min(lastRun, high), count).map((place) => {
    const tagged = dashboard.runs.findIndex((run, i) => run.tag && Math.abs(i - place) <= near);
    return tagged < 0 ? place : tagged;
  });
  const datesDiffer = new Set(runs.map(runLabel)).size === runs.length;
  return runs.map((run) => [run, datesDiffer ? runLabel(run) : dashboard.runs[run].tag || dashboard.runs[run].name]);
}

/** @param {CanvasRenderingContext2D} pen @param {Plot} plot @param {number} x @param {string} name @param {number[]} dashes */
function rule(pen, plot, x, name, dashes) {
  pen.save();
  pen.strokeStyle = colour(name);
  pen.lineWidth = 1.5;
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(x, plot.y);
  pen.lineTo(x, plot.y + plot.h);
  pen.stroke();
  pen.restore();
}

/** Changes of environment as diamonds along the top, and excluded runs as dotted lines.
 * @param {CanvasRenderingContext2D} pen @param {Plot} plot @param {Dygraph} graph */
function markRuns(pen, plot, graph) {
  pen.fillStyle = colour("faint");
  pen.textAlign = "center";
  const bySignal = dashboard.signals.filter((signal) => signal.cause === "environment").map((signal) => signal.runs.onset);
  for (const run of new Set([...dashboard.environment.map((mark) => mark.run), ...bySignal])) pen.fillText("◆", graph.toDomXCoord(run - 0.5), plot.y + 9);
  for (const { time } of dashboard.excluded) {
    const next = dashboard.runs.findIndex((run) => (run.time ?? 0) > (time ?? Infinity));
    if (time) rule(pen, plot, graph.toDomXCoord((next < 0 ? lastRun + 1 : next) - 0.5), "faint", [2, 3]);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Dygraph} graph @param {number} from @param {number} to @param {number} value @param {number} [width] */
function levelLine(pen, graph, from, to, value, width = 2) {
  const left = graph.toDomXCoord(from - 0.5);
  pen.fillRect(left, graph.toDomYCoord(value) - width / 2, graph.toDomXCoord(to + 0.5) - left, width);
}

/** A series' levels and change points, and today's noise around the results that it comes from.
 * @param {CanvasRenderingContext2D} pen @param {Plot} plot @param {Dygraph} graph @param {Series} series @param {number[]} runs */
function drawLevels(pen, plot, graph, series, runs) {
  const recent = runs[Math.max(0, runs.length - dashboard.recentResults)];
  const factors = factorsOf(series);
  series.levels.forEach(([first, level], i) => {
    const last = (series.levels[i + 1]?.[0] ?? runs[runs.length - 1] + 1) - 1;
    pen.fillStyle = colour("band");
    const height = Math.abs(graph.toDomYCoord(level * Math.exp(-2 * series.noise)) - graph.toDomYCoord(level * Math.exp(2 * series.noise)));
    if (last >= recent) levelLine(pen, graph, Math.max(first, recent), last, level, height);
    pen.fillStyle = colour("accent");
    levelLine(pen, graph, first, last, level);
    const elsewhere = runs.filter((run) => run >= first && run <= last && factors[run] !== 1);
    for (const factor of new Set(elsewhere.map((run) => factors[run]))) {
      const own = elsewhere.filter((run) => factors[run] === factor);
      levelLine(pen, graph, own[0], own[own.length - 1], level * factor, 0.5);
    }
  });
  for (const change of series.changes) rule(pen, plot, graph.toDomXCoord(change.run - 0.5), change.worse ? "worse" : "better", change.worse ? [] : [7, 3]);
}

/** A series' results and failures, over what `behind` draws. @param {Series} series @param {Float32Array} values @param {() => number} chosen
 * @param {(pen: CanvasRenderingContext2D, plot: Plot, graph: Dygraph) => void} behind */
function historyUnderlay(series, values, chosen, behind) {
  return (/** @type {CanvasRenderingContext2D} */ pen, /** @type {Plot} */ plot, /** @type {Dygraph} */ graph) => {
    pen.save();
    pen.beginPath();
    pen.rect(plot.x, plot.y, plot.w, plot.h);
    pen.clip();
    behind(pen, plot, graph);
    markRuns(pen, plot, graph);
    const { kinds, names } = hardwareOf(series);
    const colours = names.map((_, kind) => colour(kindColour(kind)));
    const circle = (/** @type {number} */ run, /** @type {number} */ radius) => {
      pen.beginPath();
      pen.arc(graph.toDomXCoord(run), graph.toDomYCoord(values[run]), radius, 0, 2 * Math.PI);
    };
    const radius = graph.toDomXCoord(1) - graph.toDomXCoord(0) > 6 ? 3 : 2;
    values.forEach((value, run) => {
      pen.fillStyle = value === Infinity ? colour("worse") : colours[kinds[run]];
      if (value === Infinity) pen.fillText("✕", graph.toDomXCoord(run), plot.y + plot.h - 4);
      circle(run, radius);
      pen.fill();
    });
    rule(pen, plot, graph.toDomXCoord(chosen()), "ink", [1, 3]);
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 2;
    circle(chosen(), 7);
    pen.stroke();
    pen.restore();
  };
}

/** @param {HTMLElement} parent @param {Series} series @param {number} run */
function iterationChart(parent, series, run) {
  const trials = (series.iterations[run] ?? []).map(([warmup, packed]) => ({ warmup, values: unpack(packed) }));
  if (trials.length === 0) {
    parent.append(remark("This page has no iterations for that run."));
    return;
  }
  const length = Math.max(...trials.map((trial) => trial.values.length));
  const warmup = Math.max(...trials.map((trial) => trial.warmup));
  const rows = Array.from({ length }, (_, i) => [i + 1, ...trials.map((trial) => trial.values[i] ?? null)]);
  chart(parent, "Iterations of the chosen run", rows, (low, high, count) => evenPlaces(low, high, count).map((i) => [i, String(i)]), (y) => human(y, series.unit), {
    strokeWidth: 0.6, height: 200,
    underlayCallback: (/** @type {CanvasRenderingContext2D} */ pen, /** @type {Plot} */ plot, /** @type {Dygraph} */ graph) => {
      pen.fillStyle = colour("worse-wash");
      if (warmup > 0) pen.fillRect(plot.x, plot.y, Math.max(0, graph.toDomXCoord(warmup + 0.5) - plot.x), plot.h);
    },
  });
  parent.append(remark(warmup > 0 ? `Shaded: warm-up (${warmup}), which is left out.` : "No warm-up was found."));
}
