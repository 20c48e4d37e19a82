// One signal's page.
"use strict";

/** @param {Signal} signal */
function signalFacts(signal) {
  const { start, end } = signal.runs;
  const { verdict = "linked", reason = "", culprit = null } = signal.decision ?? {};
  const when = (/** @type {SignalEvent} */ event) => `${event.stage === "told" ? "announced" : event.stage} ${event.time?.slice(0, 10) ?? event.commit?.slice(0, 10) ?? ""}`;
  /** @type {[string, (Node | string)[]][]} */
  const facts = [
    ["State", [statusOf(signal), ` ${signal.events.map(when).join(", ")}`]],
    ["Began", ["after ", runLink(start), " and by ", runLink(end), commitCountText(signal), ...diffLink(signal.start ?? "", signal.end ?? "")]],
    ["Conditions", [conditionsText(signal)]],
    ["Chance", [chanceText(signal)]],
    ["Machines", [machinesText(signal)]],
    ["Likely cause", signal.kind === "unstable" ? [] : [signal.likelyCause]],
    ["Decision", [verdict === "linked" ? "none yet" : [verdict.replace("-", " "), reason].filter(Boolean).join(": ")]],
    ["Issue", issueOf(signal)],
    ["Culprit", culprit ? [commitLink(culprit)] : []],
    ["Owners", signal.owners.length > 0 ? [signal.owners.join(", ")] : []],
    ["Id", [element("code", {}, signal.id)]],
  ];
  return element("dl", {}, ...facts.filter(([, value]) => value.some(Boolean)).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, ...value)]));
}

/** @param {Signal} signal @param {Member} member */
function memberLink(signal, member) {
  const series = seriesOf(member);
  if (!series) return member.label;
  const [from, to] = memberWindow(signal, member, runsOf(unpack(series.values))).map(runKey);
  return seriesLink(member.label, { from, to, run: runKey(member.runs.onset) });
}

/** @param {Signal} signal */
function memberTable(signal) {
  return table(["Benchmark", signal.kind === "budget" ? ">Budget" : ">Before", ">After", ">Change", "95% interval", ">Remaining", "Results"], signal.benchmarks, (member) => {
    const figure = (/** @type {number | null} */ value) => (signal.kind === "variance" ? noiseText(value ?? 0) : human(value, member.unit));
    const isMeasured = member.status === "ok";
    const remaining = element("span", {}, isMeasured && signal.kind !== "unstable" ? changeText(moveToToday(member)) : "",
      member.sequel === "grown" ? element("small", {}, "includes a later change") : "");
    return [memberLink(signal, member), figure(member.before), isMeasured ? figure(member.after) : member.status,
      isMeasured ? changeMark({ ...member, after: member.after ?? NaN }, member.worse) : "", element("span", { class: "whole faint" }, intervalText(member.interval)),
      member.sequel === "back" ? "back" : remaining, stepPlot(signal, member)];
  });
}

/** The first series, with axes, so that the title's figures can be read off it. @param {HTMLElement} view @param {Signal} signal */
function leadChart(view, signal) {
  const [member] = signal.benchmarks;
  const series = seriesOf(member);
  if (!series) return;
  const values = unpack(series.values);
  const runs = runsOf(values);
  const [from, to] = memberWindow(signal, member, runs);
  const lines = linesWithin(member, from, to);
  view.append(element("p", {}, memberLink(signal, member), " ", remainderCell(signal)));
  const rows = Array.from(values.subarray(from, to + 1), (value, i) => [from + i, Number.isFinite(value) ? value : null, lines[i % lines.length]?.value ?? null]);
  chart(view, `${series.label} around the signal`, rows, runTicks, (y) => human(y, series.unit), {
    height: 200, ...withoutPoints,
    underlayCallback: historyUnderlay(series, values, () => NaN, (pen, plot, graph) => {
      pen.fillStyle = colour("band");
      const left = graph.toDomXCoord(member.runs.start);
      pen.fillRect(left, plot.y, graph.toDomXCoord(member.runs.end) - left, plot.h);
      for (const line of lines) {
        pen.fillStyle = colour(line.kind === "before" ? "faint" : "accent");
        levelLine(pen, graph, line.from, line.to, line.value, line.kind === "before" ? 1 : 2);
      }
    }),
  });
  const key = `The change lies in the shaded runs.${lines.length > 0 ? " The grey line is the figure before it, and the blue ones are those after." : ""}`;
  view.append(hardwareLegend(series, from, to), remark(signal.kind === "unstable" ? "The lines are the two levels that it moves between." : key));
}

/** By its id, or else by the commits and the benchmark that the address names. */
function addressedSignal() {
  const byId = dashboard.signals.find((signal) => [signal.id, ...signal.formerIds].includes(state("id")));
  // The run before a change is the first to be dropped.
  const [start, end] = [findRun(state("start")), findRun(state("end"))];
  const near = dashboard.signals.filter(({ runs }) => runs.start < end && start < runs.end);
  return byId ?? near.find((signal) => signal.benchmarks.some((member) => member.label === state("b")));
}

/** @param {HTMLElement} view */
function lostSignal(view) {
  const [start, end] = [findRun(state("start")), findRun(state("end"))];
  view.append(element("h2", { class: "status" }, "This page has no such signal"));
  if (!state("end")) return;
  view.append(element("p", {}, "It lay between ", commitLink(state("start").split("~")[0]), " and ", commitLink(state("end").split("~")[0]), ". ",
    start >= 0 && end >= 0 ? element("a", { href: gridAddress(start, end) }, "Compare all benchmarks across these commits") : "This history does not have both of those runs."),
  element("p", {}, dashboard.series.some((series) => series.label === state("b")) ? seriesLink(state("b"), { run: end >= 0 ? state("end") : "" }) : ""));
}

/** @param {HTMLElement} view */
function signalView(view) {
  const signal = addressedSignal();
  if (!signal) {
    lostSignal(view);
    return;
  }
  remember(signalPlace(signal));
  view.append(element("h2", { class: "status" }, signal.title), evidenceText(signal) && element("p", { class: "evidence" }, evidenceText(signal)), signalFacts(signal));
  leadChart(view, signal);
  if (signal.bisection) bisectionOutcome(view, signal.bisection);
  if (signal.profile && !signal.bisection?.culprits.some((one) => one.profile)) explanationView(view, signal.profile);
  const unlisted = (/** @type {Suspect} */ one) => (one.touched_count > one.touched.length ? ` and ${one.touched_count - one.touched.length} more` : "");
  const suspects = signal.suspects.slice(0, 15);
  const hasNames = suspects.some((one) => one.functions.length > 0);
  view.append(signalFleet(signal),
    section("What else changed at the same time", ["What", "Before", "After"], [...signal.environment, ...signal.repositories, ...signal.packages], (one) => [one.name, one.before, one.after]),
    section(`${suspects.length < signal.commitCount ? `${suspects.length} of the` : "The"} commits${suspects[0]?.score > Math.min(...signal.suspects.map((one) => one.score)) ? ", likeliest first" : ""}`,
      ["Commit", "Subject", "Author", "Files changed", ...(hasNames ? ["Names from the profile"] : [])], suspects,
      (one) => [commitLink(one.commit), one.subject, one.author, element("code", {}, one.touched.join(", ") + unlisted(one)),
        ...(hasNames ? [element("code", {}, one.functions.join(", "))] : [])]),
    element("h2", {}, counted(signal.benchmarks.length, "benchmark")),
    remark(element("a", { href: gridAddress(signal.runs.start, signal.runs.end) }, "Compare all benchmarks across these commits"), "."), memberTable(signal));
}
