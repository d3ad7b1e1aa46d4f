// Discover: group what the model does not know, and teach each group its name.
/** @import { Call } from "../api/call.js" */
/** @import { Detections, Discovery, Model } from "../api/types.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { unnamedFinds } from "../discover/cut.js";
import { groupSteps } from "../discover/groups.js";
import { chosenFiles } from "../inputs/chosen.js";
import { inputsForm } from "../inputs/form.js";
import { Activity } from "../ui/activity.js";
import { fill, reveal } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";
import { problem } from "../ui/messages.js";
import {
  card,
  emptyState,
  field,
  hint,
  select,
  split,
  stack,
  success,
  warning,
} from "../ui/parts.js";

/** @param {{error?: string}[]} results */
const readCount = (results) => results.filter(({ error }) => !error).length;

/** @type {(model: Model) => View} */
export function discoverView(model) {
  const empty = () => emptyState("No groups yet", "The largest comes first.");
  const review = stack(empty());
  const grouping = new Activity();

  /** @type {(reply: Discovery, chosen: Chosen) => HTMLElement[]} */
  function onGrouped({ results, groups }, { files }) {
    // The reply does not say where an annotation's box lies, so the page could not teach it.
    if (!files || results.some(({ box }) => box !== undefined)) {
      return [problem("these are annotated frames; set “The pictures are” to whole frames")];
    }
    const unknown = whole(groups.reduce((sum, { count }) => sum + count, 0));
    const steps = groups.length > 0 ? groupSteps(model, groups, results, files) : undefined;
    fill(review, steps?.element ?? emptyState("The model knows all that it could read"));
    steps?.focus();
    reveal(review);
    const inputs = counted(readCount(results), "crop");
    return [success(`Unknown: ${unknown} of ${inputs}, in ${counted(groups.length, "group")}.`)];
  }

  /** @type {(reply: Detections, chosen: Chosen) => Promise<HTMLElement[]>} */
  async function onDetected({ results }, { files }) {
    const crops = files ? await unnamedFinds(results, files) : [];
    const frames = counted(readCount(results), "frame");
    const finds = results.flatMap(({ detections = [] }) => detections).length;
    if (finds === 0) return [warning(`Nothing was found in ${frames}, so nothing can be grouped.`)];
    if (crops.length === 0)
      return [success(`The model named all ${counted(finds, "find")} in ${frames}.`)];
    const chosen = chosenFiles(model, crops);
    /** @type {Call<Discovery>} */
    const call = { method: "POST", path: modelPath(model.name, "discover"), ...chosen.body };
    const reply = await grouping.run({ ...call, job: `Discovering with ${model.name}` });
    grouping.command.show(); // the crops are in no file
    return reply ? onGrouped(reply, chosen) : [];
  }

  const purpose = {
    action: "Discover",
    title: "Discovering with",
    onStart: () => fill(review, empty()),
  };
  const forms = [
    inputsForm(model, { ...purpose, route: "discover", onReply: onGrouped }).element,
    inputsForm(model, { ...purpose, route: "detect", onReply: onDetected }).element,
  ];
  const sort = select({ crops: "Crops, of one thing each", frames: "Whole frames" });
  const showForm = () => forms.forEach((form, i) => (form.hidden = i !== sort.selectedIndex));
  sort.addEventListener("input", showForm);
  showForm();

  const about = hint(
    "What the model cannot name is grouped by its looks. ",
    "Type a name and Enter to teach a group, or press the right arrow to pass it.",
  );
  const inputs = card(
    "Find new labels",
    about,
    field("The pictures are", sort),
    forms,
    grouping.element,
  );
  return { element: split(inputs, card("Groups", review)) };
}
