// The form that teaches many inputs, after a preview of what they would change.
/** @import { Query } from "../api/call.js" */
/** @import { Model, Training } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { nounOf } from "../api/kinds.js";
import { inputsForm } from "../inputs/form.js";
import { h } from "../ui/dom.js";
import { counted, countedAll, whole } from "../ui/format.js";
import { success } from "../ui/parts.js";
import { stabilityWarning } from "../views/view.js";
import { labelChips } from "./subsets.js";
import { mayRelabel, relabelWarning } from "./teaching.js";

/**
 * @param {Model} model
 * @param {{prompt?: string, usual?: (files: PickedFile[]) => Query}} [wording] As for `inputsForm`.
 */
export function teachingForm(model, wording) {
  /** @param {Training} training */
  function amounts({ added, relabelled = 0, patterns: { length }, frame_count: frame }) {
    const known = length - added - relabelled;
    const rest = known > 0 ? ` ${whole(known)} known already.` : "";
    return `${countedAll({ [nounOf(model)]: added, frame })}.${rest}`;
  }

  return inputsForm(model, {
    route: "train",
    action: "Teach",
    title: "Teaching",
    ...wording,
    onReply: (/** @type {Training} */ training) => [
      success(`Learned ${amounts(training)}`),
      relabelWarning(training),
      stabilityWarning(training),
    ],
    onPreview: (training) => [
      h("p", { class: "preview" }, `Teach would add ${amounts(training)}`),
      relabelWarning(training, false),
      h("h3", {}, counted(training.labels?.length ?? 0, "label")),
      labelChips(training.labels ?? []),
    ],
    mayStart: (preview) => !preview || mayRelabel(preview),
  });
}
