// A differential flame graph: each function lies under its caller, as wide as its cost and coloured by its change.
"use strict";

/** @param {Frame} frame @param {string} unit @param {(frame: Frame) => void} zoom @returns {HTMLElement} */
function flame(frame, unit, zoom) {
  const width = (/** @type {Frame} */ one) => Math.max(one.base, one.new);
  const change = frame.base > 0 ? frame.new / frame.base - 1 : null;
  const strength = Math.round((70 * Math.abs(frame.new - frame.base)) / width(frame));
  const bar = element("button", {
    title: `${frame.name}: ${human(frame.base, unit)} → ${human(frame.new, unit)} (${percent(change)})`,
    style: `background:color-mix(in srgb, var(--${frame.new > frame.base ? "worse" : "better"}) ${strength}%, transparent)`,
  }, frame.name);
  bar.onclick = () => zoom(frame);
  const whole = Math.max(width(frame), frame.callees.reduce((sum, callee) => sum + width(callee), 0));
  const callees = frame.callees.map((callee) => element("div", { style: `width:${(100 * width(callee)) / whole}%` }, flame(callee, unit, zoom)));
  return element("div", { class: "flame" }, bar, element("div", { class: "callees" }, ...callees));
}

/** @param {Frame} root @param {string} unit */
function flameGraph(root, unit) {
  const graph = element("div");
  const zoom = (/** @type {Frame} */ frame) => graph.replaceChildren(flame(frame, unit, (next) => zoom(next === frame ? root : next)));
  zoom(root);
  return element("div", {}, remark("Each function lies under its caller. Orange got costlier and blue cheaper. Click one to zoom in, and the top one to zoom out."), graph);
}

/** @param {Costing} cost */
function noiseRemark(cost) {
  return cost.real === false && cost.new !== cost.base ? "within the noise" : "";
}

/** @param {HTMLElement} view @param {string} title @param {Attribution} part @param {string} unit */
function attributionView(view, title, part, unit) {
  const functions = part.functions.filter((one) => isSought(one.name)).sort((a, b) => Number(a.real === false) - Number(b.real === false));
  view.append(
    table([title, ">Share", ">Own cost before", ">After", "Called from", "In the diff"], functions.slice(0, 20), (one) => [
      element("span", { title: one.name }, one.label ?? one.name), noiseRemark(one) || (part.telling_shares === false ? "" : `${Math.round(100 * one.share)}%`),
      human(one.base, unit), human(one.new, unit), one.callers.join(", "), one.touched ? "yes" : one.touched_caller ? `under ${one.touched_caller}` : ""]),
    part.flame ? flameGraph(part.flame, unit) : "");
}

/** A profile that an older release stored has only its functions. @param {HTMLElement} view @param {Explanation} data */
function explanationView(view, data) {
  view.append(element("h2", {}, data.title ?? "Where the difference lies"));
  if (data.label) view.append(remark(`From the runs' own profiles of ${data.label}.`, data.shows_change ? "" : " Nothing in them accounts for the signal by more than the noise."));
  view.append(...(data.cautions ?? []).map((one) => element("p", {}, one)));
  if (data.cause) view.append(element("p", {}, data.cause.text));
  if (data.step) {
    view.append(table(["Time in", ">Before", ">After", "Note"], data.step.parts.filter((one) => one.base + one.new > 0),
      (one) => [one.name === "idle" ? "idle, waiting for the host" : one.name, human(one.base, "s"), human(one.new, "s"), noiseRemark(one)]));
  }
  if (data.changes?.length) view.append(element("ul", { class: "changes" }, ...data.changes.map((one) => element("li", {}, one.text))));
  if (data.basis) view.append(remark(data.basis));
  attributionView(view, data.step ? "Kernel or operator" : "Function", data, data.unit);
  if (data.idle?.flame) {
    view.append(element("h2", {}, "On the host, while the device is idle"));
    attributionView(view, "Function", data.idle, data.unit);
  }
}
