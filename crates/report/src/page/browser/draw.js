// Draws the pictures from their counts, at the width that they have on the screen.

const { axes, views } = JSON.parse(document.getElementById("pair-data").textContent);

const FONT = "12px system-ui, sans-serif";
const LINE = 17;
const BLUE = "#0072b2";
const ORANGE = "#d55e00";
const GREY = "#55606d";
const SHADES = 9;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = FONT;
const widthOf = (text) => ruler.measureText(text).width;
const widest = (texts) => Math.max(0, ...texts.map(widthOf));

// Long names often differ only at their ends, so the middle goes.
function fitted(text, room) {
  const characters = [...text];
  let shown = text;
  for (let kept = characters.length - 1; widthOf(shown) > room && kept > 1; kept--) {
    shown = [...characters.slice(0, Math.ceil(kept / 2)), "…", ...characters.slice(-Math.floor(kept / 2))].join("");
  }
  return shown;
}

function shade(share) {
  const mix = (light, dark) => Math.round(light + share * (dark - light));
  return `rgb(${mix(240, 20)},${mix(246, 100)},${mix(252, 170)})`;
}

// An SVG that is filled from the top down. `top` is where the next part starts.
class Canvas {
  constructor(width) {
    this.width = width;
    this.top = 0;
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.svg.style.font = FONT;
    this.svg.style.background = "#fff";
    this.svg.setAttribute("role", "img");
  }

  add(name, attributes) {
    const element = document.createElementNS(this.svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return this.svg.appendChild(element);
  }

  text(x, y, text, attributes = {}) {
    this.add("text", { x, y: y + 4, ...attributes }).textContent = text;
  }

  box(x, y, width, height, fill) {
    this.add("rect", { x, y, width, height, fill, "shape-rendering": "crispEdges" });
  }

  line(points, stroke, width = 1) {
    this.add("polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": width });
  }

  dot(x, y) {
    this.add("circle", { cx: x, cy: y, r: 2, fill: BLUE, opacity: 0.45 });
  }

