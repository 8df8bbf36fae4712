// What a reader does to a chart: hover, click, drag to zoom, and the same by keyboard.
// A finger only taps, so a swipe scrolls the page.
function enliven(figure, chart) {
  const NEAR = 14; // pixels from a mark, within which a pointer is on it
  const [canvas, tip, reset, band] = [".canvas", ".tip", ".reset", ".band"].map((part) => figure.querySelector(part));
  let frame, current, dragStart, drawnWidth;
  let zoom = null;

  const shapes = () => [...canvas.querySelectorAll(".mark")].filter((shape) => shape.__data__.hover);

  const pointAt = (shape) => {
    current?.classList.remove("pointed");
    current = shape;
    tip.hidden = !shape;
    canvas.style.cursor = shape?.classList.contains("active") ? "pointer" : "";
    if (!shape) return;
    shape.classList.add("pointed");
    const [first, ...rest] = shape.__data__.hover.split("\n");
    tip.replaceChildren(element("strong", first), ...rest.map((line) => element("div", line)));
    const [box, whole] = [shape, figure].map((each) => each.getBoundingClientRect());
    const left = (box.left + box.right - tip.offsetWidth) / 2 - whole.left;
    const top = box.top > tip.offsetHeight + 50 ? box.top - tip.offsetHeight - 6 : box.bottom + 6;
    tip.style.left = `${Math.max(0, Math.min(left, whole.width - tip.offsetWidth))}px`;
    tip.style.top = `${top - whole.top}px`;
  };

  const draw = () => {
    const pointed = current?.__data__;
    drawnWidth = canvas.clientWidth;
    frame = drawChart(canvas, chart, zoom);
    reset.hidden = !zoom;
    markChoice(canvas);
    pointAt(shapes().find((shape) => shape.__data__ === pointed));
  };

  const zoomTo = (span) => {
    zoom = span;
    draw();
  };

  const activate = (shape) => {
    const mark = shape?.__data__ ?? {};
    if (mark.zooms) zoomTo(mark.x0 <= chart.x.span[0] && mark.x1 >= chart.x.span[1] ? null : [mark.x0, mark.x1]);
    if (mark.link) location.assign(mark.link);
    else if (mark.layer) chooseLayer(mark.layer, canvas);
  };

  const shapeAt = ({ target, clientX: x, clientY: y }) => {
    if (target.__data__?.hover) return target;
    const distance = (shape) => {
      const { left, right, top, bottom } = shape.getBoundingClientRect();
      return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    };
    const nearest = d3.least(shapes(), distance);
    return nearest && distance(nearest) <= NEAR ? nearest : undefined;
  };

  const dragged = (event) => {
    const ends = [dragStart, d3.pointer(event, canvas)[0]].map((x) => Math.max(frame.left, Math.min(x, frame.right)));
    return Math.abs(ends[1] - ends[0]) > NEAR / 2 && d3.extent(ends);
  };

  canvas.addEventListener("pointerdown", (event) => {
    dragStart = chart.zooms && event.pointerType === "mouse" && !event.button ? d3.pointer(event, canvas)[0] : undefined;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    const span = event.buttons && dragged(event);
    band.hidden = !span;
    if (span) {
      canvas.setPointerCapture(event.pointerId);
      Object.assign(band.style, { left: `${span[0]}px`, width: `${span[1] - span[0]}px` });
    }
    pointAt(span ? undefined : shapeAt(event));
  });
  canvas.addEventListener("click", (event) => {
    const span = dragged(event);
    band.hidden = true;
    dragStart = undefined;
    if (span) return zoomTo(span.map(frame.x.invert));
    pointAt(shapeAt(event));
    activate(current);
  });
  canvas.addEventListener("pointerleave", () => pointAt());
  canvas.addEventListener("blur", () => pointAt());
  canvas.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const left = (shape) => shape.__data__.x ?? shape.__data__.x0;
    const all = chart.y.labels ? shapes() : d3.sort(shapes(), (shape) => shape.__data__.y0 ?? 0, left);
    const at = all.indexOf(current ?? all.find((shape) => shape.classList.contains("chosen")));
    const moves = { ArrowRight: at + 1, ArrowLeft: Math.max(at - 1, 0), Home: 0, End: all.length - 1 };
    if (chart.y.labels) Object.assign(moves, { ArrowDown: moves.ArrowRight, ArrowUp: moves.ArrowLeft });
    if (event.key in moves) pointAt(all[moves[event.key]] ?? current);
    else if (event.key === "Enter" || event.key === " ") activate(current);
    else if (event.key === "-" && zoom) zoomTo(null);
    else if (event.key === "+" && chart.zooms) {
      const ends = frame.x.domain();
      const centre = current ? left(current) : d3.mean(ends);
      zoomTo(ends.map((end) => (end + centre) / 2));
    } else return;
    event.preventDefault();
  });
  reset.addEventListener("click", () => {
    zoomTo(null);
    canvas.focus();
  });
  const fit = () => canvas.clientWidth && canvas.clientWidth !== drawnWidth && draw();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(canvas);
  matchMedia("print").addEventListener("change", fit);
  fit();
}

for (const figure of document.querySelectorAll(".chart")) withData(figure, (chart) => enliven(figure, chart));
