// Signals as rows of a list, and the list of all.
"use strict";

const newestFirst = (/** @type {Signal} */ a, /** @type {Signal} */ b) => b.runs.onset - a.runs.onset;
const worstFirst = (/** @type {Signal} */ a, /** @type {Signal} */ b) => b.harm - a.harm;

/** Without a database an id depends on the runs that there are, so an address also has the commits and the first benchmark.
 * @param {Signal} signal */
function signalPlace(signal) {
  return { view: "signal", id: signal.id, start: runKey(signal.runs.start), end: runKey(signal.runs.end), b: signal.benchmarks[0].label };
}

/** @param {Signal} signal */
function signalLink(signal) {
  return element("a", { href: address(signalPlace(signal)) }, signal.title);
}

/** @param {Signal} signal */
function statusOf(signal) {
  return element("span", { class: `badge ${signal.status}` }, signal.status);
}

/** @param {Signal} signal @returns {(Node | string)[]} */
function issueOf(signal) {
  const issue = signal.decision?.issue || signal.issue;
  if (!issue) return [];
  const text = /^\d+$/.test(issue) ? `issue ${issue}` : issue.replace(/.*\/issues\/(\d+)$/, "issue $1");
  return [/^https?:\/\//.test(issue) ? element("a", { href: issue }, text) : text];
}

/** What has been found and decided, in a few words. @param {Signal} signal */
function followUp(signal) {
  const { culprit, reason } = signal.decision ?? {};
  const parts = [culprit ? ["culprit ", commitLink(culprit)] : [], issueOf(signal), reason ? [reason] : []].filter((part) => part.length > 0);
  return parts.flatMap((part) => [" · ", ...part]);
}

/** @param {Signal} signal */
function commitCountText(signal) {
  return signal.commitCount > 0 ? ` (${counted(signal.commitCount, "commit")})` : "";
}

/** @param {Signal} signal @returns {(Node | string)[]} */
function commitRange(signal) {
  const [start, end] = [dashboard.runs[signal.runs.start], dashboard.runs[signal.runs.end]];
  const link = (/** @type {string | null} */ commit, /** @type {RunName} */ run) => element("span", { class: "whole" }, commitLink(commit ?? "", run.name), run.tag ? ` ${run.tag}` : "");
  return signal.start && signal.start === signal.end ? [link(signal.end, end)]
    : [link(signal.start, start), " → ", link(signal.end, end), commitCountText(signal), ...diffLink(signal.start ?? "", signal.end ?? "")];
}

/** From a series' figure before a signal to today's. @param {Member} member @returns {Move} */
function moveToToday({ before, today, unit }) {
  return { before, after: today, unit };
}

/** Empty if the results name only one machine. @param {Signal} signal */
function machinesText({ reach, machines }) {
  if (reach.length === 0 || fleet.length < 2) return "";
  const mostNamed = 4;
  const names = reach.map(({ machine, change }) => machine + (change !== null && reach.length > 1 ? ` (${percent(change)})` : ""));
  const spared = machines.filter((one) => one.outcome === "unchanged").map((one) => one.machine);
  const listed = (/** @type {string[]} */ all) => (all.length > mostNamed ? `${all.slice(0, mostNamed - 1).join(", ")} and ${all.length - mostNamed + 1} more` : all.join(", "));
  return `On ${listed(names)}${spared.length > 0 ? `; unchanged on ${listed(spared)}` : ""}`;
}

/** @param {Signal} signal */
function evidenceText({ evidence, remarks }) {
  return [evidence, ...remarks].filter(Boolean).join(" ");
}

/** @param {Signal} signal */
function conditionsText({ conditions }) {
  return conditions.map(({ name, before, after }) => conditionText(name, `${before} → ${after}`)).join(" · ");
}

/** Only a suspicion has one. @param {Signal} signal */
function chanceText({ state: stage, probability }) {
  return stage === "suspected" ? `${certainty(probability)} that it is real and lasting` : "";
}

/** Today's figure of the first series. @param {Signal} signal */
function remainderCell(signal) {
  const [lead] = signal.benchmarks;
  if (lead.sequel === "back") return "back";
  if (lead.status !== "ok") return element("b", { class: "worse" }, lead.status);
  const move = moveToToday(lead);
  const cell = (/** @type {Node | string} */ mark, /** @type {string[]} */ ...notes) =>
    element("span", { class: "remainder" }, element("b", {}, mark), ...notes.filter(Boolean).map((note) => element("small", {}, note)));
  if (signal.kind === "unstable") return cell("two levels", `${human(lead.before, lead.unit)} ⇄ ${human(lead.after, lead.unit)}`);
  if (signal.kind === "variance") return cell(changeMark(move, lead.worse), `${noiseText(move.before)} → ${noiseText(move.after)}`);
  const back = lead.resultsBack > 1 ? `newest ${lead.resultsBack} are back` : "the newest is back";
  return cell(changeMark(move, lead.worse), fromTo(move), lead.sequel === "grown" ? "includes a later change" : "", lead.resultsBack > 0 ? back : "");
}

/** Each cause is a signal, and any others that may lie at the same commits. @param {Signal[][]} causes */
function causeTable(causes) {
  const line = (/** @type {string[]} */ ...parts) => (parts.some(Boolean) ? element("small", {}, parts.filter(Boolean).join(" · ")) : "");
  return table(["What", ">What remains", "Results (dashed: before)"], causes, ([signal, ...others]) => [
    element("div", { class: "cause" }, signalLink(signal), " ", signal.status === "open" ? "" : statusOf(signal),
      evidenceText(signal) && element("small", { class: "evidence" }, evidenceText(signal)),
      element("small", {}, runLabel(signal.runs.onset), " · ", ...commitRange(signal), signal.kind === "unstable" ? "" : ` · likely ${signal.likelyCause}`, ...followUp(signal)),
      line(machinesText(signal), conditionsText(signal), chanceText(signal)),
      ...others.map((other) => element("small", {}, "Perhaps the same cause: ", signalLink(other), ...followUp(other)))),
    remainderCell(signal), stepPlot(signal, signal.benchmarks[0])]);
}

/** @param {Signal[]} signals */
function signalTable(signals) {
  return causeTable(signals.map((signal) => [signal]));
}

/** @param {HTMLElement} view */
function signalsView(view) {
  const lists = ["regressions", "improvements", "environment", "noise", "unstable", "stopped"];
  const shown = dashboard.signals.filter((signal) => isSoughtSignal(signal) && (!lists.includes(state("only")) || signal.lists.includes(state("only"))));
  view.append(element("p", { class: "controls" }, picker("Show", "only", ["", ...lists].map((name) => [name, name || "all"])),
    picker("Sort by", "sort", [["", "date"], ["harm", "harm"]])), signalTable(shown.sort(state("sort") ? worstFirst : newestFirst)));
}
