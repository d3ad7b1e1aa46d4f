// The controls that make an input to recall.
/** @import { Upload } from "../api/call.js" */
/** @import { Entry, EntryPage, Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { entriesOf, kindOf, listEntries } from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { h } from "../ui/dom.js";
import { dropzone } from "../ui/dropzone.js";
import { percent } from "../ui/format.js";
import { Pager } from "../ui/pager.js";
import { button, field, form, hint, row, select } from "../ui/parts.js";
import { darknessOf, decode, picture } from "../ui/picture.js";
import { parseVectors, vectorsInput } from "../ui/vectors.js";
import { darknessOfBitmap } from "./ink.js";
import { Pad } from "./pad.js";

/** @typedef {{body: {json?: unknown, upload?: Upload}, portrait?: Element}} Cue */

const FIRST_NOISE = 0.25;
const STORED_A_PAGE = 12;

/**
 * Offers the model's own entries as starting points, and picks the first at once.
 * @param {Model} model
 * @param {(entry: Entry) => void} onPick
 */
function storedEntries(model, onPick) {
  const { noun, form: held } = kindOf(model);
  let isFirst = true;
  /** @type {Pager<EntryPage>} */
  const pager = new Pager({
    name: `stored ${noun}s`,
    layout: "swatches",
    call: () =>
      listEntries(model, {
        limit: STORED_A_PAGE,
        include: model.input?.length ? held : `image,${held}`,
      }),
    items(page) {
      const entries = entriesOf(page);
      if (isFirst && entries.length > 0) onPick(entries[0]);
      isFirst = false;
      return entries.map((entry) =>
        h(
          "button",
          { type: "button", onclick: () => onPick(entry) },
          picture(entry, entry.label ?? `${noun} ${entry.id}`),
        ),
      );
    },
  });
  pager.restart();
  return [h("h3", {}, `Start from a stored ${noun}`), pager.element];
}

/**
 * @param {Model} model
 * @param {(cue: Cue) => void} onCue
 */
export function vectorCues(model, onCue) {
  const input = vectorsInput(3);
  function ask() {
    const [vector = {}] = parseVectors(input.value.replaceAll("\n", " "), model);
    onCue({ body: { json: { inputs: [vector] } }, portrait: picture(vector) });
  }
  return [
    form(
      ask,
      field(`A vector of ${model.input?.length} numbers`, input),
      row(h("button", { class: "primary" }, "Recall")),
    ),
    ...storedEntries(model, ({ bits, vector }) => {
      input.value = bits ?? vector?.map((value) => value.toFixed(3)).join(", ") ?? "";
      ask();
    }),
  ];
}

/**
 * @param {Model} model
 * @param {(cue: Cue) => void} onCue
 */
export function pictureCues(model, onCue) {
  const { width = 1, height = 1, threshold } = model.input ?? {};
  const isBinary = kindOf(model).form === "bits";
  const brush = select({ 1: "Ink", 0: "Paper" }, "1");
  const pad = new Pad({ width, height }, () => Number(brush.value), askAboutPad);
  const noise = h("input", {
    type: "range",
    max: 0.5,
    step: 0.01,
    value: FIRST_NOISE,
    oninput: applyNoise,
  });
  const noiseText = h("span");

  function askAboutPad() {
    const values = pad.values();
    const input = isBinary
      ? { bits: values.join("") }
      : { vector: values.map((value) => Number(value.toFixed(3))) };
    onCue({ body: { json: { inputs: [input] } }, portrait: pad.snapshot() });
  }

  function showNoise() {
    noiseText.textContent =
      noise.ariaValueText = `${percent(noise.valueAsNumber)} of pixels flipped`;
    pad.setNoise(noise.valueAsNumber);
  }

  function applyNoise() {
    showNoise();
    askAboutPad();
  }

  /** @param {number[]} darkness */
  function start(darkness) {
    pad.load(darkness);
    applyNoise();
  }

  /** @param {PickedFile[]} files The file itself is sent, until noise or paint changes it. */
  async function open([file]) {
    const bitmap = await decode(file.blob);
    noise.value = "0";
    pad.load(
      bitmap ? darknessOfBitmap(bitmap, { width, height }, isBinary ? threshold : undefined) : [],
    );
    showNoise();
    onCue({ body: { upload: uploadOne(file) }, portrait: bitmap && pad.snapshot() });
  }

  function clear() {
    noise.value = "0";
    start([]);
  }

  function reshuffle() {
    pad.reshuffle();
    applyNoise();
  }

  return [
    pad.element,
    hint("Drag to paint, or use the arrow keys and Space."),
    field(["Noise: ", noiseText], noise),
    h(
      "div",
      { class: "row tools" },
      field("Brush", brush),
      button("New noise", reshuffle),
      button("Clear", clear),
    ),
    ...storedEntries(model, (entry) => start(darknessOf(entry))),
    dropzone({ prompt: "Or drop a picture of your own" }, open),
  ];
}
