// The viewer, which shows one view over the page and saves its picture, and the values that show on hover.

const dialog = document.querySelector("dialog");
const picture = document.getElementById("pair-picture");

// The width of a saved picture, and its margin.
const SAVED = 680;
const MARGIN = 16;

function show(view) {
  // All three were escaped when the page was made.
  document.getElementById("pair-title").innerHTML = view.title;
  document.getElementById("pair-sentence").innerHTML = view.sentence;
  document.getElementById("pair-text").innerHTML = view.details;
  document.getElementById("save").hidden = !view.drawing;
  if (!dialog.open) dialog.showModal();
  draw(picture, view);
}

// Some words as the name of a file.
const slug = (text) => text.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "").slice(0, 100);

// The file has the title and the sentence of the view, so that it can stand alone.
function savePicture(view) {
  const canvas = new Canvas(SAVED);
  canvas.paragraph(plain(view.title), { font: BOLD });
  canvas.paragraph(plain(view.sentence));
  canvas.top += 8;
  paint(canvas, view);
  canvas.paragraph(document.title, { fill: GREY });
  const svg = canvas.finished(plain(view.title));
  const size = [SAVED + 2 * MARGIN, canvas.top + 2 * MARGIN];
  ["width", "height"].forEach((side, index) => svg.setAttribute(side, size[index]));
  svg.setAttribute("viewBox", [-MARGIN, -MARGIN, ...size].join(" "));
  save(`${slug(plain(view.title)) || "picture"}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(svg));
}

// Only a single click that starts and ends beside the viewer closes it: no drag, and no double click that opened it.
let pressed = null;
dialog.addEventListener("pointerdown", (event) => (pressed = event));
function isClosing(event) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const { clientX, clientY } = event;
  const isBeside = clientX < left || clientX > right || clientY < top || clientY > bottom;
  const hasStayed = pressed && Math.hypot(pressed.clientX - clientX, pressed.clientY - clientY) < 6;
  return event.detail <= 1 && (event.target.id === "close" || (event.target === dialog && hasStayed && isBeside));
}

const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", hidden: true });

// A cell of the heat map and a line of the graph name their pair.
function tipOf(element) {
  const pair = element.closest(":is(.heat, .graph) [data-pair]")?.dataset.pair;
  return element.closest("[data-tip]")?.dataset.tip ?? (pair in views ? plain(views[pair].title) : "");
}

for (const kind of ["pointermove", "pointerdown"]) {
  document.addEventListener(kind, ({ target, clientX, clientY }) => {
    tip.textContent = tipOf(target);
    tip.hidden = !tip.textContent;
    if (tip.hidden) return;
    (dialog.open ? dialog : document.body).append(tip);
    tip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${clientY + tip.offsetHeight + 24 > innerHeight ? clientY - tip.offsetHeight - 10 : clientY + 16}px`;
  });
}
for (const kind of ["scroll", "hashchange"]) addEventListener(kind, () => (tip.hidden = true));
