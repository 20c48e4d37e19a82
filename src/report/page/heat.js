// Benchmarks against runs. A pool of machines shows as stripes, and a real change as a block.
"use strict";

// Few would scroll through more rows than this.
const mostHeatRows = 350;
const heatRowHeight = 14;

/** @param {Float32Array} values */
function middle(values) {
  const sorted = values.filter((value) => value > 0 && value < Infinity).sort();
  return sorted[sorted.length >> 1];
}

/** Each result against the median of those shown, as a log ratio; above 0 is worse. @param {Series} series @param {number} from @param {number} to */
function heatRow(series, from, to) {
  const all = unpack(series.values);
  const whole = state("machines") === "out" ? onUsualHost(series, all) : all;
  const values = whole.slice(from, to + 1);
  const median = middle(values);
  // Machines take turns, and a gap must not look like a return to the median.
  const heats = values.map((value, x) => (series.lowerIsBetter ? 1 : -1) * Math.log((Number.isNaN(value) ? whole[runFor(series, all, from + x)] : value) / median));
  const size = (/** @type {ChangePoint | undefined} */ change) => (change ? sizeOf(change.before, change.after) : 0);
  const [largest] = series.changes.filter((change) => change.kind !== "variance" && change.run > from && change.run <= to).sort((a, b) => size(b) - size(a));
  return { series, values, heats, size: size(largest), onset: largest?.run ?? -1, isWorse: Boolean(largest?.worse) };
}

/** @param {HTMLElement} view */
function heatView(view) {
  const last = chosenRun("to", lastRun);
  const [from, to] = [chosenRun("from", Math.max(0, last - 119)), last].sort((a, b) => a - b);
  const sought = soughtSeries();
  const all = sought.series.map((series) => heatRow(series, from, to)).filter(({ values }) => values.some((value) => !Number.isNaN(value)));
  // Benchmarks that changed together become neighbours.
  const rows = all.sort((a, b) => b.size - a.size).slice(0, mostHeatRows).sort((a, b) => b.onset - a.onset || Number(b.isWorse) - Number(a.isWorse));
  const fullHeat = Math.log1p(Number(state("range") || 20) / 100);
  view.append(element("p", { class: "controls" }, ...windowButtons((scale, shift) => {
    const [start, end] = movedWindow(from, to, scale, shift).map(runKey);
    choose({ from: start, to: end });
  }), picker("Full colour at", "range", [["5", "5%"], ["", "20%"], ["100", "×2"]]), picker("Machines", "machines", [["", "left in"], ["out", "taken out"]])),
  remark("Each row is a benchmark and each column a run. Orange is worse than the row's median, blue is better, and black is a failure. ",
    "A result fills the runs that its machine skipped, and a longer gap is grey. ",
    "A pool of machines shows as stripes, and a real change as a block.", all.length > rows.length ? ` These are the ${rows.length} of ${all.length} that changed most.` : ""), sought.offer);
  if (rows.length === 0) return;

  const columns = to - from + 1;
  const canvas = (/** @type {number} */ height, /** @type {number} */ pixels) =>
    Object.assign(document.createElement("canvas"), { width: columns, height, style: `height:${pixels}px` });
  const [machines, map] = [canvas(1, 10), canvas(rows.length, rows.length * heatRowHeight)];
  const [strip, pen] = [machines, map].map((one) => /** @type {CanvasRenderingContext2D} */ (one.getContext("2d")));
  const legend = hardwareLegend(rows[0].series, from, to);
  hardwareOf(rows[0].series).kinds.slice(from, to + 1).forEach((kind, x) => {
    strip.fillStyle = colour(kindColour(kind));
    strip.fillRect(x, 0, 1, 1);
  });
  const [worse, better, failed, absent] = ["heat-worse", "heat-better", "ink", "rule"].map(colour);
  rows.forEach(({ values, heats }, y) => heats.forEach((heat, x) => {
    const isAbsent = Number.isNaN(values[x]) && !Number.isFinite(heat);
    pen.globalAlpha = values[x] === Infinity || isAbsent ? 1 : Math.min(1, Math.abs(heat) / fullHeat) || 0;
    pen.fillStyle = values[x] === Infinity ? failed : isAbsent ? absent : heat > 0 ? worse : better;
    pen.fillRect(x, y, 1, 1);
  }));

  const cursor = element("i", { hidden: "" });
  const area = element("div", { class: "heat", tabindex: "0", role: "img", "aria-label": "Heat map; the arrow keys move in it" }, map, cursor);
  const chosen = element("p", { class: "chosen", role: "status" }, "Click or tap a cell to see what it is.");
  let [x, y] = [columns - 1, 0];
  const show = (/** @type {number} */ column, /** @type {number} */ row) => {
    [x, y] = [Math.max(0, Math.min(columns - 1, column)), Math.max(0, Math.min(rows.length - 1, row))];
    const { series } = rows[y];
    cursor.hidden = false;
    cursor.style.cssText = `left:${(100 * x) / columns}%;width:${100 / columns}%;top:${y * heatRowHeight}px;height:${heatRowHeight}px`;
    chosen.replaceChildren(seriesLink(series.label, { from: runKey(from), to: runKey(to), run: runKey(from + x) }), " ", ...describeRun(series, unpack(series.values), from + x));
  };
  area.onclick = (event) => {
    const box = map.getBoundingClientRect();
    show(Math.floor((columns * (event.clientX - box.left)) / box.width), Math.floor((event.clientY - box.top) / heatRowHeight));
  };
  onArrow = ({ key }) => {
    const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [0, 0];
    // Until a cell is chosen, the keys scroll the page.
    if (cursor.hidden && document.activeElement !== area) return false;
    show(x + right, y + down);
    cursor.scrollIntoView({ block: "nearest" });
    return true;
  };
  const at = (/** @type {number} */ run, /** @type {string} */ text, title = "") => element("span", { style: `left:${(100 * (run - from + 0.5)) / columns}%`, title }, text);
  const marks = dashboard.environment.filter((mark) => mark.run >= from && mark.run <= to).map((mark) => at(mark.run, "◆", `${mark.name}: ${mark.before} → ${mark.after}`));
  const names = rows.map(({ series }) => element("a", { href: seriesAddress(series.label, { from: runKey(from), to: runKey(to) }), title: series.label },
    element("span", {}, series.workload), series.machine && fleet.length > 1 ? element("span", { class: "faint" }, series.machine) : ""));
  const ticks = runTicks(from, to, Math.max(2, Math.floor(view.clientWidth / 220)));
  view.append(legend, element("div", { class: "heat-map" },
    element("div", { class: "heat-head" }, element("div", { class: "axis faint" }, ...ticks.map(([run, label]) => at(run, label))),
      marks.length > 0 ? element("div", { class: "axis faint" }, ...marks) : "", legend && element("div", { class: "heat" }, machines)),
    element("div", { class: "heat-names", style: `line-height:${heatRowHeight}px` }, ...names), area), element("div", { class: "pinned" }, chosen));
}
