// The dialogs that create, import, copy, rename, export and delete a model.
/** @import { Model } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { entryCount, kindOf, kinds, nounOf } from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { confirmCall } from "../ui/confirm.js";
import { h } from "../ui/dom.js";
import { offerDownload } from "../ui/download.js";
import { counted } from "../ui/format.js";
import { dropUnsaved } from "../ui/guards.js";
import { button, checkField, field, fields, hint, select, showFields } from "../ui/parts.js";
import { openModel } from "./view.js";

function nameInput(value = "") {
  return h("input", {
    value,
    required: true,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,63}",
    title:
      "Up to 64 letters, digits, dots, dashes and underscores, beginning with a letter or digit",
    autocapitalize: "off",
  });
}

function kindChoice() {
  const element = h(
    "fieldset",
    { class: "choices" },
    h("legend", {}, "Kind"),
    kinds.map(({ name: value, summary }, i) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name: "kind", value, checked: i === 0 }),
        h("strong", {}, value),
        h("span", { class: "hint" }, summary),
      ),
    ),
  );
  const read = () =>
    String([...element.querySelectorAll("input")].find((radio) => radio.checked)?.value);
  return { element, read };
}

function shapeFields() {
  const type = select({ pictures: "Pictures", vectors: "Plain vectors" });
  const [width, height, length] = [50, 50, 16].map((value) =>
    h("input", { type: "number", required: true, min: 1, value }),
  );
  const sides = [field("Width", width), field("Height", height)];
  const lengthField = field("Length", length);
  function update() {
    showFields(lengthField, type.value !== "pictures");
    for (const side of sides) showFields(side, type.value === "pictures");
  }
  type.addEventListener("input", update);
  update();
  const read = () =>
    type.value === "pictures"
      ? { width: Number(width.value), height: Number(height.value) }
      : { length: Number(length.value) };
  return {
    element: fields(field("Inputs", type), sides, lengthField),
    read,
  };
}

export async function createModel() {
  const [name, kind, shape] = [nameInput(), kindChoice(), shapeFields()];
  const hasShape = () =>
    kindOf({ kind: kind.read() }).settings.some((setting) => setting.name === "input.width");
  const update = () => showFields(shape.element, hasShape());
  kind.element.addEventListener("input", update);
  update();
  const content = [field("Name", name), kind.element, shape.element];
  const modal = { title: "New model", content, action: "Create", done: "The model was created." };
  const created = await confirmCall(modal, () => ({
    method: "PUT",
    path: modelPath(name.value || "NAME"),
    json: { kind: kind.read(), input: hasShape() ? shape.read() : undefined },
    ifExists: `the name "${name.value}" is taken; choose another`,
  }));
  if (created) openModel(name.value);
}

export async function importModel() {
  const [file, name] = [h("input", { type: "file", required: true }), nameInput()];
  file.addEventListener("input", () => {
    name.value ||= file.files?.[0]?.name.replace(/\.engram$/, "") ?? "";
  });
  const content = [field("Exported file", file), field("Name", name)];
  const done = "The model was imported.";
  const imported = await confirmCall(
    { title: "Import a model", content, action: "Import", done },
    () => {
      const blob = file.files?.[0] ?? new File([], "FILE");
      const upload = uploadOne({ path: blob.name, blob });
      const path = modelPath(name.value || "NAME", "import");
      return { method: "POST", path, upload, job: `Importing ${name.value}` };
    },
  );
  if (imported) openModel(name.value);
}

/** @param {Model} model */
export function modelButtons(model) {
  return [
    button("Copy", () => copyModel(model), "quiet"),
    button("Rename", () => renameModel(model), "quiet"),
    button("Export", () => exportModel(model), "quiet"),
    button("Delete", () => deleteModel(model), "quiet danger"),
  ];
}

/** @param {Model} model */
async function copyModel({ name }) {
  const to = nameInput(`${name}-copy`);
  const content = [field("Name of the copy", to), hint("Either can then be changed alone.")];
  const modal = { title: `Copy ${name}`, content, action: "Copy", done: `${name} was copied.` };
  const call = { method: "POST", path: modelPath(name, "copy"), job: `Copying ${name}` };
  if (await confirmCall(modal, () => ({ ...call, json: { to: to.value } }))) openModel(to.value);
}

/** @param {Model} model */
async function renameModel({ name, revision }) {
  const [to, replace] = [nameInput(name), h("input", { type: "checkbox" })];
  const content = [
    field("New name", to),
    checkField("If a model has that name, delete it and take its place", replace),
  ];
  const done = `${name} was renamed.`;
  const renamed = await confirmCall(
    { title: `Rename ${name}`, content, action: "Rename", done },
    () => ({
      method: "POST",
      path: modelPath(name, "rename"),
      json: { to: to.value, replace: replace.checked || undefined },
      revision,
    }),
  );
  if (renamed) openModel(to.value);
}

/** @param {Model} model */
function exportModel({ name }) {
  const call = { method: "GET", path: modelPath(name, "export"), saveAs: `${name}.engram` };
  const about = hint("One file with the settings and all that it has learned.");
  return offerDownload(`Export ${name}`, about, () => call);
}

/** @param {Model} model */
async function deleteModel(model) {
  const { name, revision } = model;
  const content = h(
    "p",
    {},
    `It holds ${counted(entryCount(model), nounOf(model))}. `,
    "Only an export or a backup can bring it back.",
  );
  const done = `${name} was deleted.`;
  const modal = { title: `Delete ${name}?`, content, action: "Delete", destroys: true, done };
  if (await confirmCall(modal, () => ({ method: "DELETE", path: modelPath(name), revision }))) {
    dropUnsaved(model);
    location.assign("#/");
  }
}
