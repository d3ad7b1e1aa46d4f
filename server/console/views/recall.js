// Recall: an input on one side, and what the model makes of it on the other.
/** @import { Call } from "../api/call.js" */
/** @import { Model, Results } from "../api/types.js" */
/** @import { Cue } from "../recall/cues.js" */
import { modelPath } from "../api/call.js";
import { drawnForm, takesPhotos, takesPictures } from "../api/kinds.js";
import { explanation, outcome } from "../recall/answer.js";
import { pictureCues, vectorCues } from "../recall/cues.js";
import { photoRecall } from "../recall/photo.js";
import { Activity } from "../ui/activity.js";
import { fill, h } from "../ui/dom.js";
import { card, emptyState, split, stack } from "../ui/parts.js";

let isAnswerAwaited = false;

/** Scrolls to the next answer, which on a phone lies screens below its input. */
export function revealNextAnswer() {
  isAnswerAwaited = true;
}

/**
 * @param {Model} model
 * @param {() => void} onChange
 */
export function recallView(model, onChange) {
  return takesPhotos(model) ? photoRecall(model, onChange) : patternRecall(model);
}

/** @param {Model} model */
function patternRecall(model) {
  const activity = new Activity();
  const answer = stack(emptyState("No input yet", "The answer appears here."));
  const verdict = h("div", { role: "status" });
  const reasons = h("div", { class: "pair" });
  const answerCard = card("Answer", verdict, answer, activity.element);
  /** @type {Cue | undefined} */
  let waiting;
  let isBusy = false;

  /** @param {Cue} cue */
  async function ask({ body, portrait }) {
    /** @type {Call<Results>} */
    const call = {
      method: "POST",
      path: modelPath(model.name, "recall"),
      query: { include: `trace,${drawnForm(model)}` },
      ...body,
    };
    const result = (await activity.run(call))?.results[0];
    const shown = result && outcome(result, portrait);
    fill(verdict, shown?.verdict);
    fill(answer, shown?.steps);
    fill(reasons, result && explanation(result));
    if (isAnswerAwaited) answerCard.scrollIntoView({ block: "nearest" });
    isAnswerAwaited = false;
  }

  /** @param {Cue} cue A dragged slider makes many: one is asked at a time, and the newest waits. */
  async function onCue(cue) {
    waiting = cue;
    if (isBusy) return;
    isBusy = true;
    while (waiting) {
      const next = waiting;
      waiting = undefined;
      await ask(next);
    }
    isBusy = false;
  }

  const { sources, editor } = (takesPictures(model) ? pictureCues : vectorCues)(model, onCue);
  return stack(
    h("section", { class: "card sources" }, sources),
    split(card("Input", editor), stack(answerCard, reasons)),
  );
}
