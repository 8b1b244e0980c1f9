// The address holds what is chosen, so that it can be sent on and Back works.

const lists = new Map([...document.querySelectorAll(".list")].map((element) => [element, new List(element, choose)]));

// The page of two tables has no list of pairs.
const pairs = document.getElementById("pairs");
const [column, filter] = ["select", "input"].map((name) => pairs?.querySelector(name));

const chosen = () => new URLSearchParams(location.hash.slice(1));

function choose(changes) {
  const address = chosen();
  for (const [key, value] of Object.entries(changes)) address.set(key, value);
  // An empty address would scroll to the top.
  location.hash = new URLSearchParams([...address].filter(([, value]) => value)).toString() || "all";
  follow();
}

// The filter looks at the names of a pair alone. A whole name stands for its column, and for no longer one.
function filterPairs() {
  const text = filter.value.trim().toLowerCase();
  const named = [...column.options].find((option) => option.value && option.text.toLowerCase() === text);
  const places = [column.value, named?.value].filter(Boolean);
  const words = named ? [] : text.split(/\s+/);
  const list = lists.get(pairs.querySelector(".list"));
  list.keeps = (row) => {
    const names = [...row.cells[0].querySelectorAll("bdi")].map((name) => name.textContent.toLowerCase()).join(" ");
    return places.every((place) => row.dataset.columns.split(" ").includes(place)) && words.every((word) => names.includes(word));
  };
  list.refresh();
}

function follow() {
  const address = chosen();
  lists.forEach((list) => list.sort(address.get(list.key) ?? ""));
  if (pairs) {
    column.value = address.get("column") ?? "";
    filter.value = address.get("filter") ?? "";
    filterPairs();
  }
  if (Object.hasOwn(views, address.get("view"))) show(views[address.get("view")]);
  else dialog.close();
}

// The line nearest to a click. Where lines cross, it is the one whose middle is nearest.
function nearestLink(graph, { clientX, clientY }) {
  const point = new DOMPoint(clientX, clientY).matrixTransform(graph.getScreenCTM().inverse());
  let best = { distance: 10, link: null };
  for (const leg of graph.querySelectorAll("[data-pair] line")) {
    const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((end) => leg[end].baseVal.value);
    const along = ((point.x - x1) * (x2 - x1) + (point.y - y1) * (y2 - y1)) / Math.hypot(x2 - x1, y2 - y1) ** 2;
    const away = (share) => Math.hypot(x1 + share * (x2 - x1) - point.x, y1 + share * (y2 - y1) - point.y);
    const distance = Math.min(away(Math.max(0, Math.min(1, along))), leg.previousElementSibling ? Infinity : away(0.5) - 6);
    if (distance < best.distance) best = { distance, link: leg.parentElement };
  }
  return best.link;
}

document.addEventListener("click", (event) => {
  const [name, graph] = ["[data-column]", ".graph svg"].map((kind) => event.target.closest(kind));
  if (name) {
    choose({ column: name.dataset.column, filter: "" });
    return pairs.scrollIntoView();
  }
  const opener = (graph && nearestLink(graph, event)) || event.target.closest("[data-pair]");
  if (opener) choose({ view: opener.dataset.pair });
});

document.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || !event.target.matches("[role=button][data-pair]")) return;
  event.preventDefault();
  choose({ view: event.target.dataset.pair });
});

dialog.addEventListener("click", (event) => {
  if (isClosing(event)) choose({ view: "" });
  if (event.target.id === "save") savePicture(views[chosen().get("view")]);
});
dialog.addEventListener("cancel", () => choose({ view: "" }));

column?.addEventListener("change", () => choose({ column: column.value, filter: filter.value }));
filter?.addEventListener("input", filterPairs);
filter?.addEventListener("change", () => choose({ filter: filter.value }));
addEventListener("hashchange", follow);

// The navigation marks the section that is in view.
const links = [...document.querySelectorAll("nav a")];
function markSection() {
  const hasBegun = (link) => document.querySelector(link.getAttribute("href")).getBoundingClientRect().top < innerHeight / 3;
  const current = links.findLast(hasBegun) ?? links[0];
  if (current.hasAttribute("aria-current")) return;
  links.forEach((link) => link.removeAttribute("aria-current"));
  current.setAttribute("aria-current", "location");
  current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
}
addEventListener("scroll", markSection);

// A notebook's frame would follow these links to the notebook itself.
for (const link of links) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = document.querySelector(link.getAttribute("href"));
    section.tabIndex = -1;
    section.style.outline = "none";
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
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
document.querySelectorAll(".heat").forEach(steerHeatMap);

for (const part of document.querySelectorAll(".scroll")) {
  const hint = document.createElement("p");
  hint.className = "hint sideways";
  hint.textContent = "Scroll sideways for more →";
  part.before(hint);
  const observer = new ResizeObserver(() => requestAnimationFrame(() => (hint.hidden = part.scrollWidth <= part.clientWidth + 1)));
  [part, part.firstElementChild].forEach((element) => observer.observe(element));
}

// A card with more lines would leave most of its neighbours empty, so it gets a row of its own.
const TALL = 12;
for (const holder of document.querySelectorAll(".cards [data-picture]")) {
  const { lines = [], across } = views[holder.dataset.picture].drawing ?? {};
  holder.parentElement.classList.toggle("tall", !across && lines.length > TALL);
}

function drawFigures() {
  for (const holder of document.querySelectorAll("[data-picture]")) draw(holder, views[holder.dataset.picture]);
  if (dialog.open) draw(picture, views[chosen().get("view")]);
}
addEventListener("resize", drawFigures);

// Pictures that were drawn for the screen would shrink on paper.
for (const kind of ["beforeprint", "afterprint"]) {
  addEventListener(kind, () => {
    document.body.classList.toggle("paper", kind === "beforeprint");
    drawFigures();
  });
}

drawFigures();
markSection();
follow();
const sorted = [...lists].find(([, list]) => list.order)?.[0];
if (!dialog.open) (column?.value || filter?.value ? pairs : sorted?.closest("section"))?.scrollIntoView();
