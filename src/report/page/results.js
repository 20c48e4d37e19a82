// The views of one comparison and of one bisection.
"use strict";

/** The interval as a bar, on a scale that all rows share. @param {Compared} row @param {number} reach */
function intervalBar(row, reach) {
  if (!row.interval) return "";
  const [low, high] = row.interval.map((end) => Math.min(100, Math.max(0, 50 + (50 * Math.log1p(Math.max(end, -0.999))) / reach)));
  const bar = element("span", { class: row.verdict, style: `left:${low}%;width:${Math.max(1.5, high - low)}%` });
  return element("span", { class: "interval", role: "img", title: `${percent(row.interval[0])} to ${percent(row.interval[1])}` }, bar);
}

/** @param {HTMLElement} view @param {Comparison} data */
function comparisonView(view, data) {
  const verdicts = [...new Set(data.comparisons.map((row) => row.verdict))];
  const count = (/** @type {string} */ verdict) => `${data.comparisons.filter((row) => row.verdict === verdict).length} ${verdict}`;
  const rows = data.comparisons.filter((row) => isSought(row.label) && ["", row.verdict].includes(state("verdict")));
  const reach = 1.3 * rows.reduce((most, row) => Math.max(most, Math.abs(Math.log1p(Math.max(row.change ?? 0, -0.99)))), 0.05);
  view.append(
    element("h2", {}, `${data.base} → ${data.new}${data.gate ? `: ${data.gate.replace("_", " ")}` : ""}`),
    data.trade ? element("p", { class: "notice" }, data.trade) : "",
    element("p", {}, verdicts.map(count).join(", "), data.geometric_mean === null || !verdicts.some((verdict) => ["regressed", "improved"].includes(verdict)) ? "." : `. Geometric mean ${percent(data.geometric_mean)}; above 0 is worse.`),
    data.fix ? element("p", {}, `Signal ${data.fix.signal}: ${data.fix.outcome.replace("_", " ")}.`) : "",
    ...data.notes.map((note) => remark(note)),
    element("p", { class: "controls" }, picker("Verdict", "verdict", ["", ...verdicts].map((verdict) => [verdict, verdict || "any"]), state("verdict"))),
    table(["Benchmark", ">Base", ">New", ">Change", "95% interval", "Verdict"], rows, (row) => [
      row.label, human(row.base, row.unit), human(row.new, row.unit),
      ["regressed", "improved"].includes(row.verdict) ? changeMark({ ...row, before: row.base ?? 0, after: row.new ?? 0 }, row.verdict === "regressed") : row.change === null ? "" : percent(row.change),
      intervalBar(row, reach), [row.verdict, row.accepted && "accepted", row.note].filter(Boolean).join("; "),
    ]));
}

/** @param {Moved[]} tests */
function movesTable(tests) {
  const name = (/** @type {Moved} */ test) => [test.benchmark, test.metric === "value" ? "" : test.metric, ...Object.values(test.dimensions)].filter(Boolean).join(" · ");
  return tests.length === 0 ? "" : table(["Benchmark", ">Before", ">After", ">Change", ">95% interval"], tests,
    (test) => [name(test), human(test.before, test.unit), human(test.after, test.unit), test.after === null ? "" : changeMark({ ...test, after: test.after }, test.worse), intervalText(test.interval)]);
}

/** @param {Culprit} one */
function culpritSentence(one) {
  const chance = ` (probability ${certainty(one.probability)}).`;
  if (one.commit === null) {
    const change = `${one.package ?? "The value"} went from ${one.from ?? "none"} to ${one.to ?? "none"}`;
    return element("p", {}, one.candidates.length > 1 ? `One of ${one.candidates.join(", ")}` : change, chance);
  }
  return element("p", {}, one.candidates.length > 1 ? `One of ${one.candidates.length} commits, among them ` : "",
    one.repository ? element("code", {}, `${one.commit.slice(0, 10)} in ${one.repository}`) : commitLink(one.commit),
    ` ${one.subject}, by ${one.author}`, chance);
}

