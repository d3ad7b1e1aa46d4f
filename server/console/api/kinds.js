// What the console knows of each model kind. Views ask for these traits, never for a kind's name.
/** @import { Call, Query } from "./call.js" */
/** @import { EntryPage, KindName, Model } from "./types.js" */
import { modelPath } from "./call.js";

/**
 * @typedef {object} Kind
 * @property {string} summary
 * @property {"pattern" | "example" | "cluster"} noun What it stores.
 * @property {"bits" | "vector" | "image"} form How it holds them.
 * @property {boolean} [hasGraph]
 */

/** @type {Record<KindName, Kind>} */
export const KINDS = {
  hopfield: {
    summary: "Names a noisy black-and-white drawing, and restores it.",
    noun: "pattern",
    form: "bits",
    hasGraph: true,
  },
  hamming: {
    summary: "Names the nearest of up to a million black-and-white patterns.",
    noun: "pattern",
    form: "bits",
  },
  photo: {
    summary: "Names camera crops, even dim, blurred or badly framed.",
    noun: "example",
    form: "image",
  },
  art1: {
    summary: "Clusters black-and-white patterns, with no labels.",
    noun: "cluster",
    form: "bits",
  },
  art2: {
    summary: "Clusters grey pictures or measurements, with no labels.",
    noun: "cluster",
    form: "vector",
  },
};

/** What a model reports that cannot be changed. */
const FIXED = new Set([
  "name",
  "kind",
  "input",
  "revision",
  "pattern_count",
  "cluster_count",
  "stable",
  "calibrated_min_score",
  "refit_pending",
]);

/** @param {Model} model */
export const kindOf = (model) => KINDS[model.kind];

/** @param {Model} model */
export const makesClusters = (model) => kindOf(model).noun === "cluster";

/** @param {Model} model */
export const takesPhotos = (model) => kindOf(model).form === "image";

/** @param {Model} model */
export const takesPictures = (model) => !model.input?.length;

/** @param {Model} model */
export const entryCount = (model) => model.pattern_count ?? model.cluster_count ?? 0;

/** @param {Model} model */
export function settingsOf(model) {
  return Object.fromEntries(Object.entries(model).filter(([name]) => !FIXED.has(name)));
}

/**
 * The value of `include` that gives an entry or result something to draw.
 * @param {Model} model
 */
export const drawnForm = (model) => (takesPictures(model) ? "image" : kindOf(model).form);

/**
 * @param {Model} model
 * @param {...number} id
 */
export function entriesPath(model, ...id) {
  return modelPath(model.name, makesClusters(model) ? "clusters" : "patterns", ...id);
}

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

/** @param {EntryPage} page */
export const entriesOf = (page) => page.patterns ?? page.clusters ?? [];
