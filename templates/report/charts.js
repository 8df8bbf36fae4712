// Draws each chart in the page's colours, and again when those change.
function drawCharts() {
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(name).trim();
  const resolve = (value) =>
    Array.isArray(value) ? value.map(resolve) : value.replace(/^var\((.+)\)$/, (_, name) => colour(name));
  const axis = {
    gridcolor: colour("--line"),
    zeroline: false,
    automargin: true,
    exponentformat: "SI",
    ticklabelstandoff: 4,
    title: { standoff: 8 },
  };
  const template = {
    data: { bar: [{ hoverinfo: "text" }], scatter: [{ hoverinfo: "text" }] },
    layout: {
      paper_bgcolor: colour("--card"),
      plot_bgcolor: colour("--card"),
      font: { family: style.fontFamily, size: 12, color: colour("--muted") },
      margin: { l: 8, r: 16, t: 12, b: 40 },
      showlegend: false,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
      hoverlabel: { align: "left", bgcolor: colour("--page"), font: { color: colour("--text") } },
      xaxis: axis,
      yaxis: axis,
    },
  };
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]] };
  for (const chart of document.querySelectorAll(".chart")) {
    const [source, canvas] = chart.children;
    const { data, layout } = JSON.parse(source.textContent, (key, value) =>
      key === "color" || key === "colors" ? resolve(value) : value,
    );
    Plotly.react(canvas, data, { ...layout, template, uirevision: "keep the zoom" }, config);
  }
}
drawCharts();
// A point whose data has a link opens it.
for (const canvas of document.querySelectorAll(".chart > div")) {
  canvas.on("plotly_click", ({ points }) => {
    const link = points[0].customdata?.link;
    if (link) location.assign(link);
  });
}
document.addEventListener("themechange", drawCharts);
