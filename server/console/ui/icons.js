// The icon of a label: its drawing, or else a typical example.
/** @import { Label, Model } from "../api/types.js" */
import { allLabels } from "../api/labels.js";
import { h } from "./dom.js";
import { fetchEntry, pngUrl } from "./picture.js";

/** @type {Map<string, Promise<string>>} An example's picture never changes, so it is read once. */
const urls = new Map();

/**
 * Resolves to undefined if the label has none, or it cannot be read now.
 * @type {(model: Model, label: Label) => Promise<string | undefined>}
 */
export async function iconUrl(model, label) {
  const uses = await allLabels(model).catch(() => []);
  const id = uses.find((use) => use.label === label)?.pattern_id;
  if (id === undefined) return undefined;
  const key = `${model.id} ${id}`;
  const url = urls.get(key) ?? fetchEntry(model, id).then(({ image }) => pngUrl(image ?? ""));
  urls.set(key, url);
  return url.catch(() => void urls.delete(key));
}

/** @type {(model: Model, label: Label) => HTMLElement} */
export function labelIcon(model, label) {
  const slot = h("span", { class: label === null ? "icon none" : "icon" });
  iconUrl(model, label).then((src) => src && slot.append(h("img", { src, alt: "" })));
  return slot;
}
