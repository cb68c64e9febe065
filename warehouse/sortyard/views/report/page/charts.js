// Draws a chart when it comes into view.
const FACET_WIDTH = 140;
const drawings = new Map();

function themeFor(width) {
  return {
    font: "system-ui, sans-serif",
    view: { stroke: null },
    axis: { labelColor: "#3d464f", titleColor: "#5d6771", titleFontWeight: 400, gridColor: "#eceff2" },
    axisX: { labelFontSize: 11, labelOverlap: "greedy", labelSeparation: 8 },
    axisY: { labelFontSize: 11, labelLimit: width * 0.45 },
    axisBand: { ticks: false, domain: false, labelPadding: 6, labelOverlap: false },
    text: { color: "#20262c" },
  };
}

// Vega-Lite fits one view to a width by itself, but leaves the number of facets in a row to us.
function sized(spec, width) {
  if (!spec.facet) return { ...spec, width, autosize: { type: "fit-x", contains: "padding" } };
  const columns = Math.max(Math.floor(width / FACET_WIDTH), 1);
  const inner = (width - 40) / columns - 16;
  const header = { labelLimit: inner, labelAnchor: "start", labelPadding: 2, labelFontSize: 11 };
  return { ...spec, columns, spacing: 14, facet: { ...spec.facet, header }, spec: { ...spec.spec, width: inner } };
}

// The chart as its controls stand now.
function viewOf(figure, width, extras = {}) {
  if (!window.vegaLite) (0, eval)(document.getElementById("vega").textContent);
  const spec = JSON.parse(figure.querySelector("script").textContent);
  const controls = figure.closest(".topic-view") ?? figure;
  for (const parameter of spec.params ?? []) {
    parameter.value = Number(controls.querySelector(`[name=${parameter.name}]`).value);
  }
  const options = { config: themeFor(width), logger: vega.logger(vega.Error) };
  const compiled = vegaLite.compile({ ...sized(spec, width), ...extras }, options).spec;
  return new vega.View(vega.parse(compiled), { renderer: "svg", logLevel: vega.Error });
}

async function draw(figure, width = figure.clientWidth) {
  const view = viewOf(figure, width).tooltip(() => {});
  drawings.get(figure)?.finalize();
  drawings.set(figure, view);
  // A line below the chart takes a tooltip's place, since a finger cannot hover.
  for (const type of ["pointerover", "click"]) {
    view.addEventListener(type, (event, item) => {
      if (!item?.tooltip) return;
      const lines = Object.entries(item.tooltip).map(([name, value]) => `${name}: ${value}`);
      figure.querySelector(".readout").textContent = lines.join(" · ");
    });
  }
  const hasValues = figure.querySelector("script").textContent.includes('"tooltip"');
  figure.querySelector(".readout").textContent = hasValues ? "Tap or point at the chart for its values." : "";
  await view.initialize(figure.querySelector(".view")).runAsync();
  figure.dataset.drawn = width;
}

function redraw(scope) {
  for (const figure of scope.querySelectorAll(".chart")) {
    delete figure.dataset.drawn;
    inView.unobserve(figure);
    inView.observe(figure);
  }
}

function download(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

async function save(figure) {
  const text = figure.querySelector("figcaption span").textContent;
  const subject = figure.closest(".topic-view")?.querySelector("[name=topic]").selectedOptions[0].text;
  const subtitle = subject ?? figure.closest("article").querySelector("h2").textContent;
  const title = { text, subtitle, anchor: "start", limit: figure.clientWidth };
  const picture = await viewOf(figure, figure.clientWidth, { title, background: "white" }).toImageURL("png", 2);
  const words = `${subtitle} ${text}`.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  download(picture, `${words.join("-").slice(0, 80)}.png`);
}

const isStale = (figure) => figure.clientWidth && Number(figure.dataset.drawn) !== figure.clientWidth;

const inView = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && isStale(target) && draw(target)),
  { rootMargin: "200px" },
);

for (const figure of document.querySelectorAll(".chart")) {
  inView.observe(figure);
  figure.querySelector(".save").onclick = () => save(figure);
  figure.querySelector("input")?.addEventListener("input", ({ target }) => {
    if (target.nextElementSibling) target.nextElementSibling.textContent = target.value;
    // Other terms need another margin for their labels.
    drawings.get(figure)?.signal(target.name, Number(target.value)).resize().runAsync();
  });
}

let pageWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (pageWidth !== (pageWidth = document.body.clientWidth)) redraw(document);
});
