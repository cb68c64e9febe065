const FACET_WIDTH = 140;
const ERRORS_ONLY = 1;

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

async function draw(figure) {
  const spec = JSON.parse(figure.querySelector("script").textContent);
  const width = figure.clientWidth;
  const options = { actions: false, renderer: "svg", logLevel: ERRORS_ONLY, config: themeFor(width) };
  const { view } = await vegaEmbed(figure.querySelector(".view"), sized(spec, width), options);
  return { view, parameters: (spec.params ?? []).map((parameter) => parameter.name) };
}

async function show(section) {
  const charts = await Promise.all([...section.querySelectorAll(".chart")].map(draw));
  const controls = [...section.querySelectorAll("select, input")];
  const topic = section.querySelector("select[name=topic]");

  async function update() {
    for (const control of controls) {
      if (control.nextElementSibling) control.nextElementSibling.textContent = control.value;
      for (const { view, parameters } of charts) {
        if (parameters.includes(control.name)) view.signal(control.name, Number(control.value));
      }
    }
    for (const figure of section.querySelectorAll("[data-topic]")) {
      figure.hidden = figure.dataset.topic !== topic.value;
    }
    // Other terms need another margin for their labels.
    await Promise.all(charts.map(({ view }) => view.resize().runAsync()));
  }

  for (const control of controls) control.oninput = update;
  for (const { view } of topic ? charts : []) {
    view.addEventListener("click", (event, item) => {
      if (item?.datum?.topic_id === undefined) return;
      topic.value = item.datum.topic_id;
      update();
    });
  }
  if (controls.length) await update();
}

let drawnWidth = 0;

async function showAll() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  for (const section of document.querySelectorAll("section")) await show(section);
  document.body.dataset.drawn = "true";
}

let drawing = showAll();
addEventListener("resize", () => (drawing = drawing.then(showAll)));
