// What every view does when it teaches, so that none overwrites or revives a label unnoticed.
/** @import { Body, Call, Query } from "../api/call.js" */
/** @import { Label, Model, Training } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { readLabels } from "../api/labels.js";
import { counted } from "../ui/format.js";
import { notify, problem } from "../ui/messages.js";
import { agrees } from "../ui/modal.js";
import { labelText, warning } from "../ui/parts.js";

/** @type {(model: {name: string}, rest: Body & {query?: Query}) => Call<Training>} */
export function teachingCall({ name }, rest) {
  return { method: "POST", path: modelPath(name, "train"), job: `Teaching ${name}`, ...rest };
}

/** @type {(training: Training, verb: string) => string} */
const relabelling = ({ relabelled = 0 }, verb) =>
  `${counted(relabelled, "stored example")} ${verb} another label.`;

/** @type {(training: Training, isDone?: boolean) => HTMLElement | false} */
export function relabelWarning(training, isDone = true) {
  const text = isDone
    ? `${relabelling(training, "got")} Taking back batch ${training.batch} undoes that.`
    : relabelling(training, "would get");
  return Boolean(training.relabelled) && warning(text);
}

/** @param {Training} preview */
export async function mayRelabel(preview) {
  const text = relabelling(preview, "will get");
  return !preview.relabelled || agrees("Change stored labels?", text, "Relabel");
}

/**
 * A result can be older than the renaming of its label, which writing it would then bring back.
 * Resolves to whether the model still has these labels, or the user wants them all the same.
 * @param {Model} model
 * @param {Label[]} offered Those that came from the model, and were not typed.
 */
export async function mayRevive(model, offered) {
  if (offered.every((label) => label === null)) return true;
  const uses = await readLabels(model.name).catch((error) => notify(problem(error)));
  if (!uses) return false;
  const gone = offered.find((label) => label !== null && !uses.some((use) => use.label === label));
  if (!gone) return true;
  const text = ["The label ", labelText(gone), " has been renamed or forgotten since this result."];
  return agrees("Bring a label back?", text, "Bring it back");
}
