// Shows one frame large, with a row for each of its boxes, to correct and to teach.
/** @import { Box, Model } from "../api/types.js" */
/** @import { Annotation, Item } from "./annotation.js" */
import { modelPath } from "../api/call.js";
import { whyUnknown } from "../recall/result.js";
import { confirmCall } from "../ui/confirm.js";
import { fill, h } from "../ui/dom.js";
import { decimal } from "../ui/format.js";
import { boxForm, frameEditor } from "../ui/frame.js";
import { LabelField } from "../ui/label-field.js";
import { mayDiscard } from "../ui/modal.js";
import { button, card, hint, row, stack } from "../ui/parts.js";
import { crop } from "../ui/picture.js";

const NOTHING_FOUND = "Nothing was found.";
const NO_DETECTOR =
  "The model detects once it has been taught drawings or a frame: draw a box around each object.";

/**
 * @param {Model} model
 * @param {Annotation} frame
 * @param {ImageBitmap} bitmap
 * @param {() => void} onForgotten
 */
export function annotationEditor(model, frame, bitmap, onForgotten) {
  /** @type {Item | undefined} */
  let chosen;
  /** @type {Map<Item, ReturnType<typeof itemRow>>} Kept, so that typing is never interrupted. */
  const rows = new Map();
  const [list, summary] = [h("ol", { class: "objects" }), hint()];
  const teachButton = button("", () => frame.teach(), "primary");
  const again = button("", detectAgain);
  const forgetButton = button("Forget this frame…", forget, "quiet danger");
  const controls = stack(list, summary, row(teachButton, again, forgetButton));

  const editor = frameEditor(bitmap, {
    onAdd(box) {
      const item = { box, label: null, isOwn: true };
      frame.add(item);
      choose(item);
    },
    onMove: (index, box) => frame.change(frame.items[index], { box }),
    onChoose: (index) => choose(frame.items[index]),
  });

  /** @param {Item} item */
  function choose(item) {
    setTimeout(() => rows.get(item)?.focus()); // after the click has moved the focus itself
  }

  /** @param {Item} item */
  function onFocus(item) {
    chosen = item;
    editor.show(frame.marks(chosen));
  }

  async function detectAgain() {
    const loss = "Your changes to this frame have not been taught.";
    if (frame.state !== "edited" || (await mayDiscard(loss))) frame.detect();
  }

  async function forget() {
    const modal = {
      title: "Forget this frame?",
      content: h("p", {}, "The examples that were cut from it go too. This cannot be undone."),
      action: "Forget",
      destroys: true,
      done: "The frame was forgotten.",
    };
    const path = modelPath(model.name, "frames", Number(frame.storedId));
    const call = { method: "DELETE", path, revision: model.revision };
    if (await confirmCall(modal, () => call)) onForgotten();
  }

  const named = () => frame.items.filter(({ label }) => label !== null).length;

  function show() {
    for (const [item, { element }] of rows) {
      if (frame.items.includes(item)) continue;
      element.remove();
      rows.delete(item);
    }
    for (const [i, item] of frame.items.entries()) {
      const made = rows.get(item) ?? itemRow(model, frame, bitmap, item, () => onFocus(item));
      if (list.children[i] !== made.element) list.insertBefore(made.element, list.children[i]);
      rows.set(item, made);
      made.show(i);
    }
    editor.show(frame.marks(chosen));
    const isEmpty = frame.items.length === 0;
    teachButton.textContent = isEmpty ? "Teach that it shows nothing" : "Teach this frame";
    teachButton.disabled = frame.isTeaching || ["new", "detecting", "taught"].includes(frame.state);
    again.disabled = forgetButton.disabled = frame.isTeaching;
    forgetButton.hidden = frame.storedId === undefined;
    again.textContent = frame.state === "edited" ? "Start again" : "Detect again";
    summary.textContent = [
      frame.state === "detected" && isEmpty && (frame.hasDetector ? NOTHING_FOUND : NO_DETECTOR),
      "All that lies outside the boxes is taught as background.",
      named() < frame.items.length && "A box with no label is ignored.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  frame.listeners.editor = show;
  show();
  return h(
    "div",
    { class: "split reversed" },
    card(
      h("span", { class: "path" }, frame.file.path),
      editor.element,
      hint("Drag to add a box. Drag a box to move it, or click it and drag an edge."),
    ),
    card("Objects", controls, frame.activity.element),
  );
}

/**
 * @param {Model} model
 * @param {Annotation} frame
 * @param {ImageBitmap} bitmap
 * @param {Item} item
 * @param {() => void} onFocus
 */
function itemRow(model, frame, bitmap, item, onFocus) {
  const label = new LabelField(model, "Label", { isOptional: true, placeholder: "No label" });
  const [thumbnail, note, sides] = [h("div"), h("small"), h("div")];
  const remove = () => frame.edit(() => frame.items.splice(frame.items.indexOf(item), 1));
  /** @type {Box | undefined} */
  let drawn;
  label.input.addEventListener("input", () =>
    frame.change(item, { label: label.value, isTyped: true }),
  );

  /** @param {number} index */
  function show(index) {
    const { box, found } = item;
    fill(label.element.children[0], `Box ${index + 1}`);
    if (label.value !== item.label) {
      label.value = item.label;
      if (label.input === document.activeElement) label.input.select();
    }
    fill(
      note,
      found && (item.label === null ? whyUnknown(found) : `Score ${decimal(found.score)}`),
    );
    if (box === drawn) return;
    drawn = box;
    fill(thumbnail, crop(bitmap, box));
    /** @param {Box} next */
    const move = (next) => frame.change(item, { box: next });
    fill(sides, boxForm(bitmap, box, "Move box", move));
  }

  const element = h(
    "li",
    { onfocusin: onFocus },
    thumbnail,
    label.element,
    button("Remove", remove, "quiet"),
    h("div", {}, note, h("details", {}, h("summary", {}, "Sides"), sides)),
  );
  return { element, show, focus: () => label.input.focus() };
}
