// All the labels of a model, to search and to offer.
/** @import { Call } from "./call.js" */
/** @import { Entry, Label, LabelPage, LabelUse, Model } from "./types.js" */
import { modelPath } from "./call.js";
import { allPages, send } from "./client.js";

/** @type {{revision: number, labels: Promise<LabelUse[]>} | undefined} */
let latest;

/**
 * They are read once for each revision, which no two models share.
 * @param {Model} model
 */
export function allLabels({ name, revision }) {
  if (latest?.revision !== revision) {
    latest = { revision, labels: readLabels(name) };
    latest.labels.catch(() => (latest = undefined));
  }
  return latest.labels;
}

/** @param {string} name */
export async function readLabels(name) {
  /** @type {Call<LabelPage>} */
  const call = { method: "GET", path: modelPath(name, "labels") };
  return (await allPages(call)).flatMap(({ labels }) => labels);
}

/**
 * The new name of each earlier label that is gone or has passed to other examples, going by the
 * example that stood for it.
 * @type {(model: Model, earlier: LabelUse[]) => Promise<Map<Label, string>>}
 */
export async function renamesSince(model, earlier) {
  const present = new Map((await allLabels(model)).map((use) => [use.label, use.pattern_id]));
  const owners = new Map(earlier.map((use) => [use.pattern_id, use.label]));
  /** @param {LabelUse} use */
  const hasMoved = ({ label }) =>
    !present.has(label) || (owners.get(present.get(label)) ?? label) !== label;
  const renames = new Map();
  for (const { label, pattern_id: id } of earlier.filter(hasMoved)) {
    /** @type {Call<Entry>} */
    const call = { method: "GET", path: modelPath(model.name, "patterns", Number(id)) };
    const entry = await send(call).catch(() => undefined);
    if (entry?.label) renames.set(label, entry.label);
  }
  return renames;
}

/**
 * Those that hold a text, in any case.
 * @param {LabelUse[]} labels
 * @param {string} text
 */
export function matching(labels, text) {
  const wanted = text.trim().normalize().toLowerCase();
  return labels.filter(({ label }) => label.normalize().toLowerCase().includes(wanted));
}
