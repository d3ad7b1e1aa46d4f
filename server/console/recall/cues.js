// The controls that make an input to recall.
/** @import { Upload } from "../api/call.js" */
/** @import { Entry, EntryPage, Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Child } from "../ui/dom.js" */
import { entriesOf, kindOf, listEntries, makesClusters, takesPictures } from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { h } from "../ui/dom.js";
import { dropzone } from "../ui/dropzone.js";
import { percent } from "../ui/format.js";
import { Pager } from "../ui/pager.js";
import { button, field, form, hint, row, select, stack, submitButton } from "../ui/parts.js";
import { darknessOf, decode, picture } from "../ui/picture.js";
import { parseVector, vectorsInput } from "../ui/vectors.js";
import { darknessOfBitmap } from "./ink.js";
import { Pad } from "./pad.js";

/** @typedef {{body: {json?: unknown, upload?: Upload}, portrait?: Element}} Cue */
/** @typedef {{sources: Child, editor: Child}} CueControls */

const FIRST_NOISE = 0.25;
const STORED_A_PAGE = 12;
const HOW_TO_PAINT = "Paint by dragging, or with the arrow keys and Space.";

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
        include: takesPictures(model) ? `image,${held}` : held,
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
  return stack(h("h2", {}, `Start from a stored ${noun}`), pager.element);
}

/**
 * @param {Model} model
 * @param {(cue: Cue) => void} onCue
 * @returns {CueControls}
 */
export function vectorCues(model, onCue) {
  const input = vectorsInput(3);
  function ask() {
    const vector = parseVector(input.value, model, false);
    onCue({ body: { json: { inputs: [vector] } }, portrait: picture(vector) });
  }
  return {
    sources: storedEntries(model, ({ bits, vector }) => {
      input.value = bits ?? vector?.map((value) => value.toFixed(3)).join(", ") ?? "";
      ask();
    }),
    editor: form(
      ask,
      field(`A vector of ${model.input?.length} numbers`, input),
      row(submitButton("Recall")),
    ),
  };
}

/**
 * @param {Model} model
 * @param {(cue: Cue) => void} onCue
 * @returns {CueControls}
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
    value: makesClusters(model) ? 0 : FIRST_NOISE,
    oninput: applyNoise,
  });
  const noiseText = h("span");
  const advice = hint(HOW_TO_PAINT);

  function askAboutPad() {
    advice.textContent = HOW_TO_PAINT;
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
    advice.textContent = bitmap ? HOW_TO_PAINT : `The browser cannot show ${file.path}.`;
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

  const tools = [field("Brush", brush), button("New noise", reshuffle), button("Clear", clear)];
  return {
    sources: [
      storedEntries(model, (entry) => start(darknessOf(entry))),
      dropzone({ prompt: "Or drop a picture of your own" }, open),
    ],
    editor: [
      field(["Noise: ", noiseText], noise),
      pad.element,
      h("div", { class: "row tools" }, tools),
      advice,
    ],
  };
}
