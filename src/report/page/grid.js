// Every benchmark between two runs, with a column for each value of one dimension.
"use strict";

/** @param {number} from @param {number} to */
function gridAddress(from, to) {
  return address({ view: "grid", from: runKey(from), to: runKey(to) });
}

/** A benchmark's row and its dimensions. TorchBench has them inside the name. @param {Series} series */
function gridPlace(series) {
  const parts = /^(.*\[.+)-(\w+)-(\w+)\]$/.exec(series.benchmark);
  /** @type {Record<string, string>} */
  const dimensions = parts ? { device: parts[2], compiler: parts[3], ...series.dimensions } : series.dimensions;
  const metric = ["time", "value"].includes(series.metric) ? "" : ` ${series.metric}`;
  const isPlain = Object.keys(dimensions).length === 0;
  const bare = series.benchmark.endsWith(`/${series.machine}`) ? series.benchmark.slice(0, -series.machine.length - 1) : series.benchmark;
  return { name: isPlain ? series.label : (parts ? `${parts[1]}]` : bare) + metric, dimensions };
}

/** As a logarithm, where there is one. @param {number} before @param {number} after */
function sizeOf(before, after) {
  return Math.abs(Math.log1p(Math.max(-0.99, changeOf(before, after) ?? 1)));
}

/** 1 if the series moved up from one of its levels to another, -1 if down, and else 0. @param {Series} series @param {number[]} places */
function wayBetween({ levels, moved }, [from, to]) {
  const [earlier, later] = [Math.min(from, to), Math.max(from, to)];
  return earlier >= 0 && earlier < later && moved[(later * (later - 1)) / 2 + earlier] === "1" ? Math.sign(levels[to][1] - levels[from][1]) : 0;
}

/** Looks a cell up in the series' tables, which src/analysis/views/cells.h explains. Its change is always that of the two figures shown.
 * @param {Series} series @param {number} from @param {number} to @returns {GridCell} */
function gridCell(series, from, to) {
  const values = unpack(series.values);
  const lastReport = fleet.find(({ name }) => name === series.machine)?.last ?? lastRun;
  /** @type {[number, number]} */
  const runs = [runFor(series, values, from), runFor(series, values, lastReport > from ? Math.min(to, lastReport) : to)];
  const showsResults = state("figures") === "results";
  const usual = showsResults ? values : onUsualHost(series, values);
  const results = runs.map((run) => usual[run] ?? NaN);
  const isOwn = runs.map((run, i) => showsResults || !Number.isFinite(results[i]) || series.spikes.includes(run));
  const [before, after] = runs.map((run, i) => (isOwn[i] ? results[i] : levelAt(series, run)));
  const cell = { series, runs, before, after, unit: series.unit, size: 0, isSpike: false };
  if (after === Infinity) return { ...cell, kind: "failed" };
  if (runs[0] === runs[1] && from !== to) return { ...cell, after: NaN, kind: "missing" };
  if (!Number.isFinite(before) || !Number.isFinite(after)) return { ...cell, kind: "missing" };

  const places = runs.map((run) => levelPlace(series, run));
  const nearest = runs.map((run) => series.nearest[series.spikes.indexOf(run)] ?? null);
  const way = Math.sign(after - before);
  const hasMoved = way !== 0 && wayBetween(series, places) === way && wayBetween(series, places.map((place, i) => nearest[i] ?? place)) === way;
  const [newest, low, high] = series.newest ?? [-1, 0, 0];
  const isFar = !showsResults && runs[1] === newest && (results[0] < low || results[0] > high);
  if (isFar && !(hasMoved && Math.sign(results[1] - results[0]) === way)) {
    return { ...cell, before: results[0], after: results[1], size: sizeOf(results[0], results[1]), isSpike: true, kind: "unsure" };
  }
  const shown = { ...cell, size: sizeOf(before, after), isSpike: !showsResults && isOwn.includes(true) };
  if (hasMoved) return { ...shown, kind: after > before === series.lowerIsBetter ? "moved-worse" : "moved-better" };
  return { ...shown, kind: way !== 0 && !showsResults && nearest.some((place) => place !== null) ? "unsure" : "calm" };
}

/** @param {Series} series @param {number[]} runs */
function changesBetween(series, runs) {
  const [first, last] = [Math.min(...runs), Math.max(...runs)];
  return series.changes.filter((change) => (change.kind === "drift" ? change.start < last && change.end > first : change.kind === "step" && change.run > first && change.run <= last));
}

/** The commits of the largest change that went a cell's way, or else those of its two figures. @param {GridCell} cell */
function cellCommits({ series, runs, before, after }) {
  const [largest] = changesBetween(series, runs).filter((change) => change.after > change.before === (after > before === runs[0] < runs[1]))
    .sort((a, b) => sizeOf(b.before, b.after) - sizeOf(a.before, a.after));
  return (largest ? [largest.start, largest.end] : runs).map((run) => dashboard.runs[run]).map((run) => run.tag || run.commit.slice(0, 7) || run.name).join("..");
}

