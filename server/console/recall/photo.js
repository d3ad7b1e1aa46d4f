// Recall on a photo model: boxes on a frame, the examples that they match, and corrections.
/** @import { Call } from "../api/call.js" */
/** @import { Box, Candidate, Label, Model, Result, Results } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { View } from "../views/view.js" */
import { modelPath } from "../api/call.js";
import { labelQuery } from "../api/kinds.js";
import { isArchive, uploadInputs, uploadOne } from "../api/upload.js";
import { chosenFiles } from "../inputs/chosen.js";
import { dropzone } from "../inputs/dropzone.js";
import { mayRevive, relabelWarning, teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { bar } from "../ui/chart.js";
import { fill, h } from "../ui/dom.js";
import { decimal } from "../ui/format.js";
import { frameEditor } from "../ui/frame.js";
import { LabelField } from "../ui/label-field.js";
import { problem } from "../ui/messages.js";
import {
  button,
  card,
  emptyState,
  form,
  halves,
  hint,
  labelText,
  stack,
  success,
} from "../ui/parts.js";
import { crop, decode, entryPicture } from "../ui/picture.js";
import { manyResults } from "./many.js";
import { headline } from "./result.js";

/** @typedef {{model: Model, file: PickedFile, bitmap?: ImageBitmap}} Subject */

/** @type {(model: Model) => View} */
export function photoRecall(model) {
  const stage = stack();
  const results = stack(
    emptyState(
      "No picture yet",
      "Each box gets its result here, with the examples that it matched.",
    ),
  );
  let recall = async () => {};

  /** @param {PickedFile[]} files */
  async function open([file]) {
    const parts = pictureParts({ model, file, bitmap: await decode(file.blob) });
    fill(stage, parts.stage);
    fill(results, parts.results);
    ({ recall } = parts);
    recall();
  }

  const prompt = "Drop a crop, an archive of them, or a whole frame to draw boxes on";
  const element = halves(
    card("Frame", stage, dropzone({ prompt }, open)),
    card("Results", results),
  );
  return { element, update: () => recall() };
}

/** @param {Subject} subject */
function pictureParts(subject) {
  const { model, file, bitmap } = subject;
  const whole = finding(subject);
  /** @type {ReturnType<typeof finding>[]} */
  let boxed = [];
  const activity = new Activity();
  const list = h("ol", { class: "findings listed", "aria-live": "polite" });

  /** @param {Box} box */
  function findingAt(box) {
    const made = finding(subject, box, () => setBoxes(boxed.filter((other) => other !== made)));
    return made;
  }

  const editor =
    bitmap &&
    frameEditor(bitmap, {
      onAdd: (box) => setBoxes([...boxed, findingAt(box)]),
      onMove: (index, box) => setBoxes(boxed.map((old, i) => (i === index ? findingAt(box) : old))),
    });

  /** @param {typeof boxed} next */
  function setBoxes(next) {
    boxed = next;
    editor?.show(boxed.map(({ box = [] }, i) => ({ box, text: String(i + 1) })));
    recall();
  }

  async function recall() {
    const asked = boxed.length > 0 ? boxed : [whole];
    /** @type {Call<Results>} */
    const call = {
      method: "POST",
      path: modelPath(model.name, "recall"),
      query: { box: boxed.map(({ box }) => String(box)) },
      upload: uploadOne(file),
    };
    const reply = await activity.run(call);
    if (!reply) return activity.error ? fill(list) : undefined;
    // A correction would give its label to every picture of an archive.
    if (isArchive(file) || reply.results.length > asked.length) {
      return fill(list, h("li", {}, await manyResults(model, reply, chosenFiles(model, [file]))));
    }
    asked.forEach(({ show }, i) => show(reply.results[i], i));
    const elements = asked.map(({ element }) => element);
    const isSame =
      list.children.length === elements.length &&
      elements.every((each, i) => each === list.children[i]);
    if (!isSame) fill(list, elements);
  }

  return {
    stage: editor
      ? [hint("Drag a box around each thing to name. Click a box to resize it."), editor.element]
      : hint(`${file.path} was sent whole, since the browser cannot show it as one picture.`),
    results: [list, activity.element],
    recall,
  };
}

/**
 * One box, or the whole picture, with its result and the controls that correct it.
 * @param {Subject} subject
 * @param {Box} [box]
 * @param {() => void} [onRemove]
 */
function finding({ model, file, bitmap }, box, onRemove) {
  const activity = new Activity();
  const [title, matches] = [h("div"), h("ul", { class: "matches" })];
  const other = new LabelField(model, "Or another label");
  const controls = h(
    "fieldset",
    { class: "stack" },
    matches,
    h(
      "div",
      { class: "row tools" },
      other.element,
      h("button", {}, "Teach"),
      button("It is nothing", () => teach(null)),
    ),
  );
  /** @type {Label[]} A correction changes the scores, but moves no button. */
  let order = [];

  /** @param {Label} label Null teaches a negative example. */
  async function teach(label) {
    const named = { path: file.path, open: async () => file.blob }; // so that it keeps its source
    const upload = uploadInputs([{ file: named, members: box && { boxes: [box] } }]);
    const call = teachingCall(model, { query: labelQuery(label), upload });
    controls.disabled = true;
    const taught = await activity.run({ ...call, job: undefined });
    controls.disabled = false;
    if (!taught) return;
    other.value = null;
    activity.say(success("Taught as ", labelText(label), "."), relabelWarning(taught));
  }

  /** @type {(result: Result, index: number) => void} */
  function show(result, index) {
    const candidates = result.candidates ?? [];
    const fresh = candidates.map(({ label }) => label).filter((label) => !order.includes(label));
    const isListed = (/** @type {Label} */ label) => candidates.some((c) => c.label === label);
    order = [
      ...order.flatMap((label) => (isListed(label) ? [label] : fresh.splice(0, 1))),
      ...fresh,
    ];
    fill(
      title,
      h("small", {}, box ? `Box ${index + 1}` : "Whole picture"),
      result.error ? problem(result.error) : headline(result),
    );
    fill(
      matches,
      [...candidates]
        .sort((a, b) => order.indexOf(a.label) - order.indexOf(b.label))
        .map((candidate) => match(model, candidate, teach)),
    );
    controls.hidden = Boolean(result.error);
  }

  const element = h(
    "li",
    { class: "stack" },
    h(
      "header",
      { class: "subject" },
      bitmap && crop(bitmap, box),
      title,
      onRemove && button("Remove", onRemove, "quiet"),
    ),
    form(() => teach(other.value), controls, activity.element),
  );
  return { box, element, show };
}

/**
 * A candidate, with the stored example that earned its score.
 * @type {(model: Model, candidate: Candidate, teach: (label: Label) => void) => HTMLElement}
 */
function match(model, { label, score, pattern_id: id }, teach) {
  const choose = button(
    "It is this",
    async () => (await mayRevive(model, [label])) && teach(label),
  );
  choose.ariaLabel = `It is this: teach as ${label ?? "negative"}`;
  return h(
    "li",
    {},
    entryPicture(model, id),
    h("div", {}, labelText(label), h("div", { class: "measured" }, bar(score), decimal(score))),
    choose,
  );
}
