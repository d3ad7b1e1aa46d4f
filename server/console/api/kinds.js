// What a model can do, as the daemon says of its kind. No view asks for a kind's name.
/** @import { Call, Query } from "./call.js" */
/** @import { EntryPage, Kind, Model } from "./types.js" */
import { modelPath } from "./call.js";
import { allPages, send } from "./client.js";

/** @type {Kind[]} The default comes first. */
export let kinds = [];

/** Must have resolved before anything else here is used. */
export async function loadKinds() {
  /** @type {Call<{kinds: Kind[]}>} */
  const call = { method: "GET", path: "v1/kinds" };
  if (kinds.length === 0) ({ kinds } = await send(call));
}

/** @param {{kind: string}} model */
export const kindOf = (model) => kinds.find(({ name }) => name === model.kind) ?? kinds[0];

/** @type {(model: Model, task: string) => boolean} */
export const hasTask = (model, task) => kindOf(model).tasks.includes(task);

/** @param {Model} model */
export const makesClusters = (model) => kindOf(model).entries === "clusters";

/**
 * How it holds its entries.
 * @param {Model} model
 */
export function heldForm(model) {
  return kindOf(model).include.find((form) => form === "bits" || form === "vector") ?? "image";
}

/** @param {Model} model */
export const takesPhotos = (model) => heldForm(model) === "image";

/** @param {Model} model */
export const takesPictures = (model) => !model.input?.length;

/**
 * What it calls an entry.
 * @param {Model} model
 */
export function nounOf(model) {
  if (makesClusters(model)) return "cluster";
  return takesPhotos(model) ? "example" : "pattern";
}

/** @param {Model} model */
export const entryCount = (model) => model.pattern_count ?? model.cluster_count ?? 0;

/**
 * The value of `include` that gives an entry or result something to draw.
 * @param {Model} model
 */
export const drawnForm = (model) => (takesPictures(model) ? "image" : heldForm(model));

/**
 * @param {Model} model
 * @param {...number} id
 */
export const entriesPath = (model, ...id) => modelPath(model.name, kindOf(model).entries, ...id);

/**
 * @param {Model} model
 * @param {Query} query
 * @returns {Call<EntryPage>}
 */
export function listEntries(model, query) {
  return {
    method: "GET",
    path: entriesPath(model),
    query: { include: drawnForm(model), ...query },
  };
}

/**
 * The name of each cluster that the model has now, by its id.
 * @param {Model} model
 */
export async function clusterNames(model) {
  const pages = await allPages(listEntries(model, { include: null }));
  return new Map(pages.flatMap(entriesOf).map(({ id, label }) => [id, label]));
}

/** @param {EntryPage} page */
export const entriesOf = (page) => page.patterns ?? page.clusters ?? [];

/**
 * The query that picks, or teaches, one label.
 * @param {string | null} label Null for the negative examples.
 */
export const labelQuery = (label) => (label === null ? { negative: true } : { label });