/** @param {GridCell} cell @param {string} [note] */
function gridLink(cell, note) {
  const { series, runs, kind } = cell;
  const hasMoved = kind.startsWith("moved");
  const words = { failed: "✕ failed", missing: "no result" }[kind] ?? (hasMoved ? changeMark(cell, kind === "moved-worse") : cell.size === 0 ? "no change" : changeText(cell));
  const known = runs.filter((run) => run >= 0);
  const range = known.length > 0 ? around(runsOf(unpack(series.values)), { start: Math.min(...known), end: Math.max(...known) }).map(runKey) : [];
  const place = known.length > 0 ? { from: range[0], to: range[1], run: runKey(known[known.length - 1]) } : undefined;
  return element("a", { class: `cell ${kind}`, href: seriesAddress(series.label, place), title: known.map((run) => runLink(run).textContent).join(" → ") },
    words, cell.isSpike ? " *" : "", element("small", {}, fromTo(cell)), note || hasMoved || kind === "unsure" ? element("small", {}, note ?? cellCommits(cell)) : "");
}

/** Failures and regressions, then improvements, then single results that stand apart, each largest first, and then the rest. @param {GridCell[]} cells */
function rowOrder(cells) {
  const groups = ["failed", "moved-worse", "moved-better", "unsure", "calm", "missing"];
  const group = Math.min(...cells.map((cell) => groups.indexOf(cell.kind)));
  return { group, hasChanged: group < 4, size: Math.max(...cells.filter((cell) => cell.kind === groups[group]).map((cell) => cell.size)) };
}

/** The two runs that the address names, and the boxes that choose them. By default they are a month apart. */
function gridEnds() {
  const to = chosenRun("to", lastRun);
  const from = chosenRun("from", Math.min(Math.max(0, to - 1), dashboard.front.month));
  return { from, to, controls: element("p", { class: "controls" }, runField("From", "from", from), runField("To", "to", to), element("span", { class: "faint" }, "Type a commit, tag or date.")) };
}

/** Series that have no result at either run are left out, and so are columns of nothing else.
 * @param {GridCell[]} cells @param {(series: Series) => [string, string]} placeOf its row and column @param {(Node | string)[]} [controls] */
function gridTable(cells, placeOf, controls = []) {
  /** @type {Map<string, Map<string, GridCell>>} */
  const byRow = new Map();
  for (const cell of cells.filter(({ runs }) => Math.max(...runs) >= 0)) {
    const [shared, column] = placeOf(cell.series);
    const row = byRow.get(shared)?.has(column) ? cell.series.label : shared;
    byRow.set(row, (byRow.get(row) ?? new Map()).set(column, cell));
  }
  const rows = [...byRow].map(([name, own]) => ({ name, own, ...rowOrder([...own.values()]) })).filter((row) => row.hasChanged || !state("only"));
  if (!state("sort")) rows.sort((a, b) => a.group - b.group || b.size - a.size);
  const columns = [...new Set(rows.flatMap((row) => [...row.own.keys()]))].sort();
  return element("div", { class: "grid" },
    element("p", { class: "controls" }, picker("Compare", "figures", [["", "levels"], ["results", "results"]]),
      picker("Show", "only", [["", "all"], ["changed", "those that changed"]]), picker("Sort by", "sort", [["", "change"], ["name", "name"]]), ...controls),
    remark(state("figures") === "results" ? "These are the runs' own results, with their noise and their machines in them. "
      : "These are levels, with the noise and the kind of machine taken out. A * marks a run's own result, shown where the level would hide it. ",
    "A cell has colour only if the level moved: ▲▼ worse, △▽ better. It then names the commits of its largest step.",
    fleet.length > 1 ? " A machine that skipped a run, or fell silent, is shown at its last one before." : ""),
    table(["Benchmark", ...columns.map((column) => `>${column}`)], rows, ({ name, own }) => [wrappable(name), ...columns.map((column) => {
      const cell = own.get(column);
      return cell ? gridLink(cell) : "";
    })]));
}

/** @param {HTMLElement} view */
function gridView(view) {
  const { from, to, controls } = gridEnds();
  const sought = dashboard.series.filter((series) => isSought(series.label));
  const names = [...new Set(sought.flatMap((series) => Object.keys(gridPlace(series).dimensions)))].sort();
  const across = names.includes(state("by")) ? state("by") : (["device", "machine", "dtype", "backend"].find((name) => names.includes(name)) ?? names[0]);
  view.append(controls, gridTable(sought.map((series) => gridCell(series, from, to)), (series) => {
    const { name, dimensions } = gridPlace(series);
    return [[name, ...names.filter((other) => other !== across).map((other) => dimensions[other])].filter(Boolean).join(" · "), dimensions[across] ?? "change"];
  }, names.length > 1 ? [picker("Columns", "by", names.map((name) => [name, name]), across)] : []));
}
