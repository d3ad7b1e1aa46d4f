// The annotated frames that a model keeps for its detector.
/** @import { Call } from "../api/call.js" */
/** @import { Frame, FramePage, Model } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { markedPicture } from "../ui/frame.js";
import { remoteList } from "../ui/pager.js";
import { card, hint } from "../ui/parts.js";
import { filePicture } from "../ui/picture.js";
import { openModel } from "../views/view.js";

const PAGE = 6;
const SHOWN_SIDE = 800;

/** @param {Model} model */
export function frameList(model) {
  /** @param {Frame} frame */
  const tile = (frame) =>
    h(
      "button",
      {
        type: "button",
        class: "tile",
        onclick: () => openModel(model.name, "detect", { frameId: frame.id }),
      },
      framePicture(model, frame),
      h("span", { class: "path" }, frameName(frame)),
      h("small", {}, frame.background ? "Not annotated" : counted(frame.objects.length, "object")),
    );
  const empty = () => hint("None yet. Teach an annotated dataset, or draw boxes under Detect.");
  const pager = remoteList(
    { name: "frames", layout: "gallery wide", empty },
    () => ({ method: "GET", path: modelPath(model.name, "frames"), query: { limit: PAGE } }),
    (/** @type {FramePage} */ page) => page.frames.map(tile),
  );
  pager.restart();
  return { element: card("Frames", pager.element), reload: () => pager.reload() };
}

/** @param {Frame} frame */
export const frameName = ({ id, source }) => String(source ?? `Frame #${id}`);

/** @type {(model: Model, frame: Frame) => HTMLElement} */
function framePicture(model, frame) {
  const path = modelPath(model.name, "frames", frame.id);
  /** @type {Call<Blob>} */
  const call = { method: "GET", path, accept: "image/*", saveAs: "frame" };
  return filePicture({ path, open: () => send(call) }, (bitmap) => {
    const { element, show } = markedPicture(bitmap, frame, SHOWN_SIDE);
    show(frame.objects.map(({ box, label }) => ({ box, text: label ?? "", isUnknown: !label })));
    return element;
  });
}
