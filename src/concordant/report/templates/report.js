"use strict";
// The address is the only state, as in #checks?status=fail&method=clogit&page=2. Controls write
// it, and the list is drawn from it. Only one page of rows is in the document, except to print.
const PAGE = 100;
const MAX_PRINTED = 2000;
const STATUSES = {
  fail: ["FAIL", "bad"],
  reference_fault: ["reference fault", "note"],
  not_run: ["not run", "quiet"],
  pass: ["pass", "good"],
};
const NUMBERS = ["value", "expected", "oracle"];
const byId = (id) => document.getElementById(id);
const { columns, groups } = JSON.parse(byId("data").textContent);
const form = byId("filters");
const menus = [...form.querySelectorAll("select")];
const cell = (name, row) => columns[name].texts[columns[name].index[row]];
const count = (number) => number.toLocaleString("en");
const ORDER = Object.keys(STATUSES);
const gravity = columns.status.index.map((_, row) => {
  const effect = cell("effect", row);
  if (effect === "surveyed") return ORDER.indexOf("pass") - 0.5;
  return effect === "incomplete" ? 0.5 : ORDER.indexOf(cell("status", row));
});
const gravestFirst = [...gravity.keys()].sort((a, b) => gravity[a] - gravity[b]);
// So that a search finds the words on the screen, as well as those of checks.csv.
columns.label = { ...columns.status, texts: columns.status.texts.map((text) => STATUSES[text][0]) };
columns.oracleLabel = { ...columns.oracle, texts: columns.oracle.texts.map((text) => (text === "–" ? "" : "oracle")) };
let matches = [];
let page = 1;

// Selecting checks

const anchorOf = (address) => address.slice(1).split("?")[0];
const filtersOf = (address) => new URLSearchParams(address.split("?").slice(1).join("?"));
const addressOf = (anchor, filters) => `#${anchor}${`${filters}` && `?${filters}`}`;
// A group is the checks behind a link, where the menus alone cannot select them.
const groupOf = (filters) => groups[Number(filters.get("group") ?? NaN)] ?? [];

// Each distinct text is tested once.
function where(name, accepts) {
  const accepted = columns[name].texts.map(accepts);
  const index = columns[name].index;
  return (row) => accepted[index[row]];
}

function having(word) {
  const places = Object.keys(columns).map((name) => where(name, (text) => text.toLowerCase().includes(word)));
  // The report rounds its numbers, so 3.3028 finds 3.302775.
  const digits = word.replace(/e.*|\D/g, "").replace(/^0+/, "").length;
  if (/[.e]/.test(word) && Number(word) && digits <= 17) {
    const rounds = (text) => Number(Number(text).toPrecision(digits || 1)) === Number(word);
    places.push(...NUMBERS.map((name) => where(name, rounds)));
  }
  return (row) => places.some((test) => test(row));
}

function select(filters) {
  const tests = menus.filter(({ name }) => filters.get(name))
    .map(({ name }) => where(name, (text) => text === filters.get(name)));
  if (filters.has("group")) {
    const group = new Set(groupOf(filters));
    tests.push((row) => group.has(row));
  }
  const words = (filters.get("search") ?? "").toLowerCase().replaceAll("−", "-").split(/[,;:]*(?:\s+|$)/);
  tests.push(...words.filter(Boolean).map(having));
  return gravestFirst.filter((row) => tests.every((test) => test(row)));
}

// Drawing the list

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function tableRows(row) {
  const of = (name) => cell(name, row);
  const lines = (...names) => names.map(of).filter(Boolean).join("\n");
  const values = [[of("implementation"), of("value")], [of("reference"), of("expected")]];
  if (of("reference") !== "oracle" && of("oracleLabel")) values.push([of("oracleLabel"), of("oracle")]);
  const list = element("dl", "");
  for (const [name, value] of values) list.append(element("dt", name), element("dd", value));
  const check = element("tr", "");
  check.append(
    element("td", lines("label", "effect"), `mark ${STATUSES[of("status")][1]}`),
    element("td", lines("dataset", "method"), "name"),
    element("td", of("quantity"), "name"),
    element("td", ""),
    element("td", lines("digits", "required_digits"), "right"),
  );
  check.cells[3].append(list);
  return [check, ...["reason", "note"].filter(of).map((name) => {
    const remark = element("tr", "");
    remark.append(Object.assign(element("td", of(name), name === "note" ? "remark quiet" : "remark"), { colSpan: 5 }));
    return remark;
  })];
}

function showRows(first, most) {
  const rows = matches.slice(first, first + most);
  byId("rows").replaceChildren(...rows.flatMap(tableRows));
  const range = `${count(first + 1)} to ${count(first + rows.length)} of ${count(matches.length)} checks`;
  byId("shown").textContent = rows.length ? range : "No matching checks";
}

