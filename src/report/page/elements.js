// Elements, figures and the address bar. Text reaches the page only as text nodes and attribute values.
"use strict";

const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "{}");

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {number} value @param {string} unit */
function human(value, unit) {
  const power = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value) * 1.0005) / 3);
  const step = unit === "s" ? Math.min(0, Math.max(-4, power)) : Math.min(4, Math.max(0, power));
  const prefix = ["p", "n", "µ", "m", "", "k", "M", "G", "T"][step + 4];
  return `${(value / 1000 ** step).toPrecision(3)} ${prefix}${unit === "count" ? "" : unit}`.trim();
}

/** @param {number | null} change */
function percent(change) {
  if (change === null || !Number.isFinite(change)) return "from 0";
  return change >= 1 ? `×${(1 + change).toFixed(2)}` : `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}%`;
}

/** A change, with a shape as well as a colour. @param {number | null} change @param {boolean} worse */
function changeMark(change, worse) {
  const attributes = { class: worse ? "worse" : "better", title: worse ? "worse" : "better" };
  return element("span", attributes, `${worse ? "▲" : "▽"} ${percent(change)}`);
}

/** @param {string} commit @param {string} [otherwise] */
function commitLink(commit, otherwise = "") {
  const code = element("code", {}, commit.slice(0, 10) || otherwise);
  return commit && pageData.commitUrl ? element("a", { href: pageData.commitUrl + encodeURIComponent(commit) }, code) : code;
}

/** @param {string} packed base64 of 32-bit floats */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

/** The view's state lives in the address, so that a link shares it. @param {string} name */
function state(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** @param {Record<string, string>} changes */
function addressWith(changes) {
  const values = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value) values.set(name, value);
    else values.delete(name);
  }
  return `#${values}`;
}

/** Changes the address without drawing the page again. @param {Record<string, string>} changes */
function remember(changes) {
  history.replaceState(null, "", addressWith(changes));
}

/** Whether a name holds every word of the search. @param {string} label */
function isSought(label) {
  const name = label.toLowerCase();
  return soughtWords.every((word) => name.includes(word));
}
/** @type {string[]} */
let soughtWords = [];

/** @param {string} title @param {string} name @param {[string, string][]} choices @param {string} chosen */
function picker(title, name, choices, chosen) {
  const select = document.createElement("select");
  for (const [value, text] of choices) select.add(new Option(text, value, false, value === chosen));
  select.id = `pick-${name}`;
  select.onchange = () => (location.hash = addressWith({ [name]: select.value }));
  return element("label", {}, `${title} `, select);
}

/**
 * A table that makes its rows as they scroll into view, so that thousands cost nothing up front.
 * A title that starts with ">" is that of a column of figures.
 * @template Item
 * @param {string[]} titles @param {Item[]} items @param {(item: Item) => (Node | string)[]} cellsOf
 */
function table(titles, items, cellsOf) {
  if (items.length === 0) return element("p", { class: "faint" }, "Nothing here.");
  const kinds = titles.map((title) => ({ class: title.startsWith(">") ? "figure" : "" }));
  const head = element("tr", {}, ...titles.map((title, i) => element("th", kinds[i], title.replace(/^>/, ""))));
  const body = element("tbody");
  const end = element("div");
  const addRows = () => {
    for (const item of items.slice(body.children.length, body.children.length + 60)) {
      body.append(element("tr", {}, ...cellsOf(item).map((cell, i) => element("td", kinds[i], cell))));
    }
  };
  addRows();
  new IntersectionObserver((seen) => seen[0].isIntersecting && addRows(), { rootMargin: "600px" }).observe(end);
  return element("div", {}, element("div", { class: "scroll" }, element("table", {}, element("thead", {}, head), body)), end);
}
