"use strict";

const FIRST_ROWS = 25;
const pairs = JSON.parse(document.getElementById("pair-data").textContent);
const dialog = document.querySelector("dialog");

async function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// All three parts were escaped when the page was made.
async function show({ title, text, picture }) {
  const drawn = picture ? await unpacked(picture) : "To keep the page small, this pair has no picture.";
  document.getElementById("pair-title").innerHTML = title;
  document.getElementById("pair-text").innerHTML = text;
  document.getElementById("pair-picture").innerHTML = drawn;
  if (!dialog.open) dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const chosen = target.closest("[data-pair]");
  if (chosen) show(pairs[chosen.dataset.pair]);
  if (target === dialog) dialog.close();
});

document.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || !event.target.matches("[role=button][data-pair]")) return;
  event.preventDefault();
  show(pairs[event.target.dataset.pair]);
});

// A notebook's frame would follow these links to the notebook itself.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = document.querySelector(link.getAttribute("href"));
    section.tabIndex = -1;
    section.style.outline = "none";
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

for (const link of document.querySelectorAll(".graph [data-pair]")) {
  // A wide, clear copy of the line is easier to hit.
  const wide = link.firstElementChild.cloneNode();
  wide.setAttribute("stroke", "transparent");
  wide.setAttribute("stroke-width", 12);
  link.append(wide);
}

// The heat map is one stop for the tab key, and the arrows move within it.
function steerHeatMap(map) {
  const buttons = map.querySelectorAll("button");
  buttons.forEach((button, index) => (button.tabIndex = index === 0 ? 0 : -1));
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  map.addEventListener("keydown", (event) => {
    if (!(event.key in steps)) return;
    event.preventDefault();
    const [down, across] = steps[event.key];
    let cell = event.target.parentElement;
    do {
      cell = map.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + across];
    } while (cell && !cell.querySelector("button"));
    if (!cell) return;
    event.target.tabIndex = -1;
    cell.firstElementChild.tabIndex = 0;
    cell.firstElementChild.focus();
  });
}

function steerPairs(section) {
  const body = section.querySelector("tbody");
  const [filter, more, status] = ["input", ".more", "[role=status]"].map((part) => section.querySelector(part));
  let limit = FIRST_ROWS;

  function refresh() {
    const words = filter.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const row of body.rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word)) || ++matches > limit;
    }
    more.hidden = matches <= limit;
    status.textContent = `Showing ${Math.min(matches, limit)} of ${matches}`;
  }

  function sort(header) {
    const isNumber = header.classList.contains("n");
    const before = header.getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : isNumber;
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    const order = (a, b) => (isNumber ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent));
    const cell = (row) => row.cells[header.cellIndex];
    body.append(...[...body.rows].sort((a, b) => (isDescending ? -1 : 1) * order(cell(a), cell(b))));
    refresh();
  }

  for (const header of section.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sort(header));
    header.append(button);
  }
  filter.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    limit = Infinity;
    refresh();
  });
  refresh();
}

document.querySelectorAll(".heat").forEach(steerHeatMap);
steerPairs(document.getElementById("pairs"));
