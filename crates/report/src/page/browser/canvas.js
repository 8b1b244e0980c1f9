// An SVG that is filled from the top down, with text that breaks into lines and is never cut.

const FONT = "12px system-ui, sans-serif";
const BOLD = `600 13px system-ui, sans-serif`;
const LINE = 16;
const INK = "#1b1f24";
const GREY = "#55606d";
const RULE = "#e3e7ed";

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font = FONT) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

const widest = (texts, font) => Math.max(0, ...texts.map((text) => widthOf(text, font)));

// A text breaks between its words, and within one only if that is wider than the room.
function wrapped(text, room, font) {
  const lines = [""];
  for (const word of text.split(/(?<=[\s_/…])/)) {
    const pieces = widthOf(word.trimEnd(), font) > room ? [...word] : [word];
    for (const piece of pieces) {
      const isFull = lines.at(-1) && widthOf((lines.at(-1) + piece).trimEnd(), font) > room;
      lines.push(isFull ? piece : lines.pop() + piece);
    }
  }
  return lines;
}

// `top` is where the next part starts.
class Canvas {
  constructor(width) {
    this.width = width;
    this.top = 0;
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.svg.style.font = FONT;
    this.svg.style.background = "#fff";
    this.svg.setAttribute("fill", INK);
    this.svg.setAttribute("role", "img");
  }

  add(name, attributes) {
    const element = document.createElementNS(this.svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined && value !== null) element.setAttribute(key, value);
    }
    return this.svg.appendChild(element);
  }

  // `y` is the middle of the line.
  text(x, y, text, { font, anchor, fill, transform } = {}) {
    const style = font && `font:${font}`;
    this.add("text", { x, y: y + 4, "text-anchor": anchor, fill, style, transform }).textContent = text;
  }

  // Some lines around the middle `y`.
  block(x, y, lines, look) {
    lines.forEach((line, index) => this.text(x, y + (index - (lines.length - 1) / 2) * LINE, line, look));
  }

  box(x, y, width, height, fill, tip) {
    return this.add("rect", { x, y, width: Math.max(0, width), height, fill, "data-tip": tip, "shape-rendering": "crispEdges" });
  }

  line(points, stroke, width = 1, attributes = {}) {
    this.add("polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": width, ...attributes });
  }

  dot(cx, cy, r, fill, attributes = {}) {
    this.add("circle", { cx, cy, r, fill, ...attributes });
  }

  // Words across the whole width.
  paragraph(text, look = {}) {
    for (const line of wrapped(text, this.width - 2, look.font)) {
      this.text(look.anchor ? this.width / 2 : 0, this.top + LINE / 2, line, look);
      this.top += LINE;
    }
  }

  // A key. Each entry has a text, and a function that draws its mark of `mark` pixels at a point.
  legend(title, entries, mark = 18) {
    let left = widthOf(title) + 8;
    this.paragraph(title);
    this.top -= LINE;
    for (const { text, draw } of entries) {
      const lines = wrapped(text, this.width - mark - 6);
      if (left + mark + 4 + widest(lines) > this.width) {
        left = 0;
        this.top += LINE;
      }
      draw(left, this.top + LINE / 2);
      lines.forEach((line, index) => this.text(left + mark + 4, this.top + (index + 0.5) * LINE, line));
      this.top += (lines.length - 1) * LINE;
      left += mark + widest(lines) + 14;
    }
    this.top += LINE + 4;
  }

  // Rules up from the ticks of an axis to `from`, the ticks that have room, and its title.
  axisBelow({ title, ticks }, left, width, from) {
    const spacing = ticks.length > 1 ? (width * (ticks.at(-1)[0] - ticks[0][0])) / (ticks.length - 1) : width;
    const stride = Math.ceil((widest(ticks.map(([, text]) => text)) + 6) / spacing);
    ticks.forEach(([share, text], index) => {
      const [x, half] = [left + share * width, widthOf(text) / 2];
      this.svg.prepend(this.add("line", { x1: x, x2: x, y1: from, y2: this.top + 4, stroke: RULE }));
      const middle = Math.max(half, Math.min(x, this.width - half));
      if (index % stride === 0) this.text(middle, this.top + 12, text, { anchor: "middle", fill: GREY });
    });
    this.line([[left, this.top], [left + width, this.top]], GREY);
    this.top += 22;
    this.paragraph(title, { anchor: "middle" });
    this.top += 4;
  }

  // A frame with an axis up its left side. It gives the pixels of a share of each axis.
  frame(across, up, height = Math.min(0.58 * this.width, 260)) {
    this.paragraph(up.title);
    const [left, top] = [widest(up.ticks.map(([, text]) => text)) + 8, this.top + 8];
    const width = this.width - left - 6;
    const at = { x: (share) => left + share * width, y: (share) => top + (1 - share) * height };
    for (const [share, text] of up.ticks) {
      this.text(left - 6, at.y(share), text, { anchor: "end", fill: GREY });
      this.line([[left - 4, at.y(share)], [left + width, at.y(share)]], RULE);
    }
    this.top = top + height;
    this.axisBelow(across, left, width, top);
    return at;
  }

  // The labels of some lines down the left side, and their sizes down the right. It gives the room between
  // them, and the middle and the height of each line.
  rows(title, { lines, leftOut }, least = 0) {
    const sizes = widest(lines.map(({ size }) => size ?? ""));
    const right = this.width - (sizes && sizes + 10);
    const left = Math.min(widest(lines.map(({ label }) => label)), 0.34 * this.width) + 9;
    const heading = wrapped(title, right);
    this.top += heading.length * LINE;
    this.block(0, this.top - (heading.length * LINE) / 2, heading);
    if (sizes) this.text(this.width, this.top - LINE / 2, "rows", { anchor: "end", fill: GREY });
    const from = this.top;
    const rows = lines.map(({ label, size }, index) => {
      if (leftOut > 0 && index === lines.length / 2) {
        this.text(left, this.top + LINE / 2, `… ${leftOut} more`, { fill: GREY });
        this.top += LINE;
      }
      const text = wrapped(label, left - 8);
      const height = Math.max(least, text.length * LINE + 4, Math.min(54, 170 / lines.length));
      const middle = this.top + height / 2;
      this.block(left - 8, middle, text, { anchor: "end" });
      if (size) this.text(this.width, middle, size, { anchor: "end", fill: GREY });
      this.top += height;
      return { middle, height };
    });
    return { left, right, from, rows };
  }

  finished(label) {
    this.svg.setAttribute("width", this.width);
    this.svg.setAttribute("height", this.top + 2);
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.top + 2}`);
    this.svg.setAttribute("aria-label", label);
    return this.svg;
  }
}
