// A camera frame on which boxes are dragged, or typed.
import { fill, h, pointerAt, svg } from "../ui/dom.js";
import { clamp } from "../ui/format.js";
import { disclosure, field, form, row, stack } from "../ui/parts.js";
import { contextOf } from "../ui/picture.js";

/** @typedef {number[]} Box x1, y1, x2 and y2, in pixels of the frame. */

const LEAST_SIDE = 4; // a smaller drag was meant as a click
const LONGEST_SHOWN_SIDE = 1600;

/**
 * A canvas with the part of a picture that a box covers.
 * @param {ImageBitmap} bitmap
 * @param {Box} [box] The whole picture, if there is none.
 */
export function crop(bitmap, [x1, y1, x2, y2] = [0, 0, bitmap.width, bitmap.height]) {
  const scale = Math.min(1, LONGEST_SHOWN_SIDE / Math.max(x2 - x1, y2 - y1));
  const [width, height] = [x2 - x1, y2 - y1].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = h("canvas", { width, height });
  contextOf(canvas).drawImage(bitmap, x1, y1, x2 - x1, y2 - y1, 0, 0, width, height);
  return canvas;
}

/**
 * @param {ImageBitmap} bitmap
 * @param {(box: Box) => void} onBox
 */
export function frame(bitmap, onBox) {
  const [kept, dragged] = [svg("g", {}), svg("g", { class: "dragged" })];
  const surface = h(
    "div",
    { class: "frame overlaid" },
    crop(bitmap),
    svg(
      "svg",
      {
        viewBox: `0 0 ${bitmap.width} ${bitmap.height}`,
        "font-size": bitmap.width / 28,
        role: "img",
        "aria-label": "The frame and its boxes",
      },
      kept,
      dragged,
    ),
  );

  /** @type {(box: Box, number?: number) => SVGElement} */
  const outline = ([x, y, x2, y2], number) =>
    svg(
      "g",
      {},
      svg("rect", { x, y, width: x2 - x, height: y2 - y }),
      svg("text", { x, y, dx: ".25em", dy: "1.05em" }, number?.toString()),
    );

  /** @param {PointerEvent} event */
  function cornerAt(event) {
    const { x, y } = pointerAt(event, surface, bitmap);
    return [clamp(Math.round(x), 0, bitmap.width), clamp(Math.round(y), 0, bitmap.height)];
  }

  let start = [0, 0];
  /** @param {PointerEvent} event */
  const boxTo = (event) => ordered([...start, ...cornerAt(event)]);
  surface.addEventListener("pointerdown", (event) => {
    start = cornerAt(event);
    if (event.button === 0) surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    if (surface.hasPointerCapture(event.pointerId)) fill(dragged, outline(boxTo(event)));
  });
  surface.addEventListener("pointerup", (event) => {
    const [x1, y1, x2, y2] = boxTo(event);
    const isBox =
      surface.hasPointerCapture(event.pointerId) && Math.min(x2 - x1, y2 - y1) >= LEAST_SIDE;
    if (isBox) onBox([x1, y1, x2, y2]);
  });
  surface.addEventListener("lostpointercapture", () => fill(dragged));

  return {
    element: stack(
      surface,
      disclosure("Type a box", () => boxForm(bitmap, onBox)),
    ),
    /** @param {Box[]} boxes */
    showBoxes: (boxes) =>
      fill(
        kept,
        boxes.map((box, i) => outline(box, i + 1)),
      ),
  };
}

/** @param {Box} corners */
function ordered([x1, y1, x2, y2]) {
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

/**
 * @param {ImageBitmap} bitmap
 * @param {(box: Box) => void} onBox
 */
function boxForm({ width, height }, onBox) {
  const inputs = [0, 0, width, height].map((value, i) =>
    h("input", { type: "number", required: true, min: 0, max: i % 2 ? height : width, value }),
  );
  return form(
    () => onBox(ordered(inputs.map((input) => input.valueAsNumber))),
    h(
      "div",
      { class: "fields" },
      ["Left", "Top", "Right", "Bottom"].map((name, i) => field(name, inputs[i])),
    ),
    row(h("button", {}, "Add box")),
  );
}
