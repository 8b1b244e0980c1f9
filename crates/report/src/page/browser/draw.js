// Draws each kind of picture, at the width that it has on the screen. A kind returns the words of its key.

const { axes, views, dotsOption } = JSON.parse(document.getElementById("pair-data").textContent);

// Okabe and Ito's, which stay apart for colour-blind readers. Dashes tell the lines apart in grey too.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES = [null, "7 3", "2 3", "10 3 2 3", "4 4", "12 3"];
const [BLUE, ORANGE] = COLOURS;
const LIGHT = "#c4ddf0";
const MUTED = "#b4bcc6";
const CLEAR = "transparent";

// The height of a bar.
const THICKNESS = 16;

function shade(share) {
  const mix = (light, dark) => Math.round(light + share * (dark - light));
  return `rgb(${mix(240, 10)},${mix(246, 90)},${mix(252, 160)})`;
}

const rowDot = (canvas, x, y) => canvas.dot(x, y, 2, BLUE, { opacity: 0.45 });

// A point of a line. Its clear rim makes it easy to hover over.
const point = (canvas, [x, y], colour, tip) => canvas.dot(x, y, 3, colour, { stroke: CLEAR, "stroke-width": 8, "data-tip": tip });

const ENDS = "The ends of an axis mean “or less” and “or more”.";

// Numbers against numbers.
function grid(canvas, drawing, x, y) {
  const at = canvas.frame(x, y);
  const colour = (step) => shade((step + 1) / drawing.steps.length);
  if (x.dots) {
    x.dots.forEach((across, row) => across === null || y.dots[row] === null || rowDot(canvas, at.x(across), at.y(y.dots[row])));
  } else {
    drawing.bins.forEach((bin, column) => {
      [...drawing.shades[column]].forEach((digit, cell) => {
        if (digit === "0") return;
        const [[left, right], [low, high]] = [x.bins[bin], y.bins[cell]];
        const [from, next] = [drawing.steps[digit - 1], drawing.steps[digit]];
        const rows = next ? `${from} to under ${next} rows` : `${from} rows or more`;
        const tip = `${x.name}: ${x.labels[bin]}\n${y.name}: ${y.labels[cell]}\n${rows}`;
        canvas.box(at.x(left), at.y(high), at.x(right) - at.x(left), at.y(low) - at.y(high), colour(digit - 1), tip);
      });
    });
    const swatch = (text, step) => ({ text, draw: (left, middle) => canvas.box(left, middle - 6, 12, 12, colour(step)) });
    canvas.legend("Rows from", drawing.steps.map(swatch), 11);
  }
  const curve = drawing.curve ?? [];
  canvas.line(curve.map(([across, up]) => [at.x(across), at.y(up)]), ORANGE, 2);
  for (const [across, up, label, text] of curve) {
    point(canvas, [at.x(across), at.y(up)], ORANGE, `${x.name}: ${label}\n${drawing.gauge} of ${y.name}: ${text}`);
  }
  return `${curve.length ? `Line: the ${drawing.gauge}. ` : ""}${x.dots ? "Dots: single rows." : ENDS}`;
}

// A number for each group: a bar for a share, or else a mark within the middle half of the rows.
function levels(canvas, drawing, x, y) {
  const { lines, overall, gauge } = drawing;
  const { left, right, from, rows } = canvas.rows(x.name, drawing);
  const width = right - left - widest(lines.map(({ text }) => text), BOLD) - 10;
  const at = (share) => left + share * width;
  [...(drawing.dots ?? "")].forEach((letter, row) => {
    if (letter === "-" || y.dots[row] === null) return;
    const { middle, height } = rows[letter.charCodeAt(0) - 65];
    rowDot(canvas, at(y.dots[row]), middle + (((row * 0.618) % 1) - 0.5) * (height - 8));
  });
  lines.forEach((line, index) => {
    const { middle, height } = rows[index];
    const top = middle - THICKNESS / 2;
    if (gauge === "share") {
      canvas.box(left, top, Math.max(1, at(line.at) - left), THICKNESS, BLUE);
    } else {
      if (line.band && !drawing.dots) canvas.box(at(line.band[0]), top, at(line.band[1]) - at(line.band[0]), THICKNESS, LIGHT);
      canvas.dot(at(line.at), middle, 5, drawing.dots ? INK : BLUE);
    }
    canvas.text(right, middle, line.text, { anchor: "end", font: BOLD });
    const half = line.half ? `\nmiddle half: ${line.half.join(" to ")}` : "";
    canvas.box(0, middle - height / 2, canvas.width, height, CLEAR, `${x.name}: ${line.label}\n${gauge}: ${line.text}${half}\n${line.size} rows`);
  });
  canvas.line([[at(overall.at), from], [at(overall.at), canvas.top]], ORANGE, 1.5, { "stroke-dasharray": "4 3" });
  canvas.axisBelow(drawing.scale, left, width, from);
  const key = [`Dashes: all rows, ${overall.text}.`];
  if (gauge !== "share") key.unshift(`Mark: the ${gauge}.`);
  if (drawing.dots) return [...key, "Small dots: single rows."].join(" ");
  if (lines.some(({ band }) => band)) key.push("Band: the middle half.");
  if (gauge !== "share" && y.labels) key.push(`The extremes count as “${y.labels[0]}” and “${y.labels.at(-1)}”.`);
  if (drawing.hasFewRows && dotsOption) key.push(`${dotsOption} draws each row.`);
  return key.join(" ");
}