function describeGroup(rows) {
  if (!rows.length) return "Only the checks behind a link that this report does not have.";
  const names = [...new Set(rows.map((row) => cell("quantity", row)))];
  const more = names.length > 6 ? ` and ${count(names.length - 6)} more` : "";
  const checks = rows.length > 1 ? `${count(rows.length)} checks` : "check";
  return `Only the ${checks} behind the link, on ${names.slice(0, 6).join(", ")}${more}.`;
}

function draw() {
  const filters = filtersOf(location.hash);
  for (const menu of menus) {
    const chosen = filters.get(menu.name) ?? "";
    // An address from another report may choose what this one lacks, and that is shown too.
    if (![...menu.options].some(({ value }) => value === chosen)) menu.add(new Option(chosen, chosen));
    menu.value = chosen;
  }
  form.elements.search.value = filters.get("search") ?? "";
  byId("group").hidden = !filters.has("group");
  byId("group").firstChild.textContent = filters.has("group") ? describeGroup(groupOf(filters)) : "";
  for (const link of document.querySelectorAll("nav a, #to-contents")) {
    link.href = addressOf(anchorOf(link.hash), filters);
  }
  matches = select(filters);
  const pages = Math.ceil(matches.length / PAGE);
  page = Math.max(1, Math.min(parseInt(filters.get("page")) || 1, pages));
  showRows((page - 1) * PAGE, PAGE);
  byId("previous").disabled = page === 1;
  byId("next").disabled = page >= pages;
  fit(byId("checks"));
}

// Tell the style sheet which tables and plots are wider than the page.
function fit(part) {
  const frames = [...part.querySelectorAll(".frame")];
  for (const frame of frames) frame.className = "frame";
  const wide = frames.map((frame) => frame.scrollWidth > frame.clientWidth);
  frames.forEach((frame, position) => {
    frame.classList.add(wide[position] ? "wide" : "fits");
    const titles = [...frame.querySelectorAll("th")].map((title) => title.textContent);
    for (const each of wide[position] ? frame.querySelectorAll("td:not([colspan])") : []) {
      each.dataset.label = titles[each.cellIndex];
    }
  });
  // The keyboard must be able to scroll what is still too wide.
  for (const frame of frames.filter((each) => each.scrollWidth > each.clientWidth)) frame.tabIndex = 0;
}

// Moving about

function go(address, replace = false) {
  history[replace || address === location.hash ? "replaceState" : "pushState"]({}, "", address);
  draw();
}

function change(name, text) {
  const filters = filtersOf(location.hash);
  const typing = name === "search" && filters.has(name);
  // Choosing another method, say, leaves a link's checks behind. Narrowing them keeps them.
  if (menus.some((menu) => menu.name === name)) {
    const found = new Set(groupOf(filters).map((row) => cell(name, row)));
    if (found.size === 1 && !found.has(text)) filters.delete("group");
  }
  filters.delete("page");
  if (text) filters.set(name, text);
  else filters.delete(name);
  go(addressOf("checks", filters), typing);
}

function reveal() {
  const target = byId(anchorOf(location.hash));
  target?.focus({ preventScroll: true });
  target?.scrollIntoView();
}

// The browser restores the position of an address that was visited before, which has a state.
function arrive() {
  draw();
  if (history.state) return;
  reveal();
  history.replaceState({}, "");
}

function turn(step, pressed, other) {
  change("page", page + step > 1 ? `${page + step}` : "");
  if (pressed.disabled) other.focus();
}

for (const menu of menus) {
  for (const text of columns[menu.name].texts.filter(Boolean).sort()) menu.add(new Option(text, text));
}
form.addEventListener("input", ({ target }) => change(target.name, target.value));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => go("#checks"));
byId("group").lastChild.addEventListener("click", () => {
  change("group", "");
  reveal();
});
byId("previous").addEventListener("click", () => turn(-1, byId("previous"), byId("next")));
byId("next").addEventListener("click", () => turn(1, byId("next"), byId("previous")));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
  reveal();
});
addEventListener("popstate", arrive);
document.addEventListener("toggle", ({ target }) => fit(target), true);
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== fittedWidth) fit(document);
  fittedWidth = innerWidth;
});

// Printing

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  const chosen = [form.elements.search, ...menus].filter(({ value }) => value)
    .map(({ name, value }) => `Filtered by ${name}: ${value}.`);
  const filters = [...chosen, byId("group").firstChild.textContent].filter(Boolean).join(" ");
  const most = filters ? MAX_PRINTED : PAGE;
  const rest = matches.length > most ? `The gravest ${count(most)} are printed; checks.csv has them all.` : "";
  byId("filtered").textContent = `${filters || "Not filtered."} ${rest}`;
  showRows(0, most);
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
    draw();
  }, { once: true });
});

fit(document);
arrive();
