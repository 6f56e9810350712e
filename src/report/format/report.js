"use strict";

// Numbers sort before text, and empty cells last in either direction.
function compareCells(a, b, direction) {
  const kind = (cell) => (cell.textContent === "" ? 2 : "number" in cell.dataset ? 0 : 1);
  if (kind(a) !== kind(b)) return kind(a) - kind(b);
  if (kind(a) === 0) return direction * (a.dataset.number - b.dataset.number);
  return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

function sortBy(table, header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  header.ariaSort = direction === 1 ? "ascending" : "descending";
  const body = table.tBodies[0];
  const cell = (row) => row.cells[header.cellIndex];
  body.append(...[...body.rows].sort((a, b) => compareCells(cell(a), cell(b), direction)));
}

// A row stays if it fits every word. `column=value` asks for a whole cell; any other word, for part of one.
function filterBy(table, query) {
  const plain = (text) => text.toLowerCase().replaceAll(",", "");
  const headings = [...table.tHead.rows[0].cells].map((header) => plain(header.textContent));
  const tests = plain(query).replace(/\s*=\s*/g, "=").split(/\s+/).map((word) => {
    const [name, ...value] = word.split("=");
    const column = value.length > 0 ? headings.indexOf(name) : -1;
    return (cells) => (column >= 0 ? cells[column] === value.join("=") : cells.some((cell) => cell.includes(word)));
  });
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const cells = [...row.cells].map((cell) => plain(cell.textContent));
    row.hidden = !tests.every((test) => test(cells));
  }
  return `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

for (const box of document.querySelectorAll(".table")) {
  const table = box.querySelector("table");
  for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(table, header));
  box.querySelector("input")?.addEventListener("input", (event) => {
    box.querySelector("output").value = filterBy(table, event.target.value);
  });
}