// The shares of several categories.
function table(canvas, drawing, x, y) {
  const { left, right, rows } = canvas.rows(x.name, drawing);
  const width = (right - left) / drawing.heads.length;
  drawing.lines.forEach(({ label, size, shares, texts }, line) => {
    const { middle, height } = rows[line];
    shares.forEach((share, cell) => {
      const tip = `${x.name}: ${label}\n${y.name} is ${drawing.heads[cell]} in ${texts[cell]} of ${size} rows`;
      const brief = texts[cell].replace("over ", ">").replace("nearly ", "≈");
      const text = widthOf(brief) > width - 2 ? brief.replace(/^≈(?=\d)|%/g, "") : brief;
      if (share > 0) canvas.box(left + cell * width, middle - height / 2, width - 1, height - 1, shade(0.06 + share / 170));
      if (share > 0) canvas.text(left + (cell + 0.5) * width, middle, text, { anchor: "middle" });
      canvas.box(left + cell * width, middle - height / 2, width, height, CLEAR, tip);
    });
  });
  const isUpright = widest(drawing.heads.flatMap((head) => head.split(" "))) > width - 4;
  const heads = drawing.heads.map((head) => (isUpright ? [head] : wrapped(head, width - 4)));
  const height = isUpright ? widest(drawing.heads) + 4 : Math.max(...heads.map(({ length }) => length)) * LINE;
  heads.forEach((head, cell) => {
    const [middle, top] = [left + (cell + 0.5) * width, canvas.top + 4];
    if (isUpright) canvas.text(middle, top, head[0], { anchor: "end", transform: `rotate(-90 ${middle} ${top})` });
    else canvas.block(middle, top + (head.length * LINE) / 2, head, { anchor: "middle" });
  });
  canvas.top += height + 6;
  canvas.paragraph(y.name, { anchor: "middle" });
  return `Numbers: the percentage of each line's rows. Darker is more${dotsOption ? ", and blank is one row or none" : ""}.`;
}

// Several courses on one scale. Numbers run across, and categories down.
function lines(canvas, drawing, x) {
  const named = drawing.courses.filter(({ isMuted }) => !isMuted);
  const muted = drawing.courses.filter(({ isMuted }) => isMuted);
  const look = (course) => {
    if (course.isMuted) return { colour: MUTED, width: 1.2 };
    if (course.isOverall) return { colour: INK, width: 3 };
    const index = named.indexOf(course) % COLOURS.length;
    return { colour: COLOURS[index], width: 2.2, dashes: DASHES[index] };
  };
  const stroke = (points, { colour, width, dashes }, tip) => canvas.line(points, colour, width, { "stroke-dasharray": dashes, "data-tip": tip });
  const entry = (course, text) => ({ text, draw: (left, middle) => stroke([[left, middle], [left + 22, middle]], look(course)) });
  const entries = named.map((course) => entry(course, course.name));
  if (muted.length) entries.push(entry(muted[0], `${muted.length} ${muted.length === 1 ? "other" : "others"}`));
  if (drawing.legend) canvas.legend(`${drawing.legend}:`, entries, 22);

  let place;
  if (drawing.across) {
    const at = canvas.frame(drawing.across, drawing.scale);
    place = (index, share) => [at.x(drawing.lines[index].at), at.y(share)];
  } else {
    const { left, from, rows } = canvas.rows(x.name, drawing);
    const width = canvas.width - left - 12;
    canvas.axisBelow(drawing.scale, left, width, from);
    place = (index, share) => [left + share * width, rows[index].middle];
  }
  const each = (course, pick) => course.points.flatMap((own, index) => (own && pick(own) != null ? [place(index, pick(own))] : []));
  for (const course of named) {
    const [low, high] = [0, 1].map((end) => each(course, ({ band }) => band?.[end]));
    canvas.add("polygon", { points: [...low, ...high.reverse()].join(" "), fill: look(course).colour, opacity: 0.13 });
  }
  for (const course of [...muted, ...named]) {
    stroke(each(course, ({ at }) => at), look(course), course.name || null);
    course.points.forEach((own, index) => {
      if (!own?.text) return;
      const facts = [drawing.legend && `${drawing.legend}: ${course.name}`, `${x.name}: ${drawing.lines[index].label}`];
      facts.push(`${drawing.gauge ?? "share"}: ${own.text}`, own.size && `${own.size} rows`);
      point(canvas, place(index, own.at), look(course).colour, facts.filter(Boolean).join("\n"));
    });
  }
  const key = [];
  if (drawing.gauge && drawing.gauge !== "share") key.push(`Line: the ${drawing.gauge}.`);
  if (named.some(({ points }) => points.some((own) => own?.band))) key.push("Band: the middle half.");
  if (drawing.across) key.push(ENDS);
  if (!drawing.legend && dotsOption) key.push(`The rows are few, so they are drawn as groups; ${dotsOption} draws each row.`);
  return key.join(" ");
}

