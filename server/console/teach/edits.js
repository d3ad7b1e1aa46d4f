// The dialogs that change what a model has stored. Each names the revision that the page showed.
/** @import { Call } from "../api/call.js" */
/** @import { Entry, Forgetting, Label, LabelPage, Model } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { dryRunOf, modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { entriesPath, labelQuery, makesClusters, nounOf } from "../api/kinds.js";
import { allLabels } from "../api/labels.js";
import { confirmCall } from "../ui/confirm.js";
import { fill, h } from "../ui/dom.js";
import { counted, countedAll } from "../ui/format.js";
import { LabelField } from "../ui/label-field.js";
import { notify, problem } from "../ui/messages.js";
import { hint, labelText, stack, warning } from "../ui/parts.js";
import { picture } from "../ui/picture.js";

const MOST_PICTURES = 12;
const PATTERN_WORDS = { label: "Label", none: "negative", rename: "Relabel", remove: "Forget" };
const CLUSTER_WORDS = { label: "Name", none: "unnamed", rename: "Save name", remove: "Drop" };

/** @param {Model} model */
export const wordsFor = (model) => (makesClusters(model) ? CLUSTER_WORDS : PATTERN_WORDS);

/** @type {(model: Model, entries: Entry[]) => string} */
function subjectOf(model, entries) {
  const noun = nounOf(model);
  return entries.length === 1 ? `${noun} #${entries[0].id}` : counted(entries.length, noun);
}

/** @type {(entries: Entry[], beside: Child) => HTMLElement} */
function withPictures(entries, beside) {
  const pictures = entries.slice(0, MOST_PICTURES).map((entry) => picture(entry));
  return entries.length === 1
    ? h("div", { class: "subject" }, pictures, stack(beside))
    : stack(h("div", { class: "swatches" }, pictures), beside);
}

/** @param {Entry} entry */
export function originOf({ source = null, batch }) {
  const parts = [source !== null && `From ${source}`, batch !== undefined && `batch ${batch}`];
  return h("small", { class: "path" }, parts.filter(Boolean).join(" · "));
}

/** @type {(model: Model, entries: Entry[], revision?: number) => Promise<unknown>} */
export function relabelEntries(model, entries, revision) {
  const [words, subject] = [wordsFor(model), subjectOf(model, entries)];
  const value = entries.every((each) => each.label === entries[0].label) ? entries[0].label : null;
  const label = new LabelField(model, words.label, { value, isOptional: makesClusters(model) });
  const modal = {
    title: `Edit ${subject}`,
    content: withPictures(entries, [label.element, entries.length === 1 && originOf(entries[0])]),
    action: words.rename,
    alternatives: { [`${words.remove}…`]: () => removeEntries(model, entries, revision) },
    done: `The ${words.label.toLowerCase()} of ${subject} was changed.`,
  };
  return confirmCall(modal, () =>
    entries.map(({ id }) => {
      const json = { label: label.value };
      return { method: "PATCH", path: entriesPath(model, id), json, revision };
    }),
  );
}

/** @type {(model: Model, entries: Entry[], revision?: number) => Promise<{revision?: number} | undefined>} */
export function removeEntries(model, entries, revision) {
  const [action, subject] = [wordsFor(model).remove, subjectOf(model, entries)];
  const content = withPictures(entries, h("p", {}, "This cannot be undone."));
  const done = `The model no longer has ${subject}.`;
  return confirmCall(
    { title: `${action} ${subject}?`, content, action, destroys: true, done },
    () => entries.map(({ id }) => ({ method: "DELETE", path: entriesPath(model, id), revision })),
  );
}

/**
 * Resolves to undefined, after a notice, if it cannot be found out.
 * @type {(model: Model, label: Label) => Promise<number | undefined>}
 */
async function countOf(model, label) {
  /** @type {Call<LabelPage>} */
  const first = { method: "GET", path: modelPath(model.name, "labels"), query: { limit: 1 } };
  try {
    if (label === null) return (await send(first)).unlabelled;
    return (await allLabels(model)).find((use) => use.label === label)?.count ?? 0;
  } catch (error) {
    notify(problem(error));
    return undefined;
  }
}

/** @type {(model: Model, label: Label) => Promise<unknown>} */
export async function forgetLabel(model, label) {
  const { revision } = model;
  const count = await countOf(model, label);
  if (count === undefined) return undefined;
  const amount = counted(count, nounOf(model));
  const name = h("strong", {}, labelText(label));
  const modal = {
    title: "Forget a label?",
    content: h("p", {}, `The ${amount} under `, name, " will be gone for good."),
    action: "Forget",
    destroys: true,
    done: `The label and its ${amount} were forgotten.`,
  };
  const call = { method: "DELETE", path: entriesPath(model), query: labelQuery(label), revision };
  return confirmCall(modal, () => ({ ...call, job: `Forgetting a label of ${model.name}` }));
}

/**
 * Resolves to the new label.
 * @type {(model: Model, old: string) => Promise<Label | undefined>}
 */
export async function renameLabel(model, old) {
  const { revision } = model;
  const count = await countOf(model, old);
  if (count === undefined) return undefined;
  const label = new LabelField(model, "New label", { value: old });
  const merging = h("div", { role: "status" });
  label.input.addEventListener("input", async () => {
    const labels = await allLabels(model).catch(() => []);
    const other = labels.find((use) => use.label === label.value && use.label !== old);
    const amount = other && counted(other.count, nounOf(model));
    fill(merging, amount && warning(`That label has ${amount}. The two will be merged for good.`));
  });
  const modal = {
    title: ["Rename ", labelText(old)],
    content: [hint(`It has ${counted(count, nounOf(model))}.`), label.element, merging],
    action: "Rename",
    done: "The label was renamed.",
  };
  const reply = await confirmCall(modal, () => ({
    method: "PATCH",
    path: entriesPath(model),
    query: { label: old },
    json: { label: label.value },
    revision,
    job: `Renaming a label of ${model.name}`,
  }));
  return reply && label.value;
}

/**
 * Only the daemon knows what goes with a batch, since other batches may have taught the same.
 * @type {(model: Model, batch: number, revision?: number) => Promise<unknown>}
 */
export async function takeBack(model, batch, revision) {
  /** @type {Call<Forgetting>} */
  const call = { method: "DELETE", path: entriesPath(model), query: { batch }, revision };
  const effect = await send(dryRunOf(call)).catch((error) => notify(problem(error)));
  if (!effect) return undefined;
  const { deleted, deleted_frames: frame, relabelled = 0 } = effect;
  const amounts = countedAll({ [nounOf(model)]: deleted, frame });
  const modal = {
    title: `Take back batch ${batch}?`,
    content: [
      h(
        "p",
        {},
        `${amounts} will be gone for good.`,
        relabelled > 0 && ` ${counted(relabelled, nounOf(model))} will get an earlier label back.`,
      ),
      hint("What another batch has taught too stays. Any boxes that it replaced come back."),
    ],
    action: "Take back",
    destroys: true,
    done: `Batch ${batch} was taken back, with ${amounts}.`,
  };
  return confirmCall(modal, () => ({ ...call, job: `Taking back a batch of ${model.name}` }));
}
