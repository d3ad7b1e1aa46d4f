// The controls that make an input to recall.
/** @import { Body } from "../api/call.js" */
/** @import { Entry, Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
/** @import { Child } from "../ui/dom.js" */
import {
  entriesOf,
  heldForm,
  listEntries,
  makesClusters,
  nounOf,
  takesPictures,
} from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { chosenFiles, chosenRows } from "../inputs/chosen.js";
import { dropzone } from "../inputs/dropzone.js";
import { rowsInput } from "../inputs/rows.js";
import { h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { remoteList } from "../ui/pager.js";
import { button, field, form, hint, row, select, stack, submitButton } from "../ui/parts.js";
import { decode, inkOf, picture } from "../ui/picture.js";
import { inkOfBitmap } from "./ink.js";
import { Pad } from "./pad.js";

/** @typedef {{body: Body, chosen?: Chosen, portrait?: Element}} Input `chosen` may be many rows. */
/** @typedef {{sources: Child, editor: Child, reload: () => Promise<void>}} Controls */

const FIRST_NOISE = 0.25;
const STORED_A_PAGE = 12;
const HOW_TO_PAINT = "Paint by dragging, or with the arrow keys and Space.";

/**
 * Offers the model's own entries as starting points, and picks the first at once.
 * @param {Model} model
 * @param {(entry: Entry) => void} onPick
 */
function storedEntries(model, onPick) {
  const [noun, held] = [nounOf(model), heldForm(model)];
  const include = takesPictures(model) ? `image,${held}` : held;
  let isFirst = true;
  const pager = remoteList(
    { name: `stored ${noun}s`, layout: "swatches" },
    () => listEntries(model, { limit: STORED_A_PAGE, include }),
    (page) => {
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
  );
  pager.restart();
  const element = stack(h("h2", {}, `Start from a stored ${noun}`), pager.element);
  return { element, reload: () => pager.reload() };
}

/** @type {(model: Model, onInput: (input: Input) => void) => Controls} */
export function vectorControls(model, onInput) {
  const rows = rowsInput(6);
  rows.required = true;
  /** @type {(chosen: Chosen, portrait?: Element) => void} */
  const ask = (chosen, portrait) => onInput({ body: chosen.body, chosen, portrait });
  const stored = storedEntries(model, (entry) => {
    rows.value = entry.bits ?? entry.vector?.map((value) => value.toFixed(3)).join(", ") ?? "";
    ask(chosenRows(model, rows.value, false), picture(entry));
  });
  return {
    sources: [
      stored.element,
      dropzone({ prompt: "Or drop a CSV, TSV or .npy file" }, (files) =>
        ask(chosenFiles(model, files)),
      ),
    ],
    editor: form(
      () => ask(chosenRows(model, rows.value, false)),
      field("Vectors, one a line", rows),
      hint(`${model.input?.length} numbers with commas or spaces between them.`),
      row(submitButton("Recall")),
    ),
    reload: stored.reload,
  };
}

/** @type {(model: Model, onInput: (input: Input) => void) => Controls} */
export function pictureControls(model, onInput) {
  const { width = 1, height = 1, threshold, ink } = model.input ?? {};
  const sheet = { width, height, isInkLight: ink === "light" };
  const isBinary = heldForm(model) === "bits";
  const brush = select({ 1: "Ink", 0: "Paper" }, "1");
  const pad = new Pad(sheet, () => Number(brush.value), askAboutPad);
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
    onInput({ body: { json: { inputs: [input] } }, portrait: pad.snapshot() });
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

  /** @param {number[]} values */
  function start(values) {
    pad.load(values);
    applyNoise();
  }

  /** @param {PickedFile[]} files The file itself is sent, until noise or paint changes it. */
  async function open([file]) {
    const bitmap = await decode(file.blob);
    noise.value = "0";
    pad.load(bitmap ? inkOfBitmap(bitmap, sheet, isBinary ? threshold : undefined) : []);
    showNoise();
    advice.textContent = bitmap ? HOW_TO_PAINT : `${file.path} was sent as it is.`;
    const chosen = chosenFiles(model, [file]);
    onInput({ body: { upload: uploadOne(file) }, chosen, portrait: bitmap && pad.snapshot() });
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
  const stored = storedEntries(model, (entry) => start(inkOf(entry)));
  return {
    reload: stored.reload,
    sources: [
      stored.element,
      dropzone({ prompt: "Or drop a picture of your own, or an archive" }, open),
    ],
    editor: [
      field(["Noise: ", noiseText], noise),
      pad.element,
      h("div", { class: "row tools" }, tools),
      advice,
    ],
  };
}
