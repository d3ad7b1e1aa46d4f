// Settings: the model's own JSON, to read and change.
/** @import { Call } from "../api/call.js" */
/** @import { Model } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { kindOf } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { card, field, form, halves, hint, row, submitButton } from "../ui/parts.js";

/** What a model reports that cannot be changed. */
const FIXED = new Set([
  "name",
  "kind",
  "input",
  "revision",
  "pattern_count",
  "cluster_count",
  "stable",
  "calibrated_min_score",
  "refit_pending",
]);

/** @param {Model} model */
function settingsText(model) {
  const settings = Object.entries(model).filter(([name]) => !FIXED.has(name));
  return JSON.stringify(Object.fromEntries(settings), null, 2);
}

/** @param {Model} model */
export function settingsView(model) {
  const text = settingsText(model);
  const editor = h("textarea", { rows: text.split("\n").length + 1, spellcheck: "false" }, text);
  const activity = new Activity();

  /** @returns {Call<Model>} */
  const call = () => ({
    method: "PATCH",
    path: modelPath(model.name),
    json: JSON.parse(editor.value),
    job: true,
  });

  /** Text that is not JSON has no command, and the browser refuses to submit it. */
  function preview() {
    try {
      activity.command.show(call());
      editor.setCustomValidity("");
    } catch (error) {
      activity.command.show();
      editor.setCustomValidity(String(error));
    }
  }

  async function save() {
    const saved = await activity.run(call());
    if (!saved) return;
    editor.value = settingsText(saved);
    activity.say(h("p", { class: "success" }, "Saved."));
  }

  editor.addEventListener("input", preview);
  preview();
  return halves(
    card(
      "Settings",
      form(save, field("As JSON", editor), row(submitButton("Save")), activity.element),
    ),
    card(
      `About ${model.kind}`,
      h("p", {}, kindOf(model).summary),
      hint(
        "Saving rebuilds the model from what it has stored. ",
        "Its kind and input size are fixed. The ",
        h("a", { href: "#/reference" }, "API reference"),
        " explains each setting.",
      ),
    ),
  );
}
