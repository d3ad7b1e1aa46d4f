// Teach: send labelled inputs, and browse what is stored by label or by batch.
/** @import { Model } from "../api/types.js" */
/** @import { Subset } from "../teach/subsets.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { hasTask, nounOf } from "../api/kinds.js";
import { teachingForm } from "../teach/form.js";
import { frameList } from "../teach/frames.js";
import { gallery } from "../teach/gallery.js";
import { batchList, labelList } from "../teach/subsets.js";
import { fill, h, reveal } from "../ui/dom.js";
import { offerDownload } from "../ui/download.js";
import { button, card, emptyState, field, hint, row, select, split, stack } from "../ui/parts.js";

/**
 * @param {Model} model
 * @returns {View}
 */
export function teachView(model) {
  const noun = nounOf(model);
  /** @type {Subset | undefined} */
  let chosen;
  const choice = { get: () => chosen, set: choose };

  const heading = h("header", { class: "row spread listed" });
  const empty = emptyState(
    `No ${noun}s here`,
    "What you teach appears here, to relabel or forget.",
  );
  const patterns = gallery(model, empty, () => chosen?.query);
  const [labels, batches] = [labelList(model, choice), batchList(model, choice)];
  const frames = hasTask(model, "detect") ? frameList(model) : undefined;
  const stored = h("section", { class: "card stack" }, heading, patterns.element);

  /** @param {Subset} [subset] */
  function choose(subset) {
    const isNew = subset?.key !== chosen?.key;
    chosen = subset;
    const actions = subset
      ? [...subset.actions(), button("Show all", choose, "quiet")]
      : [frames && button("Download…", () => downloadDataset(model), "quiet")];
    fill(heading, h("h2", {}, subset?.title() ?? `All ${noun}s`), row(...actions));
    for (const each of element.querySelectorAll("[data-subset]")) {
      each.ariaPressed = String(each.getAttribute("data-subset") === subset?.key);
    }
    if (!isNew) return;
    patterns.restart();
    if (subset) reveal(stored);
  }

  /** A label or batch that is gone is no longer the choice. */
  async function update() {
    const before = chosen;
    await Promise.all([labels, batches, patterns, frames].map((list) => list?.reload()));
    if (chosen === before && patterns.isEmpty()) choose();
  }

  const element = split(
    stack(
      card("Teach", teachingForm(model).element),
      card("Labels", labels.element),
      card("Batches", batches.element),
    ),
    stack(stored, frames?.element),
  );

  choose();
  patterns.restart();
  return { element, update };
}

/** @param {Model} model */
function downloadDataset(model) {
  const format = select({
    yolo: "YOLO: the annotated frames",
    coco: "COCO: the annotated frames",
    folders: "Folders: the examples of each label",
  });
  const about = [
    hint("A tar of what was taught, with your corrections. Teach reads it back."),
    field("Format", format),
  ];
  return offerDownload("Download what was taught", about, () => ({
    method: "GET",
    path: modelPath(model.name, "dataset"),
    query: { format: format.value },
    saveAs: `${model.name}-${format.value}.tar`,
  }));
}
