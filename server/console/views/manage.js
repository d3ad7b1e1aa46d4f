// The dialogs that create, import, export and delete a model.
/** @import { Call, Shown } from "../api/call.js" */
/** @import { KindName, Model } from "../api/types.js" */
import { isSame, modelPath } from "../api/call.js";
import { entryCount, kindOf, KINDS, settingsOf } from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { Activity, confirmCall } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { showModal } from "../ui/modal.js";
import { field, hint, select } from "../ui/parts.js";
import { openModel } from "./addresses.js";

const DOWNLOAD_GRACE_MS = 60_000;

function nameInput() {
  return h("input", {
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
    Object.entries(KINDS).map(([value, { summary }], i) =>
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
    /** @type {KindName} */ (
      [...element.querySelectorAll("input")].find((radio) => radio.checked)?.value
    );
  return { element, read };
}

function shapeFields() {
  const type = select({ pictures: "Pictures", vectors: "Plain vectors" });
  const [width, height, length] = [50, 50, 16].map((value) =>
    h("input", { type: "number", value }),
  );
  const sides = [field("Width", width), field("Height", height)];
  const lengthField = field("Length", length);
  function update() {
    lengthField.hidden = type.value === "pictures";
    for (const side of sides) side.hidden = !lengthField.hidden;
  }
  type.addEventListener("input", update);
  update();
  const read = () =>
    type.value === "pictures"
      ? { width: Number(width.value), height: Number(height.value) }
      : { length: Number(length.value) };
  return {
    element: h("div", { class: "fields" }, field("Inputs", type), sides, lengthField),
    read,
  };
}

export async function createModel() {
  const [name, kind, shape] = [nameInput(), kindChoice(), shapeFields()];
  const hasShape = () => KINDS[kind.read()].form !== "image";
  kind.element.addEventListener("input", () => (shape.element.hidden = !hasShape()));
  const content = [field("Name", name), kind.element, shape.element];
  const isCreated = await confirmCall({ title: "New model", content, action: "Create" }, () => ({
    method: "PUT",
    path: modelPath(name.value || "NAME"),
    json: { kind: kind.read(), input: hasShape() ? shape.read() : undefined },
    ifExists: `the name "${name.value}" is taken; choose another`,
  }));
  if (isCreated) openModel(name.value);
}

export async function importModel() {
  const [file, name] = [h("input", { type: "file", required: true }), nameInput()];
  file.addEventListener("input", () => {
    name.value ||= file.files?.[0]?.name.replace(/\.engram$/, "") ?? "";
  });
  const content = [field("Exported file", file), field("Name", name)];
  const isImported = await confirmCall(
    { title: "Import a model", content, action: "Import" },
    () => {
      const blob = file.files?.[0] ?? new File([], "FILE");
      const upload = uploadOne({ path: blob.name, blob });
      return { method: "POST", path: modelPath(name.value || "NAME", "import"), upload, job: true };
    },
  );
  if (isImported) openModel(name.value);
}

/** @param {Model} model */
export function exportModel({ name }) {
  /** @type {Call<Blob>} */
  const call = { method: "GET", path: modelPath(name, "export"), saveAs: `${name}.engram` };
  const activity = new Activity();
  activity.command.show(call);
  const content = [
    hint("One file with the settings and all that it has learned."),
    activity.element,
  ];
  return showModal({ title: `Export ${name}`, content, action: "Download" }, async () => {
    const blob = await activity.run(call);
    if (!blob) return false;
    const href = URL.createObjectURL(blob);
    h("a", { href, download: call.saveAs }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
    return true;
  });
}

/** @param {Model} model */
export function deleteModel(model) {
  const content = h(
    "p",
    {},
    `It holds ${counted(entryCount(model), kindOf(model).noun)}. `,
    "Only an export or a backup can bring it back.",
  );
  /** @type {Shown} */
  const shown = {
    model,
    revision: model.revision,
    // Another model can have the same count and settings, so only a refit that was due is excused.
    isUnchanged: (now) =>
      Boolean(model.refit_pending) &&
      entryCount(now) === entryCount(model) &&
      isSame(settingsOf(now), settingsOf(model)),
  };
  return confirmCall(
    { title: `Delete ${model.name}?`, content, action: "Delete", destroys: true },
    () => ({ method: "DELETE", path: modelPath(model.name), shown }),
  );
}
