"use strict";
// The view lives in the address, as in `#class=due&platform=ROCm&q=dot&sort=-since`.
// Every control changes the address, and `show` draws what that says.
const all = (selector) => Array.from(document.querySelectorAll(selector));
const byId = (id) => document.getElementById(id);
const body = document.querySelector("tbody");
const rows = Array.from(body.rows);
const texts = rows.map((row) => row.textContent.toLowerCase());
const index = JSON.parse(body.dataset.index);
const choices = new Map(Object.entries(index.choices).map(([name, by]) => [name, new Map(Object.entries(by))]));
const tests = index.tests.flatMap(([holder, names]) =>
  names.map((written) => {
    const name = written.replace(/\*$/, "");
    const id = holder ? `${holder}::${name}` : name;
    return { name, id, key: id.toLowerCase(), mayGrow: name !== written };
  }),
);
const controls = all("[data-name]");
const headers = all("th");
const filter = byId("filter");
const collator = new Intl.Collator("en", { numeric: true });
let sortedBy = "";
let isTyping = false;

const current = () => new URLSearchParams(location.hash.slice(1));

function go(view, isSameStep = false) {
  if (String(view) === String(current())) return;
  history[isSameStep ? "replaceState" : "pushState"](null, "", `#${view}`);
  show();
}

function change(edit) {
  const view = current();
  edit(view);
  isTyping = false;
  go(view);
}

function toggle(name, value) {
  change((view) => {
    const values = view.getAll(name);
    view.delete(name);
    const kept = values.includes(value) ? values.filter((each) => each !== value) : [...values, value];
    kept.forEach((each) => view.append(name, each));
  });
}

// Say for each test whether a word names it.
function named(word) {
  const spellings = [word, word.replace(/\.(?!.*\.)/, "::")];
  const hits = tests.map((test) => spellings.some((each) => test.key.includes(each)));
  if (hits.includes(true)) return hits;
  // A log says `test_dot0` for the `test_dot` that is written.
  const id = word.includes("::") ? word : spellings[1];
  const start = id.includes("::") ? id.lastIndexOf("::") + 2 : 0;
  const lengths = tests.map(({ name, key, mayGrow }) => {
    const stem = id.slice(0, start + name.length);
    return mayGrow && stem.length === start + name.length && key.endsWith(stem) ? name.length : 0;
  });
  const longest = lengths.reduce((a, b) => Math.max(a, b), 1);
  return lengths.map((length) => length === longest);
}

// Return null for a row that the words do not find, else the tests that they find it by.
function searcher(query) {
  const words = query.toLowerCase().replace(/(test\w*)\[.*\]/, "$1").split(/\s+/).filter(Boolean);
  const hits = words.map((word) => named(word.replace(/^\.\//, "")));
  return (row) => {
    const missing = hits.filter((_, word) => !texts[row].includes(words[word]));
    if (!missing.length) return [];
    const found = [];
    for (const [start, end] of index.covers[row]) {
      for (let test = start; test < end; test++) if (missing.every((hit) => hit[test])) found.push(tests[test]);
    }
    return found.length ? found : null;
  };
}

function show() {
  const view = current();
  const query = view.get("q") ?? "";
  if (filter.value !== query) filter.value = query;
  // Choices of one kind add up, and each kind narrows the others.
  const chosen = [...choices.keys()].filter((name) => view.has(name));
  const sets = chosen.map((name) => new Set(view.getAll(name).flatMap((value) => choices.get(name).get(value) ?? [])));
  const search = searcher(query);
  let shown = 0;
  all(".covers").forEach((note) => note.remove());
  rows.forEach((row, number) => {
    const found = sets.every((set) => set.has(number)) ? search(number) : null;
    row.hidden = !found;
    shown += !!found;
    if (found?.length) row.cells[1].append(coversNote(found));
  });
  for (const control of controls) {
    const { name, value } = control.dataset;
    control.setAttribute("aria-pressed", view.getAll(name).includes(value));
  }
  const isWhole = !chosen.length && !query;
  byId("everything").setAttribute("aria-pressed", isWhole);
  byId("clear").hidden = isWhole;
  byId("chosen").replaceChildren(...chosen.flatMap((name) => view.getAll(name).map((value) => chip(name, value))));
  byId("shown").textContent = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  byId("nothing").hidden = shown > 0;
  sort(view.get("sort") ?? "");
}

function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function coversNote([first, ...others]) {
  const more = others.length ? ` and ${others.length.toLocaleString("en")} more` : "";
  return Object.assign(element("div", "covers", `covers ${first.name}${more}`), { title: first.id });
}

function chip(name, value) {
  const control = controls.find(({ dataset }) => dataset.name === name && dataset.value === value);
  const button = element("button", "chip", `${control?.dataset.label ?? `${name}: ${value}`} ×`);
  button.addEventListener("click", () => toggle(name, value));
  return button;
}

function sort(order) {
  if (order === sortedBy) return;
  sortedBy = order;
  const sign = order.startsWith("-") ? -1 : 1;
  const header = headers.find((each) => each.className === order.replace(/^-/, ""));
  headers.forEach((each) => each.removeAttribute("aria-sort"));
  header?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map((row) => {
    const cell = header && row.cells[header.cellIndex];
    return [cell ? (cell.dataset.key ?? cell.textContent.trim()) : "", row];
  });
  // Empty cells come last in both directions.
  keyed.sort(([a], [b]) => !a - !b || sign * collator.compare(a, b));
  const sorted = document.createDocumentFragment();
  body.replaceChildren();
  keyed.forEach(([, row]) => sorted.append(row));
  body.append(sorted);
}

filter.addEventListener("input", () => {
  const view = current();
  if (filter.value) view.set("q", filter.value);
  else view.delete("q");
  go(view, isTyping); // Back undoes a whole search, and not one letter.
  isTyping = true;
});
for (const id of ["everything", "clear"]) {
  byId(id).addEventListener("click", () => change((view) => ["q", ...choices.keys()].forEach((name) => view.delete(name))));
}
for (const header of headers) {
  const column = header.className;
  header.addEventListener("click", () => change((view) => view.set("sort", sortedBy === column ? `-${column}` : column)));
}
for (const control of controls) {
  const { name, value } = control.dataset;
  // Where no error is on a skip, the table has none to show, and their own list does.
  const list = name === "finding" && !choices.get(name).has(value) && byId("mistakes");
  const press = () => (list ? Object.assign(list, { open: true }).scrollIntoView() : toggle(name, value));
  control.addEventListener("click", press);
  control.addEventListener("keydown", (event) => {
    if (control.tagName === "BUTTON" || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    press();
  });
}
addEventListener("hashchange", () => {
  isTyping = false;
  show();
});
show();
// Whoever follows a link has come for its rows.
if (location.hash && body.getBoundingClientRect().top > innerHeight - 100) document.querySelector(".controls").scrollIntoView();
