// The form that sends many inputs to train, cluster or evaluate: files, or typed vectors.
/** @import { Call, Query, Upload } from "../api/call.js" */
/** @import { Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { modelPath } from "../api/call.js";
import { fetchExamples } from "../api/examples.js";
import { takesPhotos, takesPictures } from "../api/kinds.js";
import { isArchive, uploadAll } from "../api/upload.js";
import { Activity } from "./activity.js";
import { fill, h } from "./dom.js";
import { dropzone } from "./dropzone.js";
import { counted } from "./format.js";
import {
  button,
  disclosure,
  field,
  form,
  hint,
  row,
  select,
  stack,
  submitButton,
} from "./parts.js";
import { parseVector, vectorsInput } from "./vectors.js";

/** @typedef {{upload?: Upload, json?: unknown, query?: Query}} Batch */
/** @typedef {{element: HTMLElement, read: () => Batch}} Source */
/** @typedef {{route: "train" | "cluster" | "evaluate", action: string}} Purpose */

const MOST_SKIPPED_SHOWN = 100;

/**
 * @template Reply
 * @param {Model} model
 * @param {Purpose} purpose
 * @param {(reply: Reply) => string} onReply Returns what to tell the user.
 */
export function batchForm(model, { route, action }, onReply) {
  const activity = new Activity();
  const submit = submitButton(action);
  submit.hidden = takesPictures(model);
  const isLabelled = route !== "cluster";
  const source = takesPictures(model)
    ? fileSource(model, isLabelled, onPick)
    : vectorSource(model, isLabelled);
  const controls = h("fieldset", { class: "stack", oninput: preview }, source.element, row(submit));

  /** @returns {Call<Reply & {skipped?: string[]}>} */
  function call() {
    return { method: "POST", path: modelPath(model.name, route), job: true, ...source.read() };
  }

  function preview() {
    activity.command.show(call());
  }

  function onPick() {
    submit.hidden = false;
    submit.focus();
    activity.say();
    preview();
  }

  async function run() {
    controls.disabled = true;
    const reply = await activity.run(call());
    controls.disabled = false;
    if (reply)
      activity.say(h("p", { class: "success" }, onReply(reply)), skippedNote(reply.skipped));
  }

  return form(run, controls, activity.element);
}

/** @param {string[]} skipped */
function skippedNote(skipped = []) {
  return (
    skipped.length > 0 &&
    disclosure(`Skipped ${counted(skipped.length, "file")} with no picture`, () =>
      h("pre", {}, skipped.slice(0, MOST_SKIPPED_SHOWN).join("\n")),
    )
  );
}

/**
 * @param {Model} model
 * @param {boolean} isLabelled
 * @returns {Source}
 */
function vectorSource(model, isLabelled) {
  const input = vectorsInput(6);
  const element = stack(
    field("Vectors, one a line", input),
    hint(
      `${model.input?.length} numbers with commas or spaces between them`,
      isLabelled ? ", and then the label." : ".",
    ),
  );
  const lines = () => input.value.split("\n").filter((line) => line.trim());
  const inputs = () => lines().map((line) => parseVector(line, model, isLabelled));
  return { element, read: () => ({ json: { inputs: inputs() } }) };
}

/**
 * @param {Model} model
 * @param {boolean} isLabelled
 * @param {() => void} onPick
 * @returns {Source}
 */
function fileSource(model, isLabelled, onPick) {
  /** @type {Upload | undefined} */
  let upload;
  const labelling = labellingFields(model);
  const chosen = stack();

  /** @type {(files: PickedFile[], labelsFrom?: string) => void} */
  function pick(files, labelsFrom = likelyLabels(model, files)) {
    upload = uploadAll(files);
    labelling.set(labelsFrom);
    const name = files.length === 1 ? files[0].path : counted(files.length, "file");
    fill(chosen, h("strong", {}, name), isLabelled && labelling.element);
    onPick();
  }

  const zone = dropzone(
    {
      prompt: "Drop pictures, a folder, or a tar or zip archive",
      many: true,
      extra: button(
        "Use the example signs",
        async () => pick(await fetchExamples(), "name"),
        "quiet",
      ),
    },
    pick,
  );
  return {
    element: stack(zone, chosen),
    read: () => ({ upload, query: isLabelled ? labelling.query() : {} }),
  };
}

/**
 * A photo's file name, such as IMG_001, is seldom its label.
 * @param {Model} model
 * @param {PickedFile[]} files
 */
function likelyLabels(model, files) {
  const folders = new Set(files.map(({ path }) => path.slice(0, path.lastIndexOf("/") + 1)));
  if (isArchive(files)) return "archive";
  if (folders.size > 1) return "folder";
  if (!takesPhotos(model)) return "name";
  return folders.has("") ? "one" : "folder";
}

/** @param {Model} model */
function labellingFields(model) {
  const from = select({
    archive: "The archive's folders", // the daemon then refuses to guess if there is only one
    folder: "Each picture's folder",
    name: "Each picture's file name",
    one: "One label for all",
    ...(takesPhotos(model) && { negative: "None: they are unknown" }),
  });
  const label = h("input", { required: true });
  const labelField = field("Label", label);
  const update = () => (labelField.hidden = label.disabled = from.value !== "one");
  from.addEventListener("input", update);

  return {
    element: h("div", { class: "fields" }, field("Labels come from", from), labelField),

    /** @param {string} choice */
    set(choice) {
      from.value = choice;
      from.options[0].hidden = choice !== "archive";
      update();
    },

    /** @returns {Query} */
    query() {
      if (from.value === "archive") return {};
      if (from.value === "negative") return { negative: true };
      return from.value === "one" ? { label: label.value } : { label_from: from.value };
    },
  };
}
