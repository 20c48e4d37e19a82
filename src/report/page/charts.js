// Charts. The library writes its labels as HTML, so it is given only numbers and dates.
"use strict";

/** @type {Dygraph[]} */
const liveCharts = [];

/** @param {string} name */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {HTMLElement} parent must be in the page already, so that the chart knows its size
 * @param {string} description @param {unknown[][]} rows
 * @param {(x: number) => string} xLabel @param {(y: number) => string} yLabel @param {object} options
 */
function chart(parent, description, rows, xLabel, yLabel, options) {
  const area = element("div", { class: "chart", role: "img", "aria-label": description });
  parent.append(area);
  const plain = (/** @type {string} */ text) => text.replace(/[<>&]/g, "");
  const made = new Dygraph(area, rows, {
    labels: rows[0].map((_, i) => `c${i}`),
    legend: "never", drawPoints: true, pointSize: 2, strokeWidth: 0, xRangePad: 8, yRangePad: 10,
    colors: [colour("ink")], gridLineColor: colour("rule"), axisLineColor: colour("rule"),
    axes: {
      x: { drawGrid: false, pixelsPerLabel: 100, axisLabelWidth: 90, axisLabelFormatter: (/** @type {number} */ x) => Number.isInteger(x) ? plain(xLabel(x)) : "" },
      y: { axisLabelWidth: 72, pixelsPerLabel: 28, axisLabelFormatter: (/** @type {number} */ y) => plain(yLabel(y)) },
    },
    ...options,
  });
  liveCharts.push(made);
  return made;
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

/** @param {Float32Array} values */
function sparkline(values) {
  const finite = values.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const span = finite.reduce((a, b) => Math.max(a, b), -Infinity) - low || 1;
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const line = document.createElementNS(svg.namespaceURI, "polyline");
  const x = (/** @type {number} */ i) => ((160 * i) / Math.max(1, finite.length - 1)).toFixed(1);
  line.setAttribute("points", Array.from(finite, (value, i) => `${x(i)},${(22 - (20 * (value - low)) / span).toFixed(1)}`).join(" "));
  svg.setAttribute("class", "spark");
  svg.setAttribute("viewBox", "0 0 160 24");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  svg.append(line);
  return svg;
}

/** @param {Dashboard} data @param {number} run */
function runLabel(data, run) {
  const time = data.runs[run]?.time;
  return time ? new Date(1000 * time).toISOString().slice(0, 10) : data.runs[run] ? `run ${run + 1}` : "";
}

/** The noise band, levels, change points, failures and excluded runs, under a series' points.
 * @param {Dashboard} data @param {Series} series @param {Float32Array} values */
function historyUnderlay(data, series, values) {
  return (/** @type {CanvasRenderingContext2D} */ pen, /** @type {Plot} */ plot, /** @type {Dygraph} */ graph) => {
    pen.save();
    pen.beginPath();
    pen.rect(plot.x, plot.y, plot.w, plot.h);
    pen.clip();
    series.levels.forEach(([run, level], i) => {
      const left = graph.toDomXCoord(run - 0.5);
      const width = graph.toDomXCoord((series.levels[i + 1]?.[0] ?? values.length) - 0.5) - left;
      const top = graph.toDomYCoord(level * (1 + 2 * series.noise));
      pen.fillStyle = colour("band");
      pen.fillRect(left, top, width, graph.toDomYCoord(level * (1 - 2 * series.noise)) - top);
      pen.fillStyle = colour("accent");
      pen.fillRect(left, graph.toDomYCoord(level) - 1, width, 2);
    });
    for (const change of series.changes) rule(pen, plot, graph.toDomXCoord(change.run - 0.5), change.worse ? "worse" : "better", change.worse ? [] : [7, 3]);
    for (const { time } of data.excluded) {
      const next = data.runs.findIndex((run) => (run.time ?? 0) > (time ?? Infinity));
      if (time) rule(pen, plot, graph.toDomXCoord((next < 0 ? data.runs.length : next) - 0.5), "faint", [2, 3]);
    }
    pen.fillStyle = colour("worse");
    values.forEach((value, run) => value === Infinity && pen.fillText("✕", graph.toDomXCoord(run) - 4, plot.y + plot.h - 4));
    pen.restore();
  };
}

/** @param {HTMLElement} parent @param {Series} series @param {number} run */
function iterationChart(parent, series, run) {
  const trials = (series.iterations[run] ?? []).map(([warmup, packed]) => ({ warmup, values: unpack(packed) }));
  if (trials.length === 0) {
    parent.append(element("p", { class: "faint" }, "This page has no iterations for that run."));
    return;
  }
  const length = Math.max(...trials.map((trial) => trial.values.length));
  const warmup = Math.max(...trials.map((trial) => trial.warmup));
  const rows = Array.from({ length }, (_, i) => [i + 1, ...trials.map((trial) => trial.values[i] ?? null)]);
  chart(parent, "Iterations of the chosen run", rows, String, (y) => human(y, series.unit), {
    strokeWidth: 0.6,
    underlayCallback: (/** @type {CanvasRenderingContext2D} */ pen, /** @type {Plot} */ plot, /** @type {Dygraph} */ graph) => {
      pen.fillStyle = colour("worse-wash");
      if (warmup > 0) pen.fillRect(plot.x, plot.y, Math.max(0, graph.toDomXCoord(warmup + 0.5) - plot.x), plot.h);
    },
  });
  parent.append(element("p", { class: "faint" }, warmup > 0 ? `Shaded: warm-up (${warmup}), which is left out.` : "No warm-up was found."));
}
