// A series' results, levels and kinds of machine.
"use strict";

/** The runs that have a value. @param {Float32Array} values */
function runsOf(values) {
  /** @type {number[]} */
  const runs = [];
  values.forEach((value, run) => Number.isFinite(value) && runs.push(run));
  return runs;
}

/** The place of a run's level among the series' levels; -1 before the first. @param {Series} series @param {number} run */
function levelPlace(series, run) {
  return series.levels.filter(([start]) => start <= run).length - 1;
}

/** @param {Series} series @param {number} run */
function levelAt(series, run) {
  return series.levels[levelPlace(series, run)]?.[1] ?? NaN;
}

/** For each run that has a result, how its host stands to the series' usual one. @param {Series} series */
function factorsOf(series) {
  const changes = new Map(series.factors);
  /** @type {number[]} */
  const byGroup = [];
  return hardwareOf(series).groups.map((group, run) => (byGroup[group] = changes.get(run) ?? byGroup[group] ?? 1));
}

/** A series' results as its usual host would have given them. @param {Series} series @param {Float32Array} values */
function onUsualHost(series, values) {
  if (series.factors.length === 0) return values;
  const factors = factorsOf(series);
  return values.map((value, run) => value / factors[run]);
}

/** @param {Series} series @param {number} run */
function reportsAt(series, run) {
  return !series.gaps.some(([first, last]) => first <= run && run <= last);
}

/** The run whose outcome stands for `run`: the next of its commit, or else the latest. In one of the series' gaps it is -1.
 * @param {Series} series @param {Float32Array} values @param {number} run */
function runFor(series, values, run) {
  if (!reportsAt(series, run)) return -1;
  const { runs } = dashboard;
  let at = run;
  while (Number.isNaN(values[at]) && runs[run].commit && runs[at + 1]?.commit === runs[run].commit) at++;
  while (Number.isNaN(values[at])) at--;
  return at;
}

/** Nothing if the page leaves that series out. @param {Member} member @returns {Series | undefined} */
function seriesOf(member) {
  return dashboard.series[member.series ?? -1];
}

/** The series that fit the search, less the sparse ones unless the address asks for them, and a line that offers those. */
function soughtSeries() {
  const all = dashboard.series.filter((series) => isSought(series.label));
  const sparse = state("sparse") ? 0 : all.filter((series) => series.sparse).length;
  const offer = sparse > 0 ? remark(`${sparse} with only one or two results ${sparse > 1 ? "are" : "is"} folded away. `, button("Show them", () => choose({ sparse: "shown" }), { class: "link" })) : "";
  return { series: sparse > 0 ? all.filter((series) => !series.sparse) : all, offer };
}

const fleet = dashboard.machines ?? [];

/** @param {Series} series */
function hardwareOf(series) {
  return dashboard.pools[series.pool];
}

/** More colours than this cannot be told apart, so the rarest kinds share the last. @param {number} kind */
function kindColour(kind) {
  return `kind-${Math.min(kind, 6)}`;
}

/** @param {Series | undefined} series @param {number} from @param {number} to */
function hardwareLegend(series, from, to) {
  if (!series) return "";
  const { names, kinds, toldBy } = hardwareOf(series);
  const shown = [...new Set(kinds.slice(Math.max(0, from), to + 1).map((kind) => Math.min(kind, 6)))].sort();
  if (shown.length < 2) return "";
  return element("p", { class: "legend faint" }, { host: "Hosts:", cpu: "Machines:", results: "Kinds of machine, told apart by their results:" }[toldBy],
    ...shown.map((kind) => element("span", {}, element("i", { style: `background:var(--${kindColour(kind)})` }), kind === 6 && names.length > 7 ? "others" : names[kind])));
}
