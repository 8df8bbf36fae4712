// Draws the charts that reports/html/drawing.py describes. Colours are CSS, so a theme needs no redrawing.
const drawChart = (() => {
  const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
  const LINE = 14; // the height of a line of text, in pixels
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });
  const widthOf = (text) => ruler.measureText(text ?? "").width;
  const colourOf = (mark) => mark.colour ?? "var(--series0)";
  const CURVES = { after: d3.curveStepAfter, middle: d3.curveStep };

  // A layer's number says enough, where its type or its name has no room.
  const fittedWords = (text, room) =>
    !text || widthOf(text) <= room ? text : fittedWords(text.slice(0, Math.max(text.lastIndexOf(" "), 0)), room);

  const fitted = (text, room) => {
    if (!text || room < LINE) return "";
    if (widthOf(text) <= room) return text;
    if (/^#[\d/:]+ /.test(text)) return fittedWords(text, room);
    for (let length = Math.min(text.length, Math.floor(room / 4)); length > 2; length--) {
      const start = text.slice(0, length);
      // Part of a number would read as another number.
      if (start.endsWith(" ") || (/[\d,./]/.test(text[length] ?? "") && /[\d,./]$/.test(start))) continue;
      if (widthOf(`${start}…`) <= room) return `${start}…`;
    }
    return "";
  };

  const valuesOf = (mark, name) =>
    mark.points?.map((point) => point[name === "x" ? 0 : 1]) ?? [mark[name], mark[`${name}0`], mark[`${name}1`]];

  const scaleOf = (chart, name) => {
    const axis = chart[name];
    const scale = axis.log ? d3.scaleLog() : d3.scaleLinear();
    if (axis.span) return scale.domain(axis.span);
    if (axis.labels) {
      const ends = [-0.5, axis.labels.length - 0.5];
      return scale.domain(name === "x" ? ends : ends.reverse());
    }
    const values = chart.marks.flatMap((mark) => valuesOf(mark, name));
    const [least = 1, most = 1] = d3.extent(values.filter((value) => !axis.log || value > 0));
    if (axis.log) return scale.domain([least / 1.4, most * 1.4]);
    const [low, high] = [Math.min(least, 0), Math.max(most, 0)];
    return scale.domain([low * 1.06, high * 1.06 || (low ? 0 : 1)]);
  };

  // Gives [value, text] for each tick. `length` is the axis's, and `spacing` the least between ticks.
  const ticksOf = (axis, scale, length, spacing) => {
    if (axis.hidden) return [];
    const most = Math.max(2, Math.floor(length / spacing));
    const [low, high] = d3.extent(scale.domain());
    const thinned = (ticks) => ticks.filter((_, at) => at % Math.ceil(ticks.length / most) === 0);
    if (axis.labels) return thinned([...axis.labels.entries()].filter(([at]) => at >= low && at <= high));
    let values = scale.ticks(most);
    if (axis.log) {
      const exponents = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
      const [round, powers] = [[1, 2, 5], [1]].map((digits) =>
        d3.cross(exponents, digits, (power, digit) => Number(`${digit}e${power}`)).filter((at) => at >= low && at <= high),
      );
      values = thinned(round.length < 2 ? values : round.length > most && powers.length > 1 ? powers : round);
    }
    if (axis.whole) values = values.filter(Number.isInteger);
    const text = (value) => d3.format(Math.abs(value) < 1e4 ? ",.12~f" : ".12~s")(value);
    return values.map((value) => [value, text(value)]);
  };

  const addText = (parent, text, x, y, anchor, kind) =>
    text &&
    parent.append("text").attr("class", kind).attr("x", x).attr("y", y).attr("text-anchor", anchor).text(text);

  // Gives the scales and the edges of the plot.
  const drawAxes = (svg, chart, width, zoom) => {
    const [x, y] = [scaleOf(chart, "x"), scaleOf(chart, "y")];
    if (zoom) x.domain(zoom);
    const top = chart.y.title ? 2 * LINE : 4;
    const bottom = chart.height - (chart.x.hidden ? 2 : chart.x.title ? 3 * LINE : 1.5 * LINE);
    const rows = ticksOf(chart.y, y.range([bottom, top]), bottom - top, chart.y.labels ? LINE : 44);
    const left = rows.length ? Math.min(0.42 * width, d3.max(rows, ([, text]) => widthOf(text)) + 10) : 1;
    const right = width - 1 - d3.max([0, ...chart.marks.map((mark) => (mark.after ? widthOf(mark.after) + 6 : 0))]);
    const spacing = chart.x.labels ? d3.max(chart.x.labels, widthOf) + LINE : 80;
    const rule = (x1, x2, y1, y2, value) =>
      svg.append("path").attr("class", value ? "rule" : "rule zero").attr("d", `M${x1},${y1}L${x2},${y2}`);
    for (const [value, text] of ticksOf(chart.x, x.range([left, right]), right - left, spacing)) {
      if (!chart.y.title) rule(x(value), x(value), top, bottom, value);
      const half = widthOf(text) / 2;
      addText(svg, text, Math.max(half, Math.min(x(value), width - half)), bottom + 12, "middle", "xtick");
    }
    for (const [value, text] of rows) {
      if (!chart.y.labels) rule(left, right, y(value), y(value), value);
      addText(svg, fitted(text, Math.max(left - 8, LINE)), left - 8, y(value), "end", "ytick");
    }
    addText(svg, fitted(chart.x.title, width), width, chart.height - 9, "end", "title");
    addText(svg, fitted(chart.y.title, width), 0, 8, "start", "title");
    return { x, y, left, right, top, bottom };
  };

  // A label that would cover an earlier one is left to the hover text.
  const addLabel = (frame, text, at, y) => {
    if (!text) return;
    const half = widthOf(text) / 2;
    const x = Math.max(frame.left + half, Math.min(at, frame.right - half));
    if (frame.taken.some((other) => Math.abs(other.y - y) < LINE && Math.abs(other.x - x) < half + other.half)) return;
    frame.taken.push({ x, y, half });
    addText(frame.words, text, x, Math.max(y, LINE / 2), "middle", "beside");
  };

  // Each gives the shape that a reader can point at, if there is one in view.
  const KINDS = {
    rect(mark, { x, y, left, right, shapes, words }) {
      if (mark.x0 < mark.x1 ? x(mark.x1) <= left || x(mark.x0) >= right : x(mark.x1) < left || x(mark.x0) > right) return;
      const [start, end] = [Math.max(x(mark.x0), left), Math.min(x(mark.x1), right)];
      const [top, bottom] = d3.extent([y(mark.y0), y(mark.y1)]);
      const middle = (top + bottom) / 2;
      if (bottom - top >= LINE) addText(words, fitted(mark.label, end - start - 6), start + 4, middle, "start", "inside");
      addText(words, mark.after, end + 5, middle, "start", "after");
      const shape = shapes.append("rect").attr("x", start).attr("y", top).style("fill", colourOf(mark));
      shape.attr("width", Math.max(end - start, 0.5)).attr("height", Math.max(bottom - top, 0.5));
      return shape.classed("thin", Math.min(end - start, bottom - top) < 3);
    },
    dot(mark, frame) {
      const [x, y, size] = [frame.x(mark.x), frame.y(mark.y), mark.size ?? 9];
      if (!(x >= frame.left - 1 && x <= frame.right + 1 && Number.isFinite(y))) return;
      addLabel(frame, mark.label, x, y - size / 2 - 8);
      const name = mark.symbol ?? "circle";
      const symbol = d3[`symbol${name[0].toUpperCase()}${name.slice(1)}`];
      const outline = symbol ? d3.symbol(symbol, 0.8 * size * size)() : `M${-size / 2},-1.5h${size}v3h${-size}z`;
      const shape = frame.shapes.append("path").attr("d", outline).attr("transform", `translate(${x},${y})`);
      return shape.style("fill", colourOf(mark));
    },
    line(mark, frame) {
      const { x, y, shapes } = frame;
      const area = d3.area(([at]) => x(at), frame.bottom, ([, value]) => y(value));
      area.defined(([, value]) => value !== null).curve(CURVES[mark.steps] ?? d3.curveLinear);
      const path = (kind, outline) =>
        shapes.append("path").attr("class", kind).attr("d", outline).style("clip-path", frame.clip);
      if (mark.filled) path("area", area(mark.points)).style("fill", colourOf(mark));
      path("line", area.lineY1()(mark.points)).style("stroke", colourOf(mark));
      const last = mark.points.findLast(([, value]) => value !== null);
      if (last) addLabel(frame, mark.label, x(last[0]), y(last[1]) - 9);
    },
    level(mark, frame) {
      const { x, y, left, right, top, bottom } = frame;
      const isAcross = mark.y !== undefined;
      if (!isAcross && (x(mark.x) < left || x(mark.x) > right)) return;
      const outline = isAcross ? `M${left},${y(mark.y)}H${right}` : `M${x(mark.x)},${top}V${bottom}`;
      frame.shapes.append("path").attr("class", "level").attr("d", outline).style("stroke", mark.colour);
      addLabel(frame, mark.label, isAcross ? right : x(mark.x), isAcross ? y(mark.y) - 9 : top + 6);
    },
  };

  let clips = 0;
  // `zoom` is the span of x in view, or null for all. Each shape of class "mark" has its mark as datum.
  return (canvas, chart, zoom) => {
    const width = canvas.clientWidth;
    canvas.replaceChildren();
    const svg = d3.select(canvas).append("svg").attr("viewBox", [0, 0, width, chart.height]);
    const frame = drawAxes(svg, chart, width, zoom);
    const clip = svg.append("clipPath").attr("id", `clip${++clips}`).append("rect");
    clip.attr("x", frame.left).attr("width", frame.right - frame.left).attr("height", chart.height);
    Object.assign(frame, { shapes: svg.append("g"), words: svg.append("g"), taken: [], clip: `url(#clip${clips})` });
    for (const mark of chart.marks) {
      KINDS[mark.kind](mark, frame)
        ?.datum(mark)
        .classed("mark", true)
        .classed("active", Boolean(mark.layer || mark.link || mark.zooms))
        .attr("data-layer", mark.layer ?? null);
    }
    return frame;
  };
})();
