// Sorts, filters and totals each table of the page.
{
  const BATCH = 200; // sorting, filtering and totals cover every row, but only so many are laid out at once
  const callers = JSON.parse(document.querySelector("main").dataset.callers);
  const collator = new Intl.Collator("en", { numeric: true });
  const counted = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });
  const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(share < 0.9995 ? 1 : 0)}%`);
  const withCallers = (key) => (key ? [key, ...withCallers(callers[key])] : []);

  // A table is as the reader left it after Back, Forward or a reload. A sandboxed frame has no storage.
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const stored = (name, state) => {
    try {
      if (state) sessionStorage.setItem(name, JSON.stringify(state));
      return isReturn ? JSON.parse(sessionStorage.getItem(name)) : null;
    } catch {
      return null;
    }
  };

  // "#7" finds layer 7 and what it calls, and not 17 or 70. Any other word may be part of any cell.
  const matches = (row, word) => {
    const texts = row.map((cell) => cell.text.toLowerCase());
    if (!/^#\d/.test(word)) return texts.some((text) => text.includes(word));
    const keys = withCallers(layerOf(row));
    const [number] = texts[0].split(" ");
    return keys.includes(word.slice(1)) || number === word || number === word.slice(1);
  };

  // A caller's count includes what it calls, so such a row adds nothing when its caller is there.
  const totalLine = (columns, rows) => {
    const present = new Set(rows.map(layerOf));
    const outermost = rows.filter((row) => !withCallers(callers[layerOf(row)]).some((key) => present.has(key)));
    const line = element("tr");
    const wordsAt = columns.findIndex((column) => !column.numeric);
    columns.forEach((column, at) => {
      const cells = column.summed ? outermost.map((row) => row[at]).filter((cell) => cell.value !== null) : [];
      const sum = cells.reduce((total, cell) => total + cell.value, 0);
      const sign = sum > 0 && cells.some((cell) => cell.text.startsWith("+")) ? "+" : "";
      const total = cells.length ? sign + (cells[0].style === "share" ? percent : counted)(sum) : "";
      line.append(element("td", at === wordsAt ? "Total" : total, classesOf(column)));
    });
    return line;
  };

  const menuOf = (title, texts) => {
    const menu = Object.assign(element("select"), { ariaLabel: `Keep only one ${title.toLowerCase()}` });
    const choices = [...new Set(texts)].filter(Boolean).sort(collator.compare);
    menu.append(new Option(`Any ${title.toLowerCase()}`, ""), ...choices.map((text) => new Option(text, text)));
    menu.setAttribute("autocomplete", "off");
    menu.hidden = choices.length < 2;
    return menu;
  };

  const setUp = (grid, data) => {
    const { table, headers, columns, rows, fill } = makeTable(data);
    const [scroll, filter, more] = [".scroll", "input", ".more"].map((part) => grid.querySelector(part));
    scroll.append(table);
    if (!filter) return fill(rows);

    const name = `kbench ${location.pathname} ${grid.closest("section").id}`;
    const state = stored(name) ?? { words: "", picks: {}, sort: null };
    const picked = [...columns.keys()].filter((at) => columns[at].picked);
    let found;
    let limit = BATCH;

    const layOut = () => {
      fill(found.slice(0, limit));
      more.hidden = found.length <= limit;
      grid.querySelector("output").value =
        `${counted(found.length)} of ${counted(rows.length)} rows` + (more.hidden ? "" : `, the first ${counted(limit)} shown`);
    };

    const order = (first, second) => {
      const [at, direction] = state.sort;
      const [a, b] = [first[at], second[at]];
      if (!a.text || !b.text) return !a.text - !b.text; // empty cells go last in both orders
      const isCount = columns[at].numeric && a.value !== null && b.value !== null;
      return (direction === "descending" ? -1 : 1) * (isCount ? a.value - b.value : collator.compare(a.text, b.text));
    };

    const update = () => {
      const words = state.words.toLowerCase().split(/\s+/).filter(Boolean);
      found = rows.filter((row) => picked.every((at) => !state.picks[at] || row[at].text === state.picks[at]));
      found = found.filter((row) => words.every((word) => matches(row, word)));
      if (columns[state.sort?.[0]]) found.sort(order);
      headers.forEach((header, at) => (header.ariaSort = at === state.sort?.[0] ? state.sort[1] : null));
      if (columns.some((column) => column.summed)) table.createTFoot().replaceChildren(totalLine(columns, found));
      limit = BATCH;
      layOut();
      if (scroll.dataset.isReady) scroll.scrollTop = 0; // before that it would cost a layout of the page
      stored(name, state);
    };

    // Brings the chosen layer's first row into view, within the table's own scrolling.
    const reveal = () => {
      const at = chosenLayer() ? found.findIndex((row) => layerOf(row) === chosenLayer()) : -1;
      if (at < 0 || grid.contains(chooser) || grid.closest("details:not([open])")) return;
      if (at >= limit) {
        limit = Math.ceil((at + 1) / BATCH) * BATCH;
        layOut();
      }
      scroll.scrollTop = table.tBodies[0].rows[at].offsetTop - scroll.clientHeight / 3;
    };

    headers.forEach((header, at) => {
      header.replaceChildren(Object.assign(element("button", header.textContent), { type: "button" }));
      header.addEventListener("click", () => {
        const descending = header.ariaSort ? header.ariaSort === "ascending" : columns[at].numeric && at > 0;
        state.sort = [at, descending ? "descending" : "ascending"];
        update();
      });
    });
    for (const at of picked) {
      const menu = menuOf(columns[at].title, rows.map((row) => row[at].text));
      menu.value = state.picks[at] ?? "";
      state.picks[at] = menu.value ||= ""; // the page may have been made again since
      menu.addEventListener("change", () => {
        state.picks[at] = menu.value;
        update();
      });
      filter.after(menu);
    }
    filter.value ||= state.words;
    state.words = filter.value;
    filter.addEventListener("input", () => {
      state.words = filter.value;
      update();
    });
    more.addEventListener("click", () => {
      limit += BATCH;
      layOut();
    });
    addEventListener("hashchange", reveal);
    update();
    scroll.dataset.isReady = "true";
    reveal();
  };

  for (const grid of document.querySelectorAll(".grid")) withData(grid, (data) => setUp(grid, data));
}
