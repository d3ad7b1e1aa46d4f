// The lists of labels and batches, each of which picks some of a model's patterns.
/** @import { Call, Query } from "../api/call.js" */
/** @import { Batch, BatchPage, Label, LabelPage, Model } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { modelPath } from "../api/call.js";
import { labelQuery, nounOf, takesPhotos } from "../api/kinds.js";
import { allLabels, matching } from "../api/labels.js";
import { h } from "../ui/dom.js";
import { countedAll, whole } from "../ui/format.js";
import { labelIcon } from "../ui/icons.js";
import { localList, Pager, remoteList } from "../ui/pager.js";
import { button, hint, labelText, stack } from "../ui/parts.js";
import { forgetLabel, renameLabel, takeBack } from "./edits.js";

/** @typedef {{key: string, query: Query, title: () => Child, actions: () => Child[]}} Subset */
/** @typedef {{get: () => Subset | undefined, set: (subset?: Subset) => void}} Choice */
/** @typedef {{label: Label, count: number}} Use */

const LABELS_A_PAGE = 50;
const BATCHES_A_PAGE = 500; // so that the latest, which is the one most wanted, is seldom far

/** @param {Use} use */
const chipText = ({ label, count }) => [labelText(label), h("small", {}, whole(count))];

/** @param {Use[]} uses */
export function labelChips(uses) {
  const look = { name: "labels to teach", layout: "chips", size: LABELS_A_PAGE };
  const sorted = [...uses].sort((a, b) => (a.label ?? "").localeCompare(b.label ?? ""));
  return localList(look, sorted, (use) => h("span", {}, chipText(use)));
}

/** @type {(choice: Choice, subset: Subset, text: Child) => HTMLElement} */
function chooser(choice, subset, text) {
  const isChosen = () => choice.get()?.key === subset.key;
  const onclick = () => choice.set(isChosen() ? undefined : subset);
  const attributes = { "aria-pressed": String(isChosen()), "data-subset": subset.key };
  return h("button", { type: "button", onclick, ...attributes }, text);
}

/**
 * @param {Model} model
 * @param {Choice} choice
 */
export function labelList(model, choice) {
  /** @type {(label: Label) => Subset} */
  const subsetOf = (label) => ({
    key: JSON.stringify(label),
    query: labelQuery(label),
    title: () => labelText(label),
    actions: () => [
      label !== null && button("Rename or merge…", () => rename(label), "quiet"),
      button("Forget all…", () => forget(label), "quiet danger"),
    ],
  });

  /** @param {string} label */
  async function rename(label) {
    const renamed = await renameLabel(model, label);
    if (renamed) choice.set(subsetOf(renamed));
  }

  /** @param {Label} label */
  async function forget(label) {
    if (await forgetLabel(model, label)) choice.set();
  }

  /** @param {Use} use */
  const chip = (use) =>
    chooser(choice, subsetOf(use.label), [
      takesPhotos(model) && use.label !== null && labelIcon(model, use.label),
      ...chipText(use),
    ]);
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search labels",
  });
  const empty = () => hint(search.value ? "No label has that in it." : "None yet.");

  const pager = new Pager({ name: "labels", layout: "chips", empty }, async (cursor, activity) => {
    if (search.value.trim()) {
      const labels = await allLabels(model).catch((error) => activity.fail(error));
      const found = matching(labels ?? [], search.value);
      const [start, end] = [Number(cursor), Number(cursor) + LABELS_A_PAGE];
      return {
        items: found.slice(start, end).map(chip),
        next: end < found.length ? `${end}` : null,
      };
    }
    /** @type {Call<LabelPage>} */
    const call = { method: "GET", path: modelPath(model.name, "labels") };
    const page = await activity.run({ ...call, query: { limit: LABELS_A_PAGE, cursor } });
    if (!page || search.value.trim()) return undefined;
    const uses = [...page.labels, { label: null, count: page.unlabelled }];
    return { items: uses.filter(({ count }) => count > 0).map(chip), next: page.next_cursor };
  });
  search.addEventListener("input", () => pager.restart());
  pager.restart();
  return { element: stack(search, pager.element), reload: () => pager.reload() };
}

/**
 * @param {Model} model
 * @param {Choice} choice
 */
export function batchList(model, choice) {
  /** @type {(batch: Batch, revision?: number) => Child} */
  function item(batch, revision) {
    const title = `Batch ${batch.batch}`;
    const query = { batch: batch.batch };
    const time = batch.taught_at ? new Date(batch.taught_at) : undefined;
    const text = [
      h(
        "span",
        {},
        `${title}: ${countedAll({ [nounOf(model)]: batch.count, frame: batch.frame_count })}`,
      ),
      h("small", {}, time?.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
    ];
    const undo = async () => (await takeBack(model, batch.batch, revision)) && choice.set();
    return [
      chooser(choice, { key: title, query, title: () => title, actions: () => [] }, text),
      button("Take back…", undo, "quiet danger"),
    ];
  }

  const empty = () => hint("What one request taught is a batch, and can be taken back.");
  const pager = remoteList(
    { name: "batches", layout: "batches", empty },
    () => ({
      method: "GET",
      path: modelPath(model.name, "batches"),
      query: { limit: BATCHES_A_PAGE },
    }),
    (/** @type {BatchPage} */ page) =>
      page.batches.map((batch) => item(batch, page.revision)).reverse(),
  );
  pager.restart();
  return pager;
}
