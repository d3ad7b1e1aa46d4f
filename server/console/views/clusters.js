// Clusters: send inputs with no labels, and see and name the prototypes that form.
/** @import { Model, Results } from "../api/types.js" */
import { batchForm } from "../ui/batch-form.js";
import { counted } from "../ui/format.js";
import { card, emptyState, hint, split } from "../ui/parts.js";
import { gallery } from "./gallery.js";

/**
 * @param {Model} model
 * @param {() => void} onChange
 */
export function clustersView(model, onChange) {
  const empty = emptyState(
    "No clusters yet",
    "Each one appears here as its prototype, for you to name.",
  );
  const clusters = gallery(model, { empty, onEdit: refresh });

  function refresh() {
    onChange();
    clusters.reload();
  }

  /** @param {Results} reply */
  function onClustered({ results }) {
    refresh();
    const created = results.filter((result) => result.created).length;
    const left = results.filter((result) => result.cluster === null).length;
    const inputs = counted(results.length - left, "input");
    const placed = `Placed ${inputs}, making ${counted(created, "new cluster")}.`;
    return left > 0
      ? `${placed} No room for ${counted(left, "input")}: raise max_clusters.`
      : placed;
  }

  clusters.restart();
  return split(
    card(
      "Add inputs",
      hint(
        "Each joins a cluster that it resembles, or starts one. ",
        "A higher vigilance makes finer clusters.",
      ),
      batchForm(model, { route: "cluster", action: "Cluster" }, onClustered),
    ),
    card("Prototypes", clusters.element),
  );
}
