// Recall: an input on one side, and what the model makes of it on the other.
/** @import { Call } from "../api/call.js" */
/** @import { Model, Results } from "../api/types.js" */
/** @import { Input } from "../recall/controls.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { drawnForm, takesPhotos, takesPictures } from "../api/kinds.js";
import { pictureControls, vectorControls } from "../recall/controls.js";
import { manyResults } from "../recall/many.js";
import { photoRecall } from "../recall/photo.js";
import { explanation, headline, stepsOf } from "../recall/result.js";
import { Activity } from "../ui/activity.js";
import { fill, h, reveal } from "../ui/dom.js";
import { card, emptyState, split, stack } from "../ui/parts.js";

/** @type {(model: Model) => View} */
export const recallView = (model) => (takesPhotos(model) ? photoRecall : patternRecall)(model);

/** @type {(model: Model) => View} */
function patternRecall(model) {
  const activity = new Activity();
  const summary = h("div", { role: "status" });
  const steps = stack(emptyState("No input yet", "The result appears here."));
  const reasons = h("div", { class: "pair" });
  const resultCard = card("Result", summary, steps, activity.element);
  /** @type {Input | undefined} */
  let latest;
  let isBusy = false;
  let isResultAwaited = false; // on a phone, it lies screens below its input

  /** @param {Input} input Only a lone input is explained, since a trace is long. */
  async function ask({ body, chosen, portrait }) {
    /** @type {Call<Results>} */
    const call = { method: "POST", path: modelPath(model.name, "recall"), ...body };
    const many = chosen && !portrait ? await activity.run(call) : { results: [] };
    if (chosen && many && many.results.length > 1) {
      fill(steps, await manyResults(model, many, chosen));
      for (const part of [summary, reasons]) fill(part);
      return reveal(resultCard);
    }
    const query = { include: `trace,${drawnForm(model)}` };
    const result = many && (await activity.run({ ...call, query }))?.results[0];
    fill(summary, result && headline(result));
    fill(steps, result && stepsOf(result, portrait));
    fill(reasons, result && explanation(result));
    if (isResultAwaited) resultCard.scrollIntoView({ block: "nearest" });
    isResultAwaited = false;
  }

  /** @param {Input} input A dragged slider makes many: one is asked at a time, the newest next. */
  async function onInput(input) {
    latest = input;
    if (isBusy) return;
    isBusy = true;
    for (let asked; asked !== latest;) await ask((asked = latest));
    isBusy = false;
  }

  const controls = (takesPictures(model) ? pictureControls : vectorControls)(model, onInput);
  return {
    element: stack(
      h("section", { class: "card sources" }, controls.sources),
      split(card("Input", controls.editor), stack(resultCard, reasons)),
    ),
    update: () => Promise.all([controls.reload(), latest && onInput({ ...latest })]),
    start: () => (isResultAwaited = true),
  };
}
