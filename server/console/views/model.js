// The page of one model: its heading, its tabs, and the view of the chosen tab.
/** @import { Model } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { entryCount, kindOf, makesClusters } from "../api/kinds.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { problem } from "../ui/messages.js";
import { emptyState, stack } from "../ui/parts.js";
import { modelAddress } from "./addresses.js";
import { clustersView } from "./clusters.js";
import { evaluateView } from "./evaluate.js";
import { networkView } from "./network.js";
import { recallView } from "./recall.js";
import { settingsView } from "./settings.js";
import { teachView } from "./teach.js";

/**
 * @typedef {object} Tab
 * @property {string} title In lower case, it is also the end of the address.
 * @property {(model: Model, onChange: () => void) => HTMLElement} view
 * @property {(model: Model) => boolean} [suits]
 * @property {boolean} [needsEntries]
 */

/** @type {Tab[]} The first that suits a model is where it learns. */
const TABS = [
  { title: "Teach", view: teachView, suits: (model) => !makesClusters(model) },
  { title: "Clusters", view: clustersView, suits: makesClusters },
  { title: "Recall", view: recallView, needsEntries: true },
  { title: "Evaluate", view: evaluateView, needsEntries: true },
  { title: "Network", view: networkView, suits: (model) => Boolean(kindOf(model).hasGraph) },
  { title: "Settings", view: settingsView },
];

/** @param {Model} model */
export function modelFacts(model) {
  const { width, height, length } = model.input ?? {};
  return h(
    "p",
    { class: "facts" },
    h("span", { class: "badge" }, model.kind),
    h("span", {}, counted(entryCount(model), kindOf(model).noun)),
    model.input && h("span", {}, length ? counted(length, "value") : `${width} × ${height}`),
  );
}

/**
 * @param {string} name
 * @param {string} [wanted]
 */
export async function modelView(name, wanted) {
  /** @returns {Promise<Model>} */
  const fetchModel = () => send({ method: "GET", path: modelPath(name) });
  const model = await fetchModel();
  const facts = h("div", {}, modelFacts(model));
  const onChange = () =>
    fetchModel()
      .then(modelFacts, problem)
      .then((now) => fill(facts, now));

  const tabs = TABS.filter(({ suits }) => suits?.(model) ?? true);
  const tab = tabs.find(({ title }) => title.toLowerCase() === wanted) ?? tabs[0];
  /** @type {(to: Tab, isCurrent?: boolean) => HTMLElement} */
  const link = ({ title }, isCurrent) =>
    h(
      "a",
      { href: modelAddress(name, title.toLowerCase()), "aria-current": isCurrent && "page" },
      title,
    );

  return stack(
    h("header", { class: "row model-heading" }, h("h1", {}, name), facts),
    h(
      "nav",
      { class: "tabs", "aria-label": "Model" },
      tabs.map((each) => link(each, each === tab)),
    ),
    tab.needsEntries && entryCount(model) === 0
      ? emptyState(
          "This model has learned nothing yet",
          "Give it some inputs under ",
          link(tabs[0]),
          ".",
        )
      : tab.view(model, onChange),
  );
}
