// Draws what a model holds, and the user's own pictures.
/** @import { Call } from "../api/call.js" */
/** @import { Box, Entry, Forms, Model } from "../api/types.js" */
/** @import { Member } from "../api/upload.js" */
import { send } from "../api/client.js";
import { drawnForm, entriesPath } from "../api/kinds.js";
import { h, svg } from "./dom.js";

const MOST_BARS = 128;
const THUMBNAIL_SIDE = 240;

/** @param {string} base64 */
export const pngUrl = (base64) => `data:image/png;base64,${base64}`;

/**
 * Values from 0 (paper) to 1 (ink).
 * @param {Forms} forms
 */
export function inkOf({ bits, vector }) {
  const values = vector ?? Array.from(bits ?? "", Number);
  const most = values.reduce((a, b) => Math.max(a, b), 0) || 1;
  return values.map((value) => Math.max(value, 0) / most);
}

/**
 * A picture, or for a plain vector a bar for each of its first values.
 * @param {Forms} forms
 * @param {string} [description] Leave it out where text beside the picture says the same.
 */
export function picture(forms, description = "") {
  if (forms.image)
    return h("img", { class: "picture", src: pngUrl(forms.image), alt: description });
  const values = inkOf(forms).slice(0, MOST_BARS);
  const bars = values.map((value, i) => `M${i + 0.1} 1.1h.8v${-Math.max(value, 0.02)}h-.8z`);
  return svg(
    "svg",
    {
      class: "picture",
      viewBox: `-.3 0 ${values.length + 0.6} 1.2`,
      preserveAspectRatio: "none",
      role: description ? "img" : "presentation",
      "aria-label": description || undefined,
    },
    svg("path", { d: bars.join("") }),
  );
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Resolves to undefined if the browser cannot read the file. The daemon may, or will say why not.
 * @param {Blob} blob
 */
export function decode(blob) {
  return createImageBitmap(blob).catch(() => undefined);
}

/**
 * A canvas with the part of a picture that a box covers.
 * @param {ImageBitmap} bitmap
 * @param {Box | null} [box] The whole picture, if there is none.
 * @param {number} [longestSide]
 */
export function crop(bitmap, box, longestSide = THUMBNAIL_SIDE) {
  const [x1, y1, x2, y2] = box ?? [0, 0, bitmap.width, bitmap.height];
  const scale = Math.min(1, longestSide / Math.max(x2 - x1, y2 - y1));
  const [width, height] = [x2 - x1, y2 - y1].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = h("canvas", { class: "picture", width, height });
  const context = contextOf(canvas);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, x1, y1, x2 - x1, y2 - y1, 0, 0, width, height);
  return canvas;
}

/**
 * Holds the place of a picture until it is there.
 * @param {Promise<Element | undefined>} coming
 */
function awaited(coming) {
  const slot = h("div", { class: "picture" });
  coming
    .catch(() => undefined)
    .then((element) => (element ? slot.replaceWith(element) : slot.append("No preview")));
  return slot;
}

/**
 * @param {Model} model
 * @param {number} id
 * @returns {Promise<Entry & {revision?: number}>}
 */
export function fetchEntry(model, id) {
  /** @type {Call<Entry>} */
  const call = { method: "GET", path: entriesPath(model, id) };
  return send({ ...call, query: { include: drawnForm(model) } });
}

/** @type {(model: Model, id: number) => HTMLElement} */
export function entryPicture(model, id) {
  return awaited(fetchEntry(model, id).then((entry) => picture(entry, `Stored as #${id}`)));
}

/** Decodes one file at a time, since a page of camera frames would fill the memory. */
let decoding = Promise.resolve();

/**
 * @param {Promise<Member | undefined> | Member} file
 * @param {(bitmap: ImageBitmap) => Element} [draw]
 */
export function filePicture(file, draw = crop) {
  const drawn = decoding.then(async () => {
    const blob = await (await file)?.open();
    const bitmap = blob && (await decode(blob));
    const element = bitmap && draw(bitmap);
    bitmap?.close();
    return element;
  });
  decoding = Promise.allSettled([drawn]).then(() => {});
  return awaited(drawn);
}