  // Words across the whole width, on as many lines as they need.
  paragraph(text, attributes = {}) {
    const lines = [];
    for (const word of text.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length > 0 && widthOf(longer) < 0.88 * this.width) lines[lines.length - 1] = longer;
      else lines.push(fitted(word, 0.88 * this.width));
    }
    for (const line of lines) {
      this.text(0, this.top + LINE / 2, line, attributes);
      this.top += LINE;
    }
  }

  // Lines up from the ticks of an axis to `from`, the ticks that have room, and its title.
  axisBelow({ title, ticks }, left, width, from) {
    let free = 0;
    for (const [share, text] of ticks) {
      const [x, half] = [left + share * width, widthOf(text) / 2];
      this.add("line", { x1: x, x2: x, y1: from, y2: this.top + 4, stroke: "#000", opacity: 0.12 });
      const middle = Math.min(x, this.width - half);
      if (middle - half < free) continue;
      this.text(middle, this.top + 12, text, { "text-anchor": "middle" });
      free = middle + half + 8;
    }
    this.line([[left, this.top], [left + width, this.top]], GREY);
    const shown = fitted(title, this.width);
    const middle = Math.min(left + width / 2, this.width - widthOf(shown) / 2);
    this.text(middle, this.top + 29, shown, { "text-anchor": "middle" });
    this.top += 40;
  }

  // A frame with an axis up its left side. It gives the pixels of a share of each axis.
  frame(across, up, height) {
    this.paragraph(up.title);
    const [left, top] = [widest(up.ticks.map(([, text]) => text)) + 8, this.top + 8];
    const width = this.width - left - 6;
    const at = { x: (share) => left + share * width, y: (share) => top + (1 - share) * height };
    for (const [share, text] of up.ticks) {
      this.text(left - 6, at.y(share), text, { "text-anchor": "end" });
      this.line([[left - 4, at.y(share)], [left + width, at.y(share)]], "#e3e7ed");
    }
    this.top = top + height;
    this.axisBelow(across, left, width, top);
    return at;
  }

  // The labels of some lines, each so high. It gives the left edge of the rest, and the top of each line.
  labels(panel, height, share) {
    const left = Math.min(widest(panel.labels), share * this.width) + 8;
    const tops = panel.labels.map((label, index) => {
      if (panel.leftOut > 0 && index === panel.labels.length / 2) {
        this.text(left, this.top + LINE / 2, `… ${panel.leftOut} more`, { fill: GREY });
        this.top += LINE;
      }
      this.text(left - 8, this.top + height / 2, fitted(label, left - 7), { "text-anchor": "end" });
      this.top += height;
      return this.top - height;
    });
    return { left, tops };
  }

  finished(label) {
    this.svg.setAttribute("width", this.width);
    this.svg.setAttribute("height", this.top + 2);
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.top + 2}`);
    this.svg.setAttribute("aria-label", label);
    return this.svg;
  }
}

// Calls back for each row that is drawn singly, with its place among the dots and its line.
function eachDot(panel, draw) {
  [...panel.dots].forEach((letter, row) => letter === "-" || draw(row, letter.charCodeAt(0) - 65));
}

function eachShade(digits, bins, draw) {
  [...digits].forEach((digit, bin) => digit > 0 && draw(bins[bin], shade(digit / SHADES)));
}

const keyOf = (panel) => (panel.dots ? "Dots: single rows." : "Darker: more rows.");

// Numbers against numbers.
function grid(canvas, panel, x, y) {
  const at = canvas.frame(x, y, Math.min(0.7 * canvas.width, 320));
  const columns = panel.bins.map((bin) => x.bins[bin]);
  if (panel.dots) {
    eachDot(panel, (row) => canvas.dot(at.x(x.dots[row]), at.y(y.dots[row])));
  } else {
    columns.forEach(([left, right], index) => {
      eachShade(panel.shades[index], y.bins, ([low, high], fill) => {
        canvas.box(at.x(left), at.y(high), at.x(right) - at.x(left), at.y(low) - at.y(high), fill);
      });
    });
  }
  if (panel.hasCurve) {
    const points = columns.map(([left, right], index) => [at.x((left + right) / 2), at.y(panel.centres[index])]);
    canvas.line(points.filter((_, index) => panel.centres[index] !== null), ORANGE, 2);
  }
  return `${keyOf(panel)}${panel.hasCurve ? ` Line: the ${y.centre}.` : ""}`;
}

// Numbers for each category.
function strips(canvas, panel, x, y) {
  canvas.paragraph(x.title);
  const [height, from] = [Math.max(LINE + 1, Math.min(36, 200 / panel.labels.length)), canvas.top];
  const { left, tops } = canvas.labels(panel, height, 0.33);
  const width = canvas.width - left - widest(panel.texts) - 8;
  const at = (share) => left + share * width;
  canvas.axisBelow(y, left, width, from);
  if (panel.dots) {
    eachDot(panel, (row, line) => canvas.dot(at(y.dots[row]), tops[line] + 4 + ((row * 0.618) % 1) * (height - 8)));
  }
  tops.forEach((top, line) => {
    eachShade(panel.dots ? "" : panel.shades[line], y.bins, ([low, high], fill) => {
      canvas.box(at(low), top + 3, at(high) - at(low), height - 6, fill);
    });
    canvas.box(at(panel.centres[line]) - 1.5, top + 1, 3, height - 2, ORANGE);
    canvas.text(canvas.width, top + height / 2, panel.texts[line], { "text-anchor": "end" });
  });
  return `${keyOf(panel)} Mark and number: the ${y.centre}.`;
}

// The share of one of two categories. The panels of a picture have one scale.
function bars(canvas, panel, x, y, panels) {
  canvas.paragraph(x.title);
  const height = Math.max(LINE + 1, Math.min(30, 200 / panel.labels.length));
  const { left, tops } = canvas.labels(panel, height, 0.42);
  const largest = Math.max(1e-9, ...panels.flatMap(({ shares }) => shares));
  const width = (canvas.width - left - widest(panels.flatMap(({ texts }) => texts)) - 8) / largest;
  tops.forEach((top, line) => {
    canvas.box(left, top + 3, Math.max(1, panel.shares[line] * width), height - 6, BLUE);
    canvas.text(left + panel.shares[line] * width + 5, top + height / 2, panel.texts[line]);
  });
  return `Bars: the share of rows in which ${y.title} is ${panel.category}.`;
}

// The shares of several categories.
function table(canvas, panel, x, y) {
  canvas.paragraph(x.title);
  const height = Math.max(LINE + 1, Math.min(34, 200 / panel.labels.length));
  const { left, tops } = canvas.labels(panel, height, 0.33);
  const width = (canvas.width - left) / panel.heads.length;
  tops.forEach((top, line) => {
    panel.percents[line].forEach((percent, cell) => {
      if (percent === null) return;
      canvas.box(left + cell * width, top, width - 1, height - 1, shade((0.7 * percent) / 100));
      canvas.text(left + (cell + 0.5) * width, top + height / 2, percent || "<1", { "text-anchor": "middle" });
    });
  });
  const isUpright = widest(panel.heads) > width - 4;
  panel.heads.forEach((head, cell) => {
    const [middle, top] = [left + (cell + 0.5) * width, canvas.top + (isUpright ? 4 : 10)];
    const turned = { "text-anchor": "end", transform: `rotate(-90 ${middle} ${top})` };
    canvas.text(middle, top, fitted(head, isUpright ? 110 : width), isUpright ? turned : { "text-anchor": "middle" });
  });
  canvas.top += isUpright ? Math.min(110, widest(panel.heads)) + 8 : LINE + 4;
  return `Columns: ${y.title}. Numbers: the percentage of each line's rows.`;
}

