// A camera frame with boxes, which can be drawn, moved and resized, or typed.
/** @import { Box } from "../api/types.js" */
import { fill, h, pointerAt, svg } from "./dom.js";
import { clamp } from "./format.js";
import { disclosure, field, fields, form, row, stack } from "./parts.js";
import { crop } from "./picture.js";

/** @typedef {{box: Box, text?: string, isUnknown?: boolean, isChosen?: boolean, hasGrips?: boolean}} Mark */

/**
 * @typedef {object} Listener
 * @property {(box: Box) => void} onAdd
 * @property {(index: number, box: Box) => void} onMove
 * @property {(index: number) => void} [onChoose]
 */

const LEAST_SIDE = 4; // a smaller drag was meant as a click
const GRIP_PIXELS = 7; // on the screen
const LONGEST_SHOWN_SIDE = 1600;

/**
 * Its text runs toward the middle of the frame. It stands above the box, or beside it where it would
 * leave the frame or hide another sign on the same pole.
 * @type {(mark: Mark, all: Mark[], frameWidth: number) => SVGElement}
 */
function outline({ box: [x, y, x2, y2], text, isUnknown, isChosen, hasGrips }, all, frameWidth) {
  const top = y - frameWidth / 20;
  const isBeside =
    top < 0 || all.some(({ box }) => box[0] < x2 && box[2] > x && box[1] < y && box[3] > top);
  const runsLeft = x > frameWidth * 0.75;
  const place = isBeside
    ? { x: runsLeft ? x : x2, dx: runsLeft ? "-.3em" : ".3em", y, dy: "1em" }
    : { x: runsLeft ? x2 : x, y, dy: "-.35em" };
  return svg(
    "g",
    { class: [isUnknown && "unknown", isChosen && "chosen"].filter(Boolean).join(" ") },
    svg("rect", { x, y, width: x2 - x, height: y2 - y }),
    hasGrips && svg("path", { d: `M${x} ${y}h0M${x2} ${y}h0M${x} ${y2}h0M${x2} ${y2}h0` }),
    svg("text", { ...place, "text-anchor": runsLeft ? "end" : "start" }, text),
  );
}

/**
 * A picture with a layer for its marks.
 * @param {ImageBitmap} bitmap
 * @param {{width: number, height: number}} [size] Of the frame that the boxes refer to.
 * @param {number} [longestSide]
 */
export function markedPicture(bitmap, { width, height } = bitmap, longestSide) {
  const layer = svg("svg", {
    viewBox: `0 0 ${width} ${height}`,
    "font-size": width / 48,
    role: "img",
    "aria-label": "The frame and its boxes",
  });
  const canvas = crop(bitmap, null, longestSide);
  canvas.className = "";
  return {
    element: h("div", { class: "frame overlaid" }, canvas, layer),
    /** @param {Mark[]} marks */
    show: (marks) =>
      fill(
        layer,
        marks.map((mark) => outline(mark, marks, width)),
      ),
  };
}

/**
 * Only a box that was just clicked or moved can be resized, so that a new one can start at the
 * corner of another, as for two signs on one post.
 * @param {ImageBitmap} bitmap
 * @param {Listener} listener
 */
