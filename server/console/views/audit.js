// Audit: find the examples whose labels are in doubt.
/** @import { Call } from "../api/call.js" */
/** @import { Model, Suspect } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { suspectSteps } from "../audit/suspects.js";
import { Activity } from "../ui/activity.js";
import { fill, reveal } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { button, card, emptyState, hint, row, split, stack, success } from "../ui/parts.js";

const MOST_SUSPECTS = 1000;
const LEAST_DOUBT = 0.5; // above it, another label fits better

/** @type {(model: Model) => View} */
export function auditView(model) {
  const activity = new Activity();
  const review = stack(emptyState("Not audited yet", "The most doubtful example comes first."));
  /** @type {ReturnType<typeof suspectSteps> | undefined} */
  let steps;
  const start = button("Audit", run, "primary");

  async function run() {
    /** @type {Call<{suspects: Suspect[]}>} */
    const call = {
      method: "POST",
      path: modelPath(model.name, "audit"),
      query: { limit: MOST_SUSPECTS },
      job: `Auditing ${model.name}`,
    };
    start.disabled = true;
    const reply = await activity.run(call);
    start.disabled = false;
    if (!reply) return;
    const suspects = reply.suspects.filter(({ score }) => score > LEAST_DOUBT);
    const count = suspects.length;
    const amount = `${count === MOST_SUSPECTS ? "at least " : ""}${counted(count, "example")}`;
    activity.say(success(`Another label fits better for ${amount}.`));
    steps = count > 0 ? suspectSteps(model, suspects) : undefined;
    fill(review, steps?.element ?? emptyState("No label is in doubt"));
    steps?.focus();
    reveal(review);
  }

  const about = hint(
    "Finds the examples that look more like another label than their own. ",
    "The arrow keys step through them, and each button shows its key.",
  );
  return {
    element: split(
      card("Find wrong labels", about, row(start), activity.element),
      card("Suspects", review),
    ),
    update: () => steps?.update(),
  };
}
