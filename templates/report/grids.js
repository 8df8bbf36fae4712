// Fills, sorts and filters each table. A cell is [text, value, style].
for (const grid of document.querySelectorAll(".grid")) {
  const BATCH = 500; // sorting and filtering cover every row, but only so many are laid out at once
  const rows = JSON.parse(grid.querySelector("script").textContent);
  const headers = [...grid.querySelectorAll("th")];
  const numeric = headers.map((header) => header.classList.contains("number"));
  const filter = grid.querySelector("input");
  const more = grid.querySelector(".more");
  const shares = rows.flat().filter((cell) => cell[2] === "share");
  const largestShare = shares.reduce((largest, cell) => Math.max(largest, cell[1]), 0);
  let limit = BATCH;

  const addRow = (body, row) => {
    const line = body.insertRow();
    row.forEach(([text, value, style, , link], column) => {
      const cell = line.insertCell();
      cell.append(link ? Object.assign(element("a", text), { href: link }) : text);
      cell.className = numeric[column] ? `number ${style}` : style;
      if (style === "share") cell.style.setProperty("--share", `${(100 * value) / largestShare}%`);
      if (style === "name") cell.title = text;
    });
  };

  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => {
      const text = row.map((cell) => cell[0]).join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const shown = found.slice(0, limit);
    const body = document.createElement("tbody");
    shown.forEach((row) => addRow(body, row));
    grid.querySelector("tbody").replaceWith(body);
    more.hidden = shown.length === found.length;
    const [matching, all] = [found, rows].map((list) => list.length.toLocaleString("en"));
    grid.querySelector("output").value =
      `${matching} of ${all} rows` + (more.hidden ? "" : `, the first ${limit} shown`);
  };

  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const order = header.getAttribute("aria-sort");
      const descending = order ? order === "ascending" : numeric[column] && column > 0;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const collator = new Intl.Collator("en", { numeric: true });
      rows.sort((first, second) => {
        const [a, b] = [first[column], second[column]];
        if (!a[0] || !b[0]) return !a[0] - !b[0]; // empty cells go last in both orders
        return (descending ? -1 : 1) * (numeric[column] ? a[1] - b[1] : collator.compare(a[0], b[0]));
      });
      show();
    });
  });
  filter.addEventListener("input", show);
  more.addEventListener("click", () => {
    limit += BATCH;
    show();
  });
  show();
}
