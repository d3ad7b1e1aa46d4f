// Settings: the model's own JSON, to read and change.
/** @import { Call } from "../api/call.js" */
/** @import { Model } from "../api/types.js" */
import { isSame, modelPath } from "../api/call.js";
import { kindOf, settingsOf } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { card, field, form, halves, hint, row, submitButton } from "../ui/parts.js";

/** @param {Model} model */
const settingsText = (model) => JSON.stringify(settingsOf(model), null, 2);

/**
 * What is not an object goes as it is, for the daemon to refuse.
 * @param {Model} model
 * @param {unknown} typed
 */
function changesTo(model, typed) {
  if (!(typed instanceof Object) || Array.isArray(typed)) return typed;
  const settings = settingsOf(model);
  return Object.fromEntries(
    Object.entries(typed).filter(([name, value]) => !isSame(value, settings[name])),
  );
}

/** @param {Model} model */
export function settingsView(model) {
  const text = settingsText(model);
  const editor = h("textarea", { rows: text.split("\n").length + 1, spellcheck: "false" }, text);
  const activity = new Activity();
  const submit = submitButton("Save");

  /** @returns {Call<Model>} */
  const call = () => ({
    method: "PATCH",
    path: modelPath(model.name),
    json: changesTo(model, JSON.parse(editor.value)),
    shown: {
      model,
      revision: model.revision,
      isUnchanged: (now) => isSame(settingsOf(now), settingsOf(model)),
    },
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
    submit.disabled = true; // a second click would find the page made stale by the first
    const saved = await activity.run(call());
    submit.disabled = false;
    if (!saved) return;
    model = saved;
    editor.value = settingsText(saved);
    activity.say(h("p", { class: "success" }, "Saved."));
  }

  editor.addEventListener("input", preview);
  preview();
  return halves(
    card("Settings", form(save, field("As JSON", editor), row(submit), activity.element)),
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