// How two series go together at each lag.
function lags(canvas, panel, x, y) {
  const [reach, largest] = [(panel.scores.length - 1) / 2, Math.max(0.1, ...panel.scores)];
  const ticks = [[0, `−${panel.reach}`], [0.5, "0"], [1, panel.reach]];
  const step = largest < 0.3 ? 5 : 20;
  const heights = [0, 1, 2, 3, 4, 5].map((index) => (index * step) / 100).filter((score) => score <= largest);
  const up = { title: "Score beyond their own pasts", ticks: heights.map((score) => [score / largest, `${score}`]) };
  const at = canvas.frame({ title: `How far ${y.title} is behind ${x.title}`, ticks }, up, 150);
  const points = panel.scores.map((score, index) => [at.x(index / (2 * reach)), at.y(score / largest)]);
  canvas.line(points, BLUE, 2);
  const [cx, cy] = points[reach + panel.lag];
  canvas.add("circle", { cx, cy, r: 4, fill: ORANGE });
  return `Dot: a lead of ${panel.delay}.`;
}

function drawPanel(panel, panels, width) {
  const canvas = new Canvas(width);
  const [x, y] = [axes[panel.x], axes[panel.y]];
  if (panel.title) canvas.paragraph(panel.title, { "font-weight": "bold" });
  const key = { grid, strips, bars, table, lags }[panel.kind](canvas, panel, x, y, panels);
  canvas.paragraph(key, { fill: GREY });
  return canvas.finished(`${y.title} against ${x.title}`);
}

// Fills an element with the panels of a view, as many side by side as fit.
function draw(holder, { panels }) {
  holder.parentElement.classList.toggle("split", panels.length > 1);
  // An element that is not laid out has no width.
  const [room, gap, least, most] = [Math.max(holder.clientWidth, 240), 20, 280, 520];
  const count = Math.max(1, Math.min(panels.length, Math.floor((room + gap) / (least + gap))));
  const width = Math.min(most, Math.floor((room + gap) / count) - gap);
  holder.replaceChildren(...panels.map((panel) => drawPanel(panel, panels, width)));
  if (panels.length === 0) holder.textContent = "Too few rows can be shown for a picture.";
}

// All panels of an element as one SVG file, one below the other.
function asFile(holder) {
  const canvas = new Canvas(holder.firstElementChild.width.baseVal.value);
  for (const panel of holder.children) {
    canvas.svg.appendChild(panel.cloneNode(true)).setAttribute("y", canvas.top);
    canvas.top += panel.height.baseVal.value + 12;
  }
  return new XMLSerializer().serializeToString(canvas.finished(holder.firstElementChild.getAttribute("aria-label")));
}
