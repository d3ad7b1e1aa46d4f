// What the views share.
/** @import { Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { entryCount, nounOf } from "../api/kinds.js";
import { h } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";
import { warning } from "../ui/parts.js";

/**
 * @typedef {object} Errand What another view has sent the user here to do. With no
 *   members, it is to show its example.
 * @property {PickedFile[]} [drawings] To teach.
 * @property {number} [frameId] Of a stored frame, to edit.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => unknown} [update] Catches up with a change. It may return a promise.
 * @property {() => unknown} [onShow] Runs each time that it is put in the page.
 * @property {(errand: Errand) => unknown} [start]
 */

/**
 * @param {string} name
 * @param {string} [tab] Without one, the page picks the most useful.
 */
export const modelAddress = (name, tab = "") => `#/models/${name}/${tab}`;

/** @type {Errand | undefined} */
let pending;

/** @type {(name: string, tab?: string, errand?: Errand) => void} */
export function openModel(name, tab, errand) {
  pending = errand;
  location.assign(modelAddress(name, tab));
}

/** @param {View} view The one that `openModel` has led to. */
export function handErrandTo(view) {
  if (pending) view.start?.(pending);
  pending = undefined;
}

/** @param {Model} model */
export function modelFacts(model) {
  const { width, height, length } = model.input ?? {};
  const { frame_count: frames = 0, stable = Infinity } = model;
  return h(
    "p",
    { class: "facts" },
    h("span", { class: "badge" }, model.kind),
    h("span", {}, counted(entryCount(model), nounOf(model))),
    frames > 0 && h("span", {}, counted(frames, "frame")),
    model.input && h("span", {}, length ? counted(length, "value") : `${width} × ${height}`),
    stable < entryCount(model) && h("span", { class: "badge warned" }, `${whole(stable)} stable`),
    model.refit_pending && h("span", { class: "fitting" }, "fitting…"),
  );
}

/** @param {{stable?: number, pattern_count?: number}} reply Of a change. */
export function stabilityWarning({ stable = Infinity, pattern_count: count = 0 }) {
  const some = stable === 0 ? "None" : `Only ${whole(stable)}`;
  return (
    stable < count &&
    warning(
      `${some} of the ${counted(count, "pattern")} ${stable > 1 ? "are" : "is"} stable now, `,
      "and the network cannot restore one that is not. Under Settings, the projection rule ",
      "and a larger k hold more.",
    )
  );
}
