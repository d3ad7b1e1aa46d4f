// A call is a request as plain data, so that sending it and showing it as curl cannot disagree.
/** @import { Model } from "./types.js" */

/**
 * @typedef {object} Upload
 * @property {(onStep: (done: number, total: number) => void) => Promise<Blob>} read
 * @property {string[]} names The files and folders that it came from.
 * @property {boolean} packed Whether it is a tar of them, and not the one file itself.
 */

/**
 * @typedef {object} Shown Something of a model's, as the page showed it.
 * @property {Model} model
 * @property {number} revision
 * @property {(now: Model) => boolean | Promise<boolean>} isUnchanged
 */

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/**
 * @template Reply
 * @typedef {object} Call
 * @property {string} method
 * @property {string} path Relative to the page, so that a proxy may add a prefix.
 * @property {Query} [query] A list repeats its name; null and undefined are left out.
 * @property {unknown} [json]
 * @property {Upload} [upload]
 * @property {Shown} [shown] What it edits or deletes. Its revision goes in If-Match.
 * @property {string} [ifExists] The error to give for a 200, where only a 201 will do.
 * @property {boolean} [job] Runs as a job, with progress, and can be cancelled.
 * @property {string} [saveAs] The reply is a Blob, for a file of this name.
 * @property {Reply} [reply] Never set: it carries the reply's type.
 */

/**
 * @param {string} name
 * @param {...(string | number)} rest
 */
export function modelPath(name, ...rest) {
  return ["v1/models", encodeURIComponent(name), ...rest].join("/");
}

/** @param {Call<unknown>} call */
export function urlOf({ path, query = {} }) {
  const url = new URL(path, document.baseURI);
  url.search = Object.entries(query)
    .flatMap(([name, value]) => [value ?? []].flat().map((item) => `${name}=${encode(item)}`))
    .join("&");
  return url.href;
}

/** @param {string | number | boolean} value */
function encode(value) {
  return encodeURIComponent(value).replaceAll("%2C", ",");
}

/**
 * Whether two parts of replies are equal. The daemon keeps an object's members in one order.
 * @type {(one: unknown, other: unknown) => boolean}
 */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
