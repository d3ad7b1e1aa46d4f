// Clusters: send inputs with no labels, see where each went, and name the prototypes that form.
/** @import { Model, Results } from "../api/types.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
/** @import { View } from "./view.js" */
import { clusterNames } from "../api/kinds.js";
import { inputsOf } from "../inputs/chosen.js";
import { inputsForm } from "../inputs/form.js";
import { renamed, resultList } from "../inputs/results.js";
import { gallery } from "../teach/gallery.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { problem } from "../ui/messages.js";
import { card, checkField, emptyState, hint, split, stack, success, warning } from "../ui/parts.js";

/**
 * @param {Model} model
 * @returns {View}
 */
export function clustersView(model) {
  const empty = emptyState(
    "No clusters yet",
    "Each one appears here as its prototype, for you to name.",
  );
  const clusters = gallery(model, empty);
  const placements = h("div");
  let showPlacements = async () => {};

  /** @type {(reply: Results, chosen: Chosen) => Promise<(HTMLElement | false)[]>} */
  async function onReply({ results, stable }, chosen) {
    const inputs = await inputsOf(chosen, results.length);
    showPlacements = async () => {
      const list = await clusterNames(model).then((names) => {
        const now = results.map((result) => renamed(result, names));
        return resultList(`${model.name}-clusters.csv`, now, inputs);
      }, problem);
      fill(placements, card("Where each input went", list));
    };
    await showPlacements();
    const created = results.filter((result) => result.created).length;
    const left = results.filter((result) => result.cluster === null).length;
    const placed = counted(results.length - left, "input");
    return [
      success(`Placed ${placed}, making ${counted(created, "new cluster")}.`),
      stable === false && warning("The clusters were still moving after the last pass."),
      left > 0 &&
        warning(
          `No cluster was left for ${counted(left, "input")}: raise max_clusters in Settings.`,
        ),
    ];
  }

  const repeat = h("input", { type: "checkbox", checked: true });
  const form = inputsForm(model, {
    route: "cluster",
    action: "Cluster",
    title: "Clustering in",
    fields: checkField("Repeat until the clusters are stable", repeat),
    query: () => ({ until: repeat.checked ? "stable" : null }),
    onReply,
  });
  clusters.restart();
  const element = split(
    card(
      "Add inputs",
      hint(
        "Each joins a cluster that it resembles, or starts one. ",
        "A higher vigilance makes finer clusters.",
      ),
      form.element,
    ),
    stack(card("Prototypes", clusters.element), placements),
  );
  return { element, update: () => Promise.all([clusters.reload(), showPlacements()]) };
}
