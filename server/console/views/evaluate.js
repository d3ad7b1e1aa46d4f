// Evaluate: accuracy against noise, and on labelled inputs, with the mistakes and a threshold.
/** @import { Model, Scorecard } from "../api/types.js" */
/** @import { ShowMistakes } from "../evaluate/scorecard.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { hasTask } from "../api/kinds.js";
import { allLabels } from "../api/labels.js";
import { mistakeList } from "../evaluate/mistakes.js";
import { noiseTest } from "../evaluate/noise.js";
import { scorecard } from "../evaluate/scorecard.js";
import { inputsOf } from "../inputs/chosen.js";
import { inputsForm } from "../inputs/form.js";
import { Activity } from "../ui/activity.js";
import { fill, h, reveal } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import {
  button,
  card,
  emptyState,
  halves,
  hint,
  row,
  stack,
  stats,
  success,
  warning,
} from "../ui/parts.js";

/** @type {(model: Model) => View} */
export function evaluateView(model) {
  const labelled = labelledTest(model);
  if (!hasTask(model, "noise_test")) return labelled;
  let noise = noiseTest(model);
  const element = stack(noise.element, labelled.element);

  function update() {
    const old = noise;
    old.stop();
    noise = noiseTest(model);
    old.element.replaceWith(noise.element);
    labelled.update();
  }
  return { element, update };
}

/** @param {Model} model */
function labelledTest(model) {
  const empty = () =>
    emptyState("Not scored yet", "Inputs that the model was not taught give the honest figure.");
  const [note, result, mistakes] = [h("div", { role: "status" }), stack(empty()), h("div")];
  /** @type {number | undefined} That of the model which the scores on show are about. */
  let scored;
  let started = 0;
  const applying = row();

  function onStart() {
    [scored, started] = [undefined, model.revision];
    fill(result, empty());
    fill(mistakes);
    update();
  }

  function update() {
    const isOld = scored !== undefined && scored !== model.revision;
    const again = button("Evaluate again", () => form.element.requestSubmit());
    fill(note, isOld && stack(warning("The model has changed since these scores."), row(again)));
    applying.hidden = isOld;
  }

  /** @type {(scores: Scorecard, chosen: Chosen) => Promise<HTMLElement[]>} */
  async function onReply(scores, chosen) {
    const inputs = await inputsOf(chosen, scores.count);
    const all = scores.mistakes ?? [];
    const taught = new Set((await allLabels(model)).map(({ label }) => label));
    const untaught = scores.labels.reduce(
      (sum, { label, count }) => sum + (taught.has(label) ? 0 : count),
      0,
    );
    /** @type {ShowMistakes} */
    function show(title, isPicked) {
      fill(mistakes, mistakeList(model, title, all.filter(isPicked), inputs));
      reveal(mistakes);
    }
    scored = started;
    fill(
      result,
      hint(`On ${chosen.name}`),
      scorecard(scores, show, untaught),
      threshold(model, scores, scored, applying),
    );
    fill(mistakes, all.length > 0 && mistakeList(model, "All mistakes", all, inputs));
    update();
    return [success(`Scored ${counted(scores.count, "input")}. The model is unchanged.`)];
  }

  const form = inputsForm(model, {
    route: "evaluate",
    action: "Evaluate",
    title: "Evaluating",
    query: () => ({ include: "mistakes" }),
    onStart,
    onReply,
  });
  const cards = halves(
    card("Your own test set", form.element),
    card("Scores on your test set", note, result),
  );
  return { element: stack(cards, mistakes), update };
}

/**
 * @param {Model} model
 * @param {Scorecard} scores
 * @param {number} revision That of the model which was scored.
 * @param {HTMLElement} applying Gets the button, and is hidden once the scores are out of date.
 */
function threshold(model, scores, revision, applying) {
  const { min_score: inForce, suggested_min_score: suggested = null } = scores;
  if (inForce === undefined) return false;
  const activity = new Activity();
  const figures = h("div");
  /** @param {number} least */
  const show = (least) =>
    fill(figures, stats({ "In force": least.toFixed(4), Suggested: suggested?.toFixed(4) ?? "–" }));
  const apply = button("Apply the suggestion", async () => {
    const json = { min_score: suggested };
    apply.disabled = true;
    const saved = await activity.run({
      method: "PATCH",
      path: modelPath(model.name),
      json,
      revision,
    });
    apply.disabled = Boolean(saved);
    if (!saved) return;
    show(Number(suggested));
    activity.say(success("Applied. To undo it, empty min_score under Settings."));
  });
  show(inForce);
  fill(applying, apply);
  return stack(
    h("h3", {}, "The least score that gets a name"),
    figures,
    hint(
      suggested === null
        ? "No threshold gives these inputs a precision of 99%."
        : "The suggestion names the most of these inputs at a precision of 99%.",
    ),
    suggested !== null &&
      suggested < inForce &&
      scores.negative_count === 0 &&
      warning(
        "This set has no negatives, so it cannot show what else a lower threshold would name.",
      ),
    suggested !== null && applying,
    activity.element,
  );
}
