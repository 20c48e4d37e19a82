// A history's runs: their names and their addresses. A run is its place in `dashboard.runs`.
"use strict";

/** @type {Dashboard} */
const dashboard = pageData;
const lastRun = dashboard.runs?.length - 1;

/** @param {RunName} run @param {number} [length] */
function dateOf(run, length = 10) {
  return run.time ? new Date(1000 * run.time).toISOString().slice(0, length).replace("T", " ") : "";
}

/** @param {number} run */
function runLabel(run) {
  const one = dashboard.runs[run];
  return one.tag || dateOf(one) || one.name;
}

/** @param {number} run */
function runLink(run) {
  const one = dashboard.runs[run];
  return element("span", { class: "whole" }, commitLink(one.commit, one.name), ` ${[one.tag, dateOf(one)].filter(Boolean).join(" ")}`);
}

/** A condition's value, or its two values, in words. @param {string} name @param {string} value */
function conditionText(name, value) {
  return { clock_mhz: `clock ${value} MHz`, temperature_c: `${value} °C`, throttled: `throttled: ${value}` }[name] ?? `${name} ${value}`;
}

/** The commit, and after it what tells the runs of one commit apart. @param {RunName} run */
function fullKey(run) {
  return `${run.commit.slice(0, 12) || run.name}~${run.id || (run.time ?? "")}`;
}

/** What stands for a run in an address. It stays true when other runs come or go. @param {number} run */
function runKey(run) {
  const key = fullKey(dashboard.runs[run]);
  const [name] = key.split(/~[^~]*$/);
  return findRun(name) === run ? name : key;
}

/** The run of an address, commit, tag, id or date; -1 if there is none. A date gives the last run up to that day.
 * @param {string} text */
function findRun(text) {
  const { runs } = dashboard;
  if (text === "") return -1;
  const exact = runs.findIndex((run) => [fullKey(run), run.commit.slice(0, 12), run.name, run.tag, run.id].includes(text));
  if (exact >= 0) return exact;
  if (/^\d{4}-\d\d(-\d\d)?$/.test(text)) return Math.max(0, runs.map((run) => dateOf(run, text.length) <= text).lastIndexOf(true));
  return text.length < 4 ? -1 : runs.findIndex((run) => run.commit.startsWith(text.toLowerCase()));
}

/** @param {string} name @param {number} otherwise */
function chosenRun(name, otherwise) {
  const run = findRun(state(name));
  return run < 0 ? otherwise : run;
}

/** Says so if the address names a run that is gone, since the view then shows another. */
function lostRuns() {
  return ["run", "from", "to"].map(state).filter((key) => key && findRun(key) < 0).map((key) => {
    const excluded = dashboard.excluded.find((run) => fullKey(run).startsWith(key));
    const why = excluded ? `has been excluded: ${excluded.reason}` : "is not in this history";
    return element("p", { class: "notice", role: "alert" }, `The run ${key} ${why}. Another is shown in its place.`);
  });
}

/** A box for a run's commit, tag or date, between buttons for its neighbours. @param {string} title @param {string} name @param {number} run */
function runField(title, name, run) {
  const input = Object.assign(document.createElement("input"), { id: `pick-${name}`, value: dashboard.runs[run].name, size: 11, ariaLabel: title });
  input.onchange = () => {
    const found = findRun(input.value.trim());
    input.setCustomValidity(found < 0 ? "No run has this commit, tag or date." : "");
    // The box is still losing the focus, and cannot be replaced until it has.
    if (input.reportValidity()) setTimeout(() => choose({ [name]: runKey(found) }));
  };
  const step = (/** @type {string} */ sign, /** @type {string} */ word, /** @type {number} */ to) =>
    button(sign, () => dashboard.runs[to] && choose({ [name]: runKey(to) }), { id: `${name}-${word}`, "aria-label": `${title}: ${word} run` });
  return element("span", { class: "whole" }, `${title} `, step("‹", "previous", run - 1), input, step("›", "next", run + 1),
    element("span", { class: "faint" }, ` ${runLabel(run)}`));
}

/** A link to what lies between two commits, where the host has such a page. @param {string} start @param {string} end @returns {(Node | string)[]} */
function diffLink(start, end) {
  if (!pageData.commitUrl.endsWith("/commit/") || !start || !end || start === end) return [];
  return [" · ", element("a", { href: `${pageData.commitUrl.slice(0, -"commit/".length)}compare/${[start, end].map(encodeURIComponent).join("...")}` }, "the diff")];
}
