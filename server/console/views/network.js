// Network: the ring and shortcuts of a Hopfield model. All its edges would draw a solid disc, so
// the picture shows a sample, and one neuron's edges over it.
/** @import { Call } from "../api/call.js" */
/** @import { Model, Topology } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { Activity } from "../ui/activity.js";
import { fill, h, svg } from "../ui/dom.js";
import { counted, decimal, fileSize, whole } from "../ui/format.js";
import { button, card, field, halves, hint, row, stack, stats } from "../ui/parts.js";

/** @typedef {[number, number]} Edge */

const RADIUS = 200;
const MOST_DRAWN = 300; // of each sort of edge
const MOST_DOTS = 200;
const MOST_FETCHED_UNASKED = 1_000_000;
const BYTES_AN_EDGE = 11;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * @param {Model} model
 * @returns {View}
 */
export function networkView(model) {
  const activity = new Activity();
  const [drawing, measures] = [stack(), stack()];
  /** @returns {Call<Topology>} */
  const call = () => ({ method: "GET", path: modelPath(model.name, "topology") });

  async function draw() {
    const graph = await activity.run({ ...call(), query: { include: "edges" } });
    if (graph) fill(drawing, ringDrawing(graph));
  }

  async function update() {
    const graph = await activity.run(call());
    if (!graph) return;
    fill(measures, graphMeasures(graph));
    if (graph.edge_count <= MOST_FETCHED_UNASKED) {
      draw();
    } else {
      const size = fileSize(graph.edge_count * BYTES_AN_EDGE);
      fill(
        drawing,
        hint(`The drawing needs the list of edges, about ${size}.`),
        row(button("Draw", draw, "primary")),
      );
    }
  }

  update();
  const element = halves(
    card("Ring and shortcuts", drawing, activity.element),
    card("Measures", measures),
  );
  return { element, update };
}

/** @param {Topology} graph */
function graphMeasures(graph) {
  const shape = graph.type === "full" ? "" : `, with k = ${graph.k} and p = ${graph.p}`;
  return [
    stats({
      Neurons: whole(graph.neurons),
      Edges: whole(graph.edge_count),
      "Mean degree": whole(graph.mean_degree),
    }),
    stats({ Clustering: graph.clustering.toFixed(3), "Path length": decimal(graph.path_length) }),
    h("p", {}, "The graph is ", h("code", {}, graph.type), `${shape}.`),
    hint(
      "Clustering is the chance that two neighbours of a neuron are joined. ",
      "Path length is the mean number of edges between two neurons. ",
      "A small world keeps the first high and the second low.",
      graph.sampled && " Both are measured on a sample of the neurons.",
    ),
  ];
}

/**
 * Steps by the golden ratio, which spreads evenly and falls in with no period of the list.
 * @param {Edge[]} edges
 */
function sample(edges) {
  if (edges.length <= MOST_DRAWN) return edges;
  return Array.from(
    { length: MOST_DRAWN },
    (_, i) => edges[Math.floor(((i * GOLDEN_RATIO) % 1) * edges.length)],
  );
}

/** @param {Topology} graph */
function ringDrawing({ neurons, k, edges = [] }) {
  /** @param {Edge} edge */
  const span = ([i, j]) => Math.min(Math.abs(i - j), neurons - Math.abs(i - j));
  /** @param {number} neuron */
  function place(neuron) {
    const angle = (2 * Math.PI * neuron) / neurons;
    return { cx: RADIUS * Math.sin(angle), cy: -RADIUS * Math.cos(angle) };
  }
  /** @param {Edge} edge The longer it is, the nearer it bends to the centre. */
  function curve(edge) {
    const [a, b] = edge.map(place);
    const pull = 0.5 * (1 - (2 * span(edge)) / neurons);
    return `M${a.cx} ${a.cy}Q${(a.cx + b.cx) * pull} ${(a.cy + b.cy) * pull} ${b.cx} ${b.cy}`;
  }
  /** @type {(some: Edge[], series: number) => SVGElement} */
  const layer = (some, series) =>
    svg(
      "g",
      { class: `series-${series}` },
      sample(some).map((edge) => svg("path", { d: curve(edge) })),
    );
  /** @type {(some: Edge[], noun: string) => string} */
  const amount = (some, noun) =>
    `${some.length > MOST_DRAWN ? `${MOST_DRAWN} of ` : ""}${counted(some.length, noun)}`;

  const reach = Math.ceil(k / 2);
  const ring = edges.filter((edge) => span(edge) <= reach);
  const shortcuts = edges.filter((edge) => span(edge) > reach);
  const dots = Array.from({ length: neurons <= MOST_DOTS ? neurons : 0 }, (_, i) =>
    svg("circle", { ...place(i), r: 2.5 }),
  );
  const [own, ownLegend] = [svg("g", { class: "own" }), h("li", { class: "series-2" })];
  const slider = h("input", { type: "range", min: -1, max: neurons - 1, value: -1 });

  function showNeuron() {
    const neuron = slider.valueAsNumber;
    const some = edges.filter((edge) => edge[0] === neuron || edge[1] === neuron);
    fill(own, neuron >= 0 && [layer(some, 2), svg("circle", { ...place(neuron), r: 5 })]);
    ownLegend.hidden = neuron < 0;
    ownLegend.textContent = `Neuron ${neuron}: ${amount(some, "edge")}`;
  }
  slider.addEventListener("input", showNeuron);
  showNeuron();

  const side = 2 * RADIUS + 16;
  return [
    svg(
      "svg",
      {
        class: "ring",
        viewBox: `${-side / 2} ${-side / 2} ${side} ${side}`,
        role: "img",
        "aria-label": "The neurons on a ring, and their edges",
      },
      layer(shortcuts, 1),
      layer(ring, 0),
      svg("circle", { class: "rim", r: RADIUS }),
      dots,
      own,
    ),
    h(
      "ul",
      { class: "legend" },
      h("li", { class: "series-0" }, amount(ring, "ring edge")),
      h("li", { class: "series-1" }, amount(shortcuts, "shortcut")),
      ownLegend,
    ),
    field("Follow one neuron", slider),
  ];
}
