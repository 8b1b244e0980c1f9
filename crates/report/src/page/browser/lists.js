// Lists that can be sorted, filtered, shown whole and saved.

function save(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
}

function button(text, act) {
  const element = document.createElement("button");
  element.textContent = text;
  element.addEventListener("click", act);
  return element;
}

// A spreadsheet would run text that starts like a formula.
function csvField(cell) {
  if (cell.dataset.value !== undefined) return cell.dataset.value && Number(cell.dataset.value);
  const text = cell.textContent.replaceAll("\u00a0", " ").replace(/^\s*[=+\-@]/, "'$&");
  return `"${text.replaceAll('"', '""')}"`;
}

class List {
  // `choose` puts a change into the address.
  constructor(element, choose) {
    this.table = element.querySelector("table");
    this.limit = Number(element.dataset.first);
    this.keeps = () => true;
    this.status = document.createElement("span");
    this.status.setAttribute("role", "status");
    this.more = button("Show all", () => {
      this.limit = Infinity;
      this.refresh();
    });
    this.more.className = "more";
    const title = element.querySelector("[role=region]").getAttribute("aria-label");
    this.key = `sort-${slug(title).toLowerCase()}`;
    this.unsorted = this.rows();
    const footer = element.appendChild(document.createElement("p"));
    footer.className = "footer";
    footer.append(this.status, this.more, button("Save as CSV", () => save(`${slug(title)}.csv`, "text/csv", this.csv())));
    for (const header of this.headers()) {
      header.dataset.heading = header.textContent;
      header.replaceChildren(button(header.textContent, () => choose({ [this.key]: this.nextOrder(header) })));
    }
    this.refresh();
  }

  headers() {
    return [...this.table.tHead.rows[0].cells];
  }

  rows() {
    return [...this.table.tBodies[0].rows];
  }

  refresh() {
    let kept = 0;
    for (const row of this.rows()) row.hidden = !this.keeps(row) || ++kept > this.limit;
    const [shown, all] = [Math.min(kept, this.limit), this.rows().length];
    this.more.hidden = shown === kept;
    this.status.textContent = shown === all ? "" : `Showing ${shown} of ${kept}${kept < all ? ` that match, among ${all}` : ""}.`;
  }

  // An order is the name of a heading, after a minus if it runs down. Numbers first run down, and words up.
  nextOrder(header) {
    const before = header.getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : header.classList.contains("n");
    return `${isDescending ? "-" : ""}${slug(header.textContent)}`;
  }

  sort(order) {
    if (order === (this.order ?? "")) return;
    this.order = order;
    const sign = order.startsWith("-") ? -1 : 1;
    const header = this.headers().find(({ textContent }) => slug(textContent) === order.replace(/^-/, ""));
    this.headers().forEach((other) => other.removeAttribute("aria-sort"));
    const rows = [...this.unsorted];
    if (header) {
      header.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
      const value = (cell) => Number(cell.dataset.value || -Number.MAX_SAFE_INTEGER);
      const compare = (a, b) => (header.classList.contains("n") ? value(a) - value(b) : a.textContent.localeCompare(b.textContent));
      rows.sort((a, b) => sign * compare(a.cells[header.cellIndex], b.cells[header.cellIndex]));
    }
    rows.forEach((row) => this.table.tBodies[0].append(row));
    this.refresh();
  }

  // All rows that the filter keeps. The mark at the start tells a spreadsheet that this is UTF-8.
  csv() {
    const rows = [this.table.tHead.rows[0], ...this.rows().filter(this.keeps)];
    return `\ufeff${rows.map((row) => `${[...row.cells].map(csvField).join(",")}\r\n`).join("")}`;
  }
}
