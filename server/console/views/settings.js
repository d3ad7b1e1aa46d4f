// Settings: a form for those that the model's kind publishes.
/** @import { Call } from "../api/call.js" */
/** @import { Model, Setting } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { kindOf } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { fill, h } from "../ui/dom.js";
import { markUnsaved } from "../ui/guards.js";
import {
  button,
  card,
  field,
  form,
  halves,
  hint,
  row,
  select,
  submitButton,
  success,
  suggestionsFor,
} from "../ui/parts.js";
import { modelButtons } from "./manage.js";
import { stabilityWarning } from "./view.js";

/**
 * Undefined if the setting does not apply to this model.
 * @type {(model: Model, setting: Setting) => unknown}
 */
const valueIn = (model, { name }) =>
  name.split(".").reduce((part, key) => Object(part)[key], /** @type {unknown} */ (model));

/** @type {(model: Model, setting: Setting) => string} */
const textOf = (model, setting) => String(valueIn(model, setting) ?? "");

/** @param {string} text What is not a number goes as a word, for the daemon to take or refuse. */
function valueOf(text) {
  if (text.trim() === "") return null;
  return Number.isFinite(Number(text)) ? Number(text) : text.trim();
}

/** @param {Setting} setting */
function rangeOf({ type, minimum, maximum, words, default: usual, change }) {
  const number = type === "integer" ? "a whole number" : "a number";
  const values = [...(words ?? []), type && `${number} from ${minimum} to ${maximum}`];
  return [
    type && `Takes ${values.join(", or ")}.`,
    type && `Leave it empty for the default${(usual ?? null) === null ? "" : `, ${usual}`}.`,
    change === "rebuilds" && "A change rebuilds the model.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Setting} setting */
function settingField(setting) {
  const words = setting.words ?? [];
  const control = setting.type
    ? h("input", { spellcheck: "false", autocapitalize: "off" })
    : select(Object.fromEntries(words.map((word) => [word, word])));
  const offered =
    control instanceof HTMLInputElement && words.length > 0 && suggestionsFor(control);
  if (offered) offered.append(...words.map((value) => h("option", { value })));
  const help = h("small", {}, setting.summary, " ", rangeOf(setting));
  const element = h("div", { class: "setting" }, field(setting.name, control, offered), help);
  return { setting, control, saved: "", element };
}

/**
 * @param {Model} model
 * @returns {View}
 */
export function settingsView(model) {
  const { name: kind, summary, settings } = kindOf(model);
  const fields = settings.filter(({ change }) => change !== "fixed").map(settingField);
  const activity = new Activity();
  const [submit, discard] = [submitButton("Save"), button("Discard", () => show(model, true))];
  const state = h("span", { class: "unsaved", role: "status" });
  const controls = h(
    "fieldset",
    { class: "stack", oninput: onEdit },
    fields.map(({ element }) => element),
    row(submit, discard, state),
  );
  let revision = 0;

  const edited = () => fields.filter(({ control, saved }) => control.value !== saved);

  /** @returns {Call<Model>} */
  function call() {
    const json = {};
    for (const { setting, control } of edited()) {
      const path = setting.name.split(".");
      const parent = path.slice(0, -1).reduce((part, key) => (part[key] ??= {}), Object(json));
      parent[path[path.length - 1]] = valueOf(control.value);
    }
    const job = `Saving the settings of ${model.name}`;
    return { method: "PATCH", path: modelPath(model.name), json, revision, job };
  }

  function showState() {
    discard.hidden = edited().length === 0;
    fill(state, !discard.hidden && "Not saved yet");
    markUnsaved(controls, !discard.hidden, model);
    activity.command.show(call());
  }

  function onEdit() {
    activity.say();
    showState();
  }

  /** @type {(now: Model, dropsEdits: boolean) => void} */
  function show(now, dropsEdits) {
    revision = now.revision;
    for (const each of fields) {
      const isKept = !dropsEdits && each.control.value !== each.saved;
      each.saved = textOf(now, each.setting);
      each.element.hidden = valueIn(now, each.setting) === undefined;
      if (!isKept) each.control.value = each.saved;
    }
    if (dropsEdits) activity.say();
    showState();
  }

  async function save() {
    controls.disabled = true;
    const saved = await activity.run(call());
    controls.disabled = false;
    if (!saved) return;
    show(saved, true);
    activity.say(success("Saved."), stabilityWarning(saved));
    activity.element.scrollIntoView({ block: "nearest" });
  }

  show(model, true);
  const fixed = settings.filter((setting) => setting.change === "fixed" && textOf(model, setting));
  const element = halves(
    card("Settings", form(save, controls, activity.element)),
    card(
      `A ${kind} model`,
      h("p", {}, summary),
      fixed.length > 0 &&
        hint(
          "Fixed when it was created: ",
          fixed.map((setting) => `${setting.name} ${textOf(model, setting)}`).join(", "),
        ),
      hint("To try a change safely, make it in a copy, and then rename the copy into this place."),
      row(modelButtons(model)),
    ),
  );
  return { element, update: () => show(model, false) };
}