/** @param {HTMLElement} view @param {Bisection} data */
function bisectionOutcome(view, data) {
  view.append(element("h2", {}, data.title), remark(`${data.explanation ?? ""} It took ${counted(data.runs, "run")} and ${counted(data.builds, "build")}.`),
    ...data.warnings.map((warning) => element("p", { class: "notice" }, `Warning: ${warning}.`)));
  for (const culprit of data.culprits) {
    const runs = culprit.affected_runs;
    view.append(culpritSentence(culprit), movesTable(culprit.tests), runs
      ? remark(`With it, ${runs.after} of ${counted(runs.of_after, "fresh run")} failed or were outliers. Before it, ${runs.before} of ${runs.of_before} were.`)
      : remark(`These figures come from ${counted(culprit.confirming_pairs, "pair")} of fresh runs, before and after it.`,
      culprit.confirming_pairs > 1 && culprit.tests.some((test) => test.change !== null && !test.interval) ? " Those without an interval were run only once on each side." : ""));
  }
  if (data.unexplained?.length) {
    view.append(element("p", {}, "More remains. Beyond what is named above, the two ends differ by this much, through other culprits or many small changes."), movesTable(data.unexplained));
  }
  if (data.culprits.length === 0) view.append(movesTable(data.tests));
  if (data.suspects.length > 0) view.append(element("p", {}, "Suspects, none of them proven:"), ...data.suspects.map(culpritSentence));
  for (const { profile } of data.culprits) if (profile) explanationView(view, profile);
}

/** @param {HTMLElement} view @param {Bisection} data */
function bisectionView(view, data) {
  bisectionOutcome(view, data);
  for (const range of data.evidence) {
    const tried = range.measured.filter((row) => row.values.length > 0);
    view.append(element("h2", {}, `${range.benchmark}: the search of ${range.range}`));
    /** Commits that were measured, as far apart as their names need. @type {(low: number, high: number, count: number) => [number, string][]} */
    const ticks = (low, high, count) => tried.reduce((kept, row) => (kept.length > 0 && row.position - kept[kept.length - 1][0] < (high - low) / count / 1.5
      ? kept : [...kept, [row.position, row.commit.slice(0, 7) || row.subject]]), /** @type {[number, string][]} */ ([]));
    if (tried.length === 0) continue;
    chart(view, "The runs of the search, by commit", tried.flatMap((row) => row.values.map((value) => [row.position, value])), ticks, (y) => human(y, range.unit), {
      pointSize: 3,
      underlayCallback: (/** @type {CanvasRenderingContext2D} */ pen, /** @type {Plot} */ plot, /** @type {Dygraph} */ graph) => {
        pen.fillStyle = colour("worse-wash");
        tried.slice(1).forEach((row, i) => {
          const left = graph.toDomXCoord(tried[i].position);
          pen.fillRect(left, plot.y + plot.h, Math.max(3, graph.toDomXCoord(row.position) - left), -plot.h * row.probability);
        });
      },
    });
    view.append(remark("A shaded bar's height, like the last column, is the chance of a change since the commit measured before. ",
      "A range may hold several changes or none, so the chances need not add up to 100%."),
      table([">#", "Commit", "Subject", "Runs", ">Chance of a change"], range.measured.filter((row) => isSought(row.commit + row.subject)), (row) => [
        String(row.position), commitLink(row.commit), row.subject, row.failure ?? row.values.map((value) => human(value, range.unit)).join(", "),
        row.probability > 0.005 ? certainty(row.probability) : ""]));
  }
  const test = data.logged_test;
  view.append(section(`All ${counted(data.log.length, "run")}, in order`, [">Run", "At", `>${test?.benchmark ?? "Result"}`, ">Took", "Note"], [...data.log.entries()], ([i, run]) => [
    String(i + 1), element("code", {}, run.at), human(run.value, test?.unit ?? ""), human(run.seconds, "s"), [run.machine, run.failure].filter(Boolean).join(": ")]));
}
