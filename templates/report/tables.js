// Lays out a grid of reports/blocks.py, for the page and for the panel.
const cellOf = (data) => {
  const [text, value = null, style = "", layer = "", link = ""] = typeof data === "string" ? [data] : data;
  return { text, value, style, layer, link };
};

const layerOf = (row) => row.find((cell) => cell.layer)?.layer;

const classesOf = (column, ...more) => [column.numeric && "number", column.style, ...more].filter(Boolean).join(" ");

// `fill` replaces the table's rows with any of `rows`.
function makeTable(grid) {
  const { columns } = grid;
  const rows = grid.rows.map((row) => row.map(cellOf));
  const shares = rows.flat().filter((cell) => cell.style === "share");
  const largestShare = shares.reduce((largest, cell) => Math.max(largest, cell.value), 0) || 1;
  const nameAt = columns.findIndex((column) => column.style === "layer");
  const table = element("table");
  const headers = columns.map((column) => Object.assign(element("th", column.title, classesOf(column)), { scope: "col" }));
  table.createTHead().insertRow().append(...headers);
  const body = table.createTBody();

  const lineOf = (row) => {
    const line = element("tr");
    if (layerOf(row)) line.dataset.layer = layerOf(row);
    row.forEach(({ text, value, style, layer, link }, at) => {
      const isAcross = row.length < columns.length;
      const cell = line.appendChild(element("td", "", isAcross ? style : classesOf(columns[at], style)));
      const href = layer ? `#op=${layer}` : link;
      cell.append(href ? Object.assign(element("a", text), { href }) : text);
      if (isAcross) cell.colSpan = columns.length;
      if (style === "share") cell.style.setProperty("--share", `${(100 * value) / largestShare}%`);
      if (style === "name" || at === nameAt) cell.title = text;
      if (at === nameAt - 1) cell.dataset.name = row[nameAt].text; // a phone shows it below the type
    });
    return line;
  };

  const fill = (shown) => {
    body.replaceChildren(...shown.map(lineOf));
    markChoice(body);
  };
  return { table, headers, columns, rows, fill };
}
