// Benchmarks against machines: between two runs, or across one signal.
"use strict";

/** @param {Machine} machine */
function lastReportText({ last: run, isSilent }) {
  const days = Math.floor(((dashboard.runs[lastRun].time ?? NaN) - (dashboard.runs[run].time ?? NaN)) / 86400);
  const pause = Number.isNaN(days) || days === 0 ? counted(lastRun - run, "run") : counted(days, "day");
  return element("span", {}, runLink(run), isSilent ? element("small", { class: "worse" }, `silent for ${pause}`) : "");
}

/** The geometric mean of the changes, signed so that above 0 is worse. @param {GridCell[]} cells */
function meanChange(cells) {
  const sizes = cells.filter(({ before, after }) => before > 0 && after > 0 && before + after < Infinity)
    .map(({ series, before, after }) => Math.log(after / before) * (series.lowerIsBetter ? 1 : -1));
  const mean = sizes.reduce((sum, size) => sum + size, 0) / sizes.length;
  if (sizes.length === 0 || Math.abs(mean) < 0.0005) return sizes.length > 0 ? "no change" : "";
  const share = mean > 0 ? Math.expm1(mean) : -Math.expm1(mean);
  return element("span", { class: mean > 0 ? "worse" : "better" }, `${percent(share).replace("+", "")} ${mean > 0 ? "worse" : "better"}`);
}

/** @param {HTMLElement} view */
function fleetView(view) {
  const { from, to, controls } = gridEnds();
  const cells = dashboard.series.filter((series) => isSought(series.label)).map((series) => gridCell(series, from, to));
  const machines = [...fleet].sort((a, b) => b.last - a.last);
  view.append(controls, table(["Machine", "Last report", ">Compared", ">Worse", ">Better", ">Geometric mean", ">Open regressions"], machines, (machine) => {
    const own = cells.filter((cell) => cell.series.machine === machine.name && cell.kind !== "missing");
    const count = (/** @type {string[]} */ kinds) => (own.length > 0 ? String(own.filter((cell) => kinds.includes(cell.kind)).length) : "");
    const apart = own.filter(({ kind, series, before, after }) => kind === "unsure" && after > before === series.lowerIsBetter).length;
    return [element("a", { href: addressWith({ q: machine.name }) }, machine.name), lastReportText(machine), own.length > 0 ? String(own.length) : "",
      element("span", {}, count(["moved-worse", "failed"]), apart > 0 ? element("small", {}, `and ${apart} with *`) : ""),
      count(["moved-better"]), meanChange(own), machine.urgent > 0 ? String(machine.urgent) : ""];
  }), element("h2", {}, "Benchmarks"), gridTable(cells, (series) => [series.workload, series.machine]));
}

/** The signal's own figures where it has them, and else the series' own across its commits. @param {Signal} signal @param {Series} series */
function signalCell(signal, series) {
  const member = signal.benchmarks.find((one) => seriesOf(one) === series);
  if (!member) {
    const after = unpack(series.values).findIndex((value, run) => run >= signal.runs.end && !Number.isNaN(value));
    const cell = gridCell(series, signal.runs.start, after < 0 ? signal.runs.start : after);
    return cell.runs[0] < 0 ? "" : gridLink(after < 0 ? { ...cell, after: NaN, kind: "missing", isSpike: false } : cell);
  }
  const move = { before: member.before, after: member.after ?? NaN, unit: member.unit };
  const kind = member.status === "ok" ? `moved-${member.worse ? "worse" : "better"}` : member.status === "missing" ? "missing" : "failed";
  const today = `today ${changeText(moveToToday(member))}`;
  const note = { holds: "in this signal", shrunk: today, grown: today, back: "back since" }[member.sequel];
  return gridLink({ ...move, series, runs: [member.runs.start, member.runs.end], kind: member.sequel === "back" ? "calm" : kind, size: 1, isSpike: false }, note);
}

/** @param {Signal} signal */
function signalFleet(signal) {
  const workloads = new Set(signal.benchmarks.map((member) => seriesOf(member)?.workload ?? ""));
  const namesakes = dashboard.series.filter((series) => workloads.has(series.workload));
  const machines = fleet.map(({ name }) => ({ name, series: namesakes.filter((series) => series.machine === name) }))
    .filter(({ series }) => series.some((one) => reportsAt(one, signal.runs.start)));
  if (machines.length < 2 || ["variance", "unstable", "budget"].includes(signal.kind)) return "";
  return element("div", { class: "grid" }, section("On each machine", ["Benchmark", ...machines.map(({ name }) => `>${name}`)], [...workloads].filter(Boolean), (workload) =>
    [wrappable(workload), ...machines.map((machine) => machine.series.find((series) => series.workload === workload)).map((series) => (series ? signalCell(signal, series) : ""))]),
  remark(element("a", { href: address({ view: "fleet", from: runKey(signal.runs.start), to: runKey(signal.runs.end) }) }, "Every machine's summary and last report"), "."));
}
