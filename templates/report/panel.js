// Shows the layer that the URL names, from the data of reports/html/panel.py.
{
  const panel = document.getElementById("panel");
  const [title, body, previous, next, close] = ["panel-title", "panel-body", "previous", "next", "close"].map((id) =>
    document.getElementById(id),
  );
  const covers = matchMedia("screen and (max-width: 999px)"); // as in panel.css
  let layers; // unpacked when one is first chosen
  let position = -1;

  const partOf = (part, isFolded) => {
    const box = element(part.kind === "loop" ? "details" : "div", "", `part ${part.kind}`);
    const heading = element("h3", part.title);
    if (part.kind === "loop") box.appendChild(element("summary")).append(heading);
    else box.append(heading);
    box.open = !isFolded;
    if (part.caption) box.append(element("p", part.caption));
    const { table, rows, fill } = makeTable(part.grid);
    box.appendChild(element("div", "", "across")).append(table);
    fill(rows.slice(0, part.first ?? rows.length));
    if (part.first && rows.length > part.first) {
      const all = box.appendChild(element("button", `Show all ${rows.length.toLocaleString("en")}`, "more"));
      all.addEventListener("click", () => {
        fill(rows);
        panel.focus({ preventScroll: true });
        all.remove();
      });
    }
    return box;
  };

  const contentsOf = (layer) => {
    const facts = element("dl");
    for (const [label, text] of layer.facts) facts.append(element("dt", label), element("dd", text));
    const hottest = layer.parts.find((part) => part.kind === "loop");
    const parts = layer.parts.map((part) => partOf(part, part !== hottest));
    return [facts, ...parts, ...layer.missing.map((sentence) => element("p", sentence, "missing"))];
  };

  // The page narrows beside the panel, and what the reader chose stays where it was.
  const setOpen = (isOpen) => {
    const top = () => chooser?.getBoundingClientRect().top ?? 0;
    const before = top();
    panel.hidden = !isOpen;
    document.documentElement.classList.toggle("exploring", isOpen);
    shield();
    scrollBy(0, top() - before);
  };

  const shield = () => {
    for (const each of document.body.children) each.inert = each !== panel && !panel.hidden && covers.matches;
  };

  const show = () => {
    const key = chosenLayer();
    if (key === null) {
      if (panel.hidden) return;
      setOpen(false);
      return chooser?.focus({ preventScroll: true });
    }
    if (!layers) return panel.ariaBusy || withData(panel, (data) => ((layers = data), show()));
    position = layers.findIndex((layer) => layer.key === key);
    const layer = layers[position];
    title.textContent = layer?.title ?? "No such layer";
    body.replaceChildren(...(layer ? contentsOf(layer) : [element("p", `This result has no layer ${key}.`)]));
    previous.disabled = position <= 0;
    next.disabled = position === layers.length - 1;
    setOpen(true);
    panel.scrollTop = 0;
    if (!document.activeElement.matches("#panel header :enabled")) panel.focus({ preventScroll: true });
  };

  const shut = () => {
    if (!panel.hidden) location.hash = "op="; // with nothing after #, a browser would scroll to the top
  };

  previous.addEventListener("click", () => chooseLayer(layers[position - 1].key));
  next.addEventListener("click", () => chooseLayer(layers[position + 1].key));
  close.addEventListener("click", shut);
  addEventListener("keydown", (event) => event.key === "Escape" && !event.target.matches("input") && shut());
  addEventListener("hashchange", show);
  covers.addEventListener("change", shield);
  show();
}
