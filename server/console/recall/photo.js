// Recall on a photo model: boxes on a frame, the examples that they match, and corrections.
/** @import { Call, Query } from "../api/call.js" */
/** @import { Candidate, Entry, Model, Result, Results, Training } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Box } from "./frame.js" */
import { modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { entriesPath } from "../api/kinds.js";
import { uploadOne } from "../api/upload.js";
import { Activity } from "../ui/activity.js";
import { bar } from "../ui/chart.js";
import { fill, h } from "../ui/dom.js";
import { dropzone } from "../ui/dropzone.js";
import { decimal } from "../ui/format.js";
import { problem } from "../ui/messages.js";
import {
  button,
  card,
  emptyState,
  field,
  form,
  halves,
  hint,
  labelText,
  stack,
} from "../ui/parts.js";
import { decode, picture } from "../ui/picture.js";
import { verdictOf } from "./answer.js";
import { crop, frame } from "./frame.js";

/** @typedef {(label: string | null) => Promise<void>} Teach Null teaches a negative example. */

/**
 * @param {Model} model
 * @param {() => void} onChange
 */
export function photoRecall(model, onChange) {
  const stage = stack();
  const answers = h(
    "div",
    {},
    emptyState(
      "No picture yet",
      "Each box gets its answer here, with the examples that it matched.",
    ),
  );

  /** @param {PickedFile[]} files */
  async function open([file]) {
    const study = studyOf(model, file, await decode(file.blob), onChange);
    fill(stage, study.stage);
    fill(answers, study.answers);
  }

  return halves(
    card(
      "Frame",
      stage,
      dropzone({ prompt: "Drop a crop, or a whole frame to draw boxes on" }, open),
    ),
    card("Answers", answers),
  );
}

/**
 * All that belongs to one picture.
 * @param {Model} model
 * @param {PickedFile} file
 * @param {ImageBitmap | undefined} bitmap
 * @param {() => void} onChange
 */
function studyOf(model, file, bitmap, onChange) {
  /** @type {Box[]} */
  let boxes = [];
  const [recalling, teaching] = [new Activity(), new Activity()];
  const list = h("ol", { class: "findings", "aria-live": "polite" });
  const canvas = bitmap && frame(bitmap, (box) => setBoxes([...boxes, box]));
  /** @type {<Reply>(route: string, query: Query) => Call<Reply>} */
  const post = (route, query) => ({
    method: "POST",
    path: modelPath(model.name, route),
    query,
    upload: uploadOne(file),
  });

  /** @param {Box[]} next */
  async function setBoxes(next) {
    boxes = next;
    canvas?.showBoxes(boxes);
    /** @type {Call<Results>} */
    const call = post("recall", { box: boxes.map(String) });
    const reply = await recalling.run(call);
    if (reply)
      fill(
        list,
        reply.results.map((result, i) => finding(result, next.at(i), i)),
      );
  }

  /** @type {(result: Result, box: Box | undefined, index: number) => HTMLElement} */
  function finding(result, box, index) {
    /** @type {Teach} */
    async function teach(label) {
      const query = { box: box?.join(), ...(label === null ? { negative: true } : { label }) };
      /** @type {Call<Training>} */
      const lesson = post("train", query);
      const taught = await teaching.run(lesson);
      if (!taught) return;
      const rival = taught.patterns[0].overruled_by;
      if (rival) {
        // These very pixels were later given another label, which this click takes back.
        const forget = { method: "DELETE", path: entriesPath(model, rival) };
        if ((await teaching.run(forget)) !== undefined) await teach(label);
        return;
      }
      teaching.say(h("p", { class: "success" }, "Taught as ", labelText(label), "."));
      onChange();
      setBoxes(boxes);
    }
    return h(
      "li",
      { class: "stack" },
      h(
        "header",
        { class: "subject" },
        bitmap && h("div", { class: "picture" }, crop(bitmap, box)),
        h(
          "div",
          {},
          h("small", {}, box ? `Box ${index + 1}` : "Whole picture"),
          !result.error && verdictOf(result),
        ),
        box && button("Remove", () => setBoxes(boxes.filter((other) => other !== box)), "quiet"),
      ),
      result.error ? problem(result.error) : corrections(model, result.candidates ?? [], teach),
    );
  }

  setBoxes([]);
  return {
    stage: canvas
      ? [hint("Drag a box around each thing to name."), canvas.element]
      : hint(`The browser cannot show ${file.path}, so it was sent whole.`),
    answers: stack(list, teaching.element, recalling.element),
  };
}

/**
 * @param {Model} model
 * @param {Candidate[]} candidates
 * @param {Teach} teach
 */
function corrections(model, candidates, teach) {
  const other = h("input", { required: true });
  return [
    h(
      "ul",
      { class: "matches" },
      candidates.map((candidate, i) => match(model, candidate, i, teach)),
    ),
    form(
      () => teach(other.value),
      h(
        "div",
        { class: "row tools" },
        field("Or another label", other),
        h("button", {}, "Teach"),
        button("It is nothing", () => teach(null)),
      ),
    ),
  ];
}

/**
 * A candidate, with the stored example that earned its score.
 * @param {Model} model
 * @param {Candidate} candidate
 * @param {number} rank
 * @param {Teach} teach
 */
function match(model, { label, score, pattern_id: id }, rank, teach) {
  const slot = h("div", { class: "picture" });
  /** @type {Call<Entry>} */
  const call = { method: "GET", path: entriesPath(model, id), query: { include: "image" } };
  send(call).then(
    (entry) => slot.replaceWith(picture(entry, `Example ${id}`)),
    () => fill(slot, "?"),
  );
  const choose = button("It is this", () => teach(label));
  choose.ariaLabel = `It is this: teach as ${label ?? "negative"}`;
  return h(
    "li",
    {},
    slot,
    h(
      "div",
      {},
      labelText(label),
      h("div", { class: "measured" }, bar(score, rank), decimal(score)),
    ),
    choose,
  );
}
