// The page of one model: its heading, its tabs, and the view of the chosen tab. A tab's view is
// kept while the user is elsewhere, with its results and unsaved work.
/** @import { Call } from "../api/call.js" */
/** @import { Model } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { entryCount, hasTask } from "../api/kinds.js";
import { codeOf } from "../api/transfer.js";
import { fill, h } from "../ui/dom.js";
import { dropUnsaved } from "../ui/guards.js";
import { problem } from "../ui/messages.js";
import { emptyState, stack } from "../ui/parts.js";
import { auditView } from "./audit.js";
import { clustersView } from "./clusters.js";
import { detectView } from "./detect.js";
import { discoverView } from "./discover.js";
import { evaluateView } from "./evaluate.js";
import { networkView } from "./network.js";
import { recallView } from "./recall.js";
import { settingsView } from "./settings.js";
import { surveyView } from "./survey.js";
import { teachView } from "./teach.js";
import { handErrandTo, modelAddress, modelFacts } from "./view.js";

/**
 * @typedef {object} Tab
 * @property {string} title In lower case, it is also the end of the address.
 * @property {(model: Model) => View} view The model that it gets is kept up to date.
 * @property {string} [task] Of the kinds that have this tab.
 * @property {boolean} [needsEntries]
 */

/** @typedef {{model: Model, views: Map<Tab, View & {version: string}>}} Kept */

const POLL_MS = 1000;

/** @type {Tab[]} The first that a model has is where it learns. */
const TABS = [
  { title: "Teach", view: teachView, task: "train" },
  { title: "Clusters", view: clustersView, task: "cluster" },
  { title: "Survey", view: surveyView, task: "detect" },
  { title: "Recall", view: recallView, task: "recall", needsEntries: true },
  { title: "Detect", view: detectView, task: "detect" },
  { title: "Evaluate", view: evaluateView, task: "evaluate", needsEntries: true },
  { title: "Audit", view: auditView, task: "audit", needsEntries: true },
  { title: "Discover", view: discoverView, task: "discover", needsEntries: true },
  { title: "Network", view: networkView, task: "topology" },
  { title: "Settings", view: settingsView },
];

/** @type {Map<number, Kept>} By id, so that a model that takes over a name starts afresh. */
const keptModels = new Map();

/** @param {string} name */
async function load(name) {
  /** @type {Call<Model>} */
  const call = { method: "GET", path: modelPath(name), query: { include: "id" } };
  const model = await send(call);
  for (const { model: other } of keptModels.values()) {
    if (other.name === name && other.id !== model.id) dropUnsaved(other);
  }
  const kept = keptModels.get(model.id) ?? { model: { ...model }, views: new Map() };
  for (const member of Object.keys(kept.model)) Reflect.deleteProperty(kept.model, member);
  Object.assign(kept.model, model);
  keptModels.set(model.id, kept);
  return kept;
}

/** @param {Model} model */
const tabsOf = (model) => TABS.filter(({ task }) => !task || hasTask(model, task));

/** @type {(model: Model, tab: Tab, isCurrent?: boolean) => HTMLElement} */
function tabLink({ name }, { title }, isCurrent) {
  const href = modelAddress(name, title.toLowerCase());
  return h("a", { href, "aria-current": isCurrent && "page" }, title);
}

/**
 * @param {string} name
 * @param {string} [wanted]
 * @returns {Promise<View>}
 */
export async function modelView(name, wanted) {
  let kept = await load(name);
  const [facts, links] = [h("div"), h("nav", { class: "tabs", "aria-label": "Model" })];
  const body = h("div");
  const heading = h("header", { class: "row model-heading" }, h("h1", {}, name), facts);
  const element = stack(heading, links, body);
  let [timer, updates] = [0, 0];

  function show() {
    const { model } = kept;
    const tabs = tabsOf(model);
    const tab = tabs.find(({ title }) => title.toLowerCase() === wanted) ?? tabs[0];
    fill(facts, modelFacts(model));
    if (links.textContent !== tabs.map(({ title }) => title).join("")) {
      fill(
        links,
        tabs.map((each) => tabLink(model, each, each === tab)),
      );
    }
    if (model.refit_pending) refreshSoon();
    return showTab(kept, tab, body);
  }

  function refreshSoon() {
    clearTimeout(timer);
    timer = setTimeout(refresh, POLL_MS);
  }

  async function refresh() {
    if (!element.isConnected) return;
    try {
      kept = await load(name);
      if (element.isConnected) await show();
    } catch (error) {
      fill(facts, problem(error));
      if (codeOf(error) === "unreachable") refreshSoon();
    }
  }

  /** Until the lists have caught up, what is in them cannot be clicked. */
  async function update() {
    const mine = ++updates;
    body.ariaBusy = "true";
    await refresh();
    if (mine === updates) body.ariaBusy = null;
  }

  return { element, update, onShow: show };
}

/** @type {(kept: Kept, tab: Tab, body: HTMLElement) => unknown} */
function showTab({ model, views }, tab, body) {
  if (tab.needsEntries && entryCount(model) === 0) {
    const advice = ["Give it some inputs under ", tabLink(model, tabsOf(model)[0]), "."];
    return fill(body, emptyState("This model has learned nothing yet", advice));
  }
  const version = `${model.revision} ${model.refit_pending}`; // a fit changes results too
  const view = views.get(tab) ?? { ...tab.view(model), version };
  views.set(tab, view);
  if (view.element.parentNode !== body) fill(body, view.element);
  handErrandTo(view);
  if (view.version === version) return undefined;
  view.version = version;
  return view.update?.();
}
