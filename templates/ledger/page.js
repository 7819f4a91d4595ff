"use strict";
const body = document.querySelector("tbody");
const rows = Array.from(body.rows);
const texts = rows.map((row) => row.textContent.toLowerCase());
const tiles = document.querySelectorAll(".tile");
const bars = document.querySelectorAll(".bar");
const headers = document.querySelectorAll("th");
const filter = document.getElementById("filter");
const chosen = document.getElementById("chosen");
const collator = new Intl.Collator("en", { numeric: true });
let tile = tiles[0];
let bar = null;

function refresh() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const inBar = bar && new Set(bar.dataset.rows.split(" "));
  let shown = 0;
  rows.forEach((row, index) => {
    const matches =
      row.dataset.show.split(" ").includes(tile.dataset.show) &&
      (!inBar || inBar.has(String(index))) &&
      words.every((word) => texts[index].includes(word));
    row.hidden = !matches;
    shown += matches;
  });
  for (const each of [...tiles, ...bars]) each.setAttribute("aria-pressed", each === tile || each === bar);
  chosen.hidden = !bar;
  chosen.textContent = bar ? `Debt: ${bar.dataset.label} ×` : "";
  document.getElementById("shown").textContent =
    `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  document.getElementById("nothing").hidden = shown > 0;
}

function choose(newTile, newBar) {
  [tile, bar] = [newTile, newBar];
  refresh();
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headers.forEach((each) => each.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map((row) => {
    const cell = row.cells[header.cellIndex];
    return [cell.dataset.key ?? cell.textContent.trim(), row];
  });
  // Empty cells come last in both directions.
  keyed.sort(([a], [b]) => !a - !b || sign * collator.compare(a, b));
  const sorted = document.createDocumentFragment();
  body.replaceChildren();
  keyed.forEach(([, row]) => sorted.append(row));
  body.append(sorted);
}

filter.addEventListener("input", refresh);
chosen.addEventListener("click", () => choose(tile, null));
tiles.forEach((each) => each.addEventListener("click", () => choose(each, null)));
headers.forEach((each) => each.addEventListener("click", () => sortBy(each)));
bars.forEach((each) => {
  const toggle = () => choose(tiles[0], bar === each ? null : each);
  each.addEventListener("click", toggle);
  each.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  });
});
refresh();
