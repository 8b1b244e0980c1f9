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
  constructor(element) {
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
    const footer = element.appendChild(document.createElement("p"));
    footer.className = "footer";
    footer.append(this.status, this.more, button("Save as CSV", () => save(`${title}.csv`, "text/csv", this.csv())));
    for (const header of this.table.tHead.rows[0].cells) {
      header.replaceChildren(button(header.textContent, () => this.sort(header)));
    }
    this.refresh();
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

  sort(header) {
    const isNumber = header.classList.contains("n");
    const before = header.getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : isNumber;
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    const value = (cell) => Number(cell.dataset.value || -Number.MAX_SAFE_INTEGER);
    const order = (a, b) => (isNumber ? value(a) - value(b) : a.textContent.localeCompare(b.textContent));
    const cell = (row) => row.cells[header.cellIndex];
    for (const row of this.rows().sort((a, b) => (isDescending ? -1 : 1) * order(cell(a), cell(b)))) {
      this.table.tBodies[0].append(row);
    }
    this.refresh();
  }

  // All rows that the filter keeps. The mark at the start tells a spreadsheet that this is UTF-8.
  csv() {
    const rows = [this.table.tHead.rows[0], ...this.rows().filter(this.keeps)];
    return `\ufeff${rows.map((row) => `${[...row.cells].map(csvField).join(",")}\r\n`).join("")}`;
  }
}