// The share of each table's rows in each category, as bars side by side.
function pairedBars(canvas, drawing, x) {
  const swatch = ({ name }, index) => ({ text: name, draw: (left, middle) => canvas.box(left, middle - 6, 12, 12, [MUTED, BLUE][index]) });
  canvas.legend(`${drawing.legend}:`, drawing.courses.map(swatch), 12);
  const { left, from, rows } = canvas.rows(x.name, drawing, 2 * LINE + 4);
  const width = canvas.width - left - widest(drawing.courses.flatMap(({ points }) => points.map(({ text }) => text))) - 8;
  drawing.courses.forEach(({ name, points }, index) => {
    points.forEach(({ at, text }, line) => {
      const top = rows[line].middle + (index - 1) * (LINE - 1);
      const tip = `${drawing.legend}: ${name}\n${x.name}: ${drawing.lines[line].label}\nshare: ${text}`;
      canvas.box(left, top, Math.max(1, at * width), LINE - 2, [MUTED, BLUE][index], tip);
      canvas.text(left + at * width + 5, top + LINE / 2 - 1, text);
    });
  });
  canvas.axisBelow(drawing.scale, left, width, from);
  return "";
}

// Findings by their size. On a narrow screen each name stands above its bar.
function ranking(canvas, { bars, scale, zero, key }) {
  const isNarrow = canvas.width < 520;
  const names = Math.max(widest(bars.map(({ name }) => name), BOLD), widest(bars.map(({ detail }) => detail)));
  const left = isNarrow ? 8 : Math.min(names, 0.42 * canvas.width) + 16;
  const room = isNarrow ? canvas.width : left - 15;
  const width = canvas.width - left - widest(bars.map(({ text }) => text), BOLD) - 16;
  const at = (share) => left + share * width;
  const gap = isNarrow ? 4 : Math.max(8, Math.min(40, 240 / bars.length - 2 * LINE));
  for (const bar of bars) {
    // A few bars get more room, as a long list would.
    canvas.top += gap / 2;
    const from = canvas.top;
    const name = wrapped(bar.name, room, BOLD);
    const detail = bar.detail ? wrapped(bar.detail, room) : [];
    [...name, ...detail].forEach((line, index) => {
      canvas.text(0, from + (index + 0.5) * LINE, line, index < name.length ? { font: BOLD } : { fill: GREY });
    });
    const words = (name.length + detail.length) * LINE;
    const middle = isNarrow ? from + words + 11 : from + words / 2;
    canvas.top += words + (isNarrow ? 22 : 0) + gap / 2;
    canvas.box(at(zero), middle - THICKNESS / 2, at(bar.at) - at(zero), THICKNESS, bar.isWarning ? ORANGE : "#4a9bd1");
    if (bar.interval) canvas.line(bar.interval.map((end) => [at(end), middle]), INK, 1.5);
    // An arrow head says that an interval goes on.
    bar.isCut?.forEach((isCut, end) => {
      const [tip, back] = [at(bar.interval[end]), end ? -5 : 5];
      if (isCut) canvas.line([[tip + back, middle - 4], [tip, middle], [tip + back, middle + 4]], INK, 1.5);
    });
    if (bar.ring !== null) canvas.dot(at(bar.ring), middle, 4, "#fff", { stroke: INK, "stroke-width": 1.3 });
    canvas.text(canvas.width, middle, bar.text, { font: BOLD, anchor: "end" });
    const tip = [bar.name, bar.detail, bar.text, bar.tip].filter(Boolean).join("\n");
    canvas.box(0, from, canvas.width, canvas.top - from, CLEAR, tip).dataset.pair = bar.view;
  }
  canvas.axisBelow(scale, left, width, isNarrow ? canvas.top : 0);
  return key;
}

// The words of some HTML that the page has escaped.
const plain = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;

// Adds the picture of a view to a canvas, and gives the SVG.
function paint(canvas, { title, drawing }) {
  const [x, y] = [drawing.x, drawing.y].map((place) => (drawing.axes ?? axes)[place]);
  const key = { grid, levels, table, lines, pairedBars, ranking }[drawing.kind](canvas, drawing, x, y);
  if (key) canvas.paragraph(key, { fill: GREY });
  return canvas.finished(plain(title));
}

// Fills an element with the picture of a view.
function draw(holder, view) {
  // An element that is not laid out has no width.
  const width = Math.max(holder.clientWidth, 240);
  const hint = dotsOption ? ` ${dotsOption} draws each row.` : "";
  holder.replaceChildren(view.drawing ? paint(new Canvas(width), view) : `Too few rows can be shown for a picture.${hint}`);
}
