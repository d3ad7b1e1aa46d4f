// Draws what a model holds.
/** @import { Forms } from "../api/types.js" */
import { h, svg } from "./dom.js";

const MOST_BARS = 128;

/**
 * Values from 0 (paper) to 1 (ink).
 * @param {Forms} forms
 */
export function darknessOf({ bits, vector }) {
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
  if (forms.image) {
    return h("img", {
      class: "picture",
      src: `data:image/png;base64,${forms.image}`,
      alt: description,
    });
  }
  const values = darknessOf(forms).slice(0, MOST_BARS);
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