export function frameEditor(bitmap, { onAdd, onMove, onChoose }) {
  const { element: surface, show } = markedPicture(bitmap, bitmap, LONGEST_SHOWN_SIDE);
  /** @type {Mark[]} */
  let marks = [];
  /** @type {{start: number[], under: number, index: number, sides: boolean[]} | undefined} */
  let drag;
  let gripped = -1;
  const redraw = () => show(marks.map((mark, i) => ({ ...mark, hasGrips: i === gripped })));

  /** @param {PointerEvent} event */
  function pointAt(event) {
    const { x, y } = pointerAt(event, surface, bitmap);
    return [x, y];
  }

  /** @param {PointerEvent} event Takes a box by the sides that it is near, or else whole. */
  function gripAt(event) {
    const start = pointAt(event);
    const reach = (GRIP_PIXELS * bitmap.width) / surface.clientWidth;
    const area = (/** @type {Mark} */ { box }) => (box[2] - box[0]) * (box[3] - box[1]);
    const [mark] = marks
      .filter(({ box }) => start.every((at, i) => at > box[i] - reach && at < box[i + 2] + reach))
      .sort(
        (a, b) => Number(b === marks[gripped]) - Number(a === marks[gripped]) || area(a) - area(b),
      );
    const under = marks.indexOf(mark);
    const near = (mark?.box ?? []).map((side, i) => {
      const inward = (start[i % 2] - side) * (i < 2 ? 1 : -1);
      return inward < Math.min(reach, (mark.box[(i % 2) + 2] - mark.box[i % 2]) / 4);
    });
    if (mark && !near.includes(true))
      return { start, under, index: under, sides: near.map(() => true) };
    if (mark && under === gripped) return { start, under, index: under, sides: near };
    return { start, under, index: -1, sides: [false, false, true, true] };
  }

  /** @type {(event: PointerEvent, grip: NonNullable<typeof drag>) => Box} */
  function draggedBox(event, { start, index, sides }) {
    const from = marks[index]?.box ?? [...start, ...start];
    const at = pointAt(event);
    const moved = from.map((side, i) => side + (sides[i] ? at[i % 2] - start[i % 2] : 0));
    return within(bitmap, moved);
  }

  surface.classList.add("editable");
  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = gripAt(event);
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    if (drag) {
      const others = marks.filter((_, i) => i !== drag?.index);
      show([...others, { box: draggedBox(event, drag), isChosen: true }]);
    } else {
      const { index, sides } = gripAt(event);
      surface.dataset.grip = index < 0 ? "" : [..."wnes"].filter((_, i) => sides[i]).join("");
    }
  });
  surface.addEventListener("pointerup", (event) => {
    if (!drag) return;
    const [{ index, under }, box] = [drag, draggedBox(event, drag)];
    const isMoved = String(box) !== String(marks[index] && within(bitmap, marks[index].box));
    const isDrawn = isMoved && isLargeEnough(box);
    gripped = isDrawn ? index : under;
    if (gripped >= 0) onChoose?.(gripped);
    if (isDrawn && index < 0) onAdd(box);
    else if (isDrawn) onMove(index, box);
  });
  surface.addEventListener("lostpointercapture", () => {
    drag = undefined;
    redraw();
  });

  const whole = [0, 0, bitmap.width, bitmap.height];
  return {
    element: stack(
      surface,
      disclosure("Type a box", () => boxForm(bitmap, whole, "Add box", onAdd)),
    ),
    /** @param {Mark[]} next */
    show(next) {
      if (next.length !== marks.length) gripped = -1;
      marks = next;
      redraw();
    },
  };
}

/** @param {Box} box */
const isLargeEnough = ([x1, y1, x2, y2]) => Math.min(x2 - x1, y2 - y1) >= LEAST_SIDE;

/**
 * The box between two corners, in whole pixels of the frame.
 * @type {(size: {width: number, height: number}, corners: number[]) => Box}
 */
function within({ width, height }, corners) {
  const [x1, y1, x2, y2] = corners.map((at, i) => clamp(Math.round(at), 0, i % 2 ? height : width));
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

/**
 * @param {ImageBitmap} bitmap
 * @param {Box} box
 * @param {string} action
 * @param {(box: Box) => void} onBox
 */
export function boxForm(bitmap, box, action, onBox) {
  const inputs = within(bitmap, box).map((value, i) => {
    const max = i % 2 ? bitmap.height : bitmap.width;
    return h("input", { type: "number", required: true, min: 0, max, value, oninput: check });
  });
  const typed = () =>
    within(
      bitmap,
      inputs.map((input) => input.valueAsNumber),
    );
  function check() {
    const fault = `A box has at least ${LEAST_SIDE} pixels a side.`;
    inputs[2].setCustomValidity(isLargeEnough(typed()) ? "" : fault);
  }
  return form(
    () => onBox(typed()),
    fields(["Left", "Top", "Right", "Bottom"].map((name, i) => field(name, inputs[i]))),
    row(h("button", {}, action)),
  );
}
