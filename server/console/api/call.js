// A call is a request as plain data, so that sending it and showing it as curl cannot disagree.

/** @typedef {(done: number, total: number) => void} OnStep */

/**
 * @typedef {object} Upload A body that is made of the user's files.
 * @property {(onStep: OnStep) => Promise<Blob | FormData>} read
 * @property {string} [file] The name of the file that is the body.
 * @property {string} [command] Or else a shell command that writes it.
 * @property {string[]} [parts] If it is a form: its files, which any command's output follows.
 */

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */
/** @typedef {{json?: unknown, text?: string, upload?: Upload}} Body At most one of them. */

/**
 * @template Reply
 * @typedef {object} Request
 * @property {string} method
 * @property {string} path Relative to the page, so that a proxy may add a prefix.
 * @property {Query} [query] A list repeats its name; null and undefined are left out.
 * @property {number} [revision] That of what the page showed, for If-Match.
 * @property {string} [idempotencyKey]
 * @property {string} [ifExists] The error to give for a 200, where only a 201 will do.
 * @property {string} [job] A title. The call then runs as a job, with progress and cancel.
 * @property {string} [saveAs] The reply is a Blob, for a file of this name.
 * @property {string} [accept]
 * @property {Reply} [reply] Never set: it carries the reply's type.
 */

/**
 * @template Reply
 * @typedef {Request<Reply> & Body} Call
 */

const QUESTION = /^v1\/models\/[^/]+\/(recall|evaluate|detect|survey|discover|audit)$|^v1\/jobs\//;

/**
 * @param {string} name
 * @param {...(string | number)} rest
 */
export function modelPath(name, ...rest) {
  return ["v1/models", encodeURIComponent(name), ...rest].join("/");
}

/** @type {(path: string) => string | undefined} Of the model that a path or an address names. */
export const modelNameIn = (path) => /\bmodels\/([^/]+)/.exec(path)?.[1];

/** @type {<Reply>(call: Call<Reply>) => Call<Reply>} */
export const dryRunOf = (call) => ({ ...call, query: { ...call.query, dry_run: true } });

/** @param {Call<unknown>} call */
export function isChange({ method, path, query }) {
  return method !== "GET" && !QUESTION.test(path) && !query?.dry_run;
}

/** @param {Call<unknown>} call */
export function urlOf({ path, query = {} }) {
  const url = new URL(path, document.baseURI);
  url.search = Object.entries(query)
    .flatMap(([name, value]) => [value ?? []].flat().map((item) => `${name}=${encode(item)}`))
    .join("&");
  return url.href;
}

/**
 * Those that decide what the call does.
 * @param {Call<unknown>} call
 */
export function headersOf({ revision, idempotencyKey, accept }) {
  return Object.entries({
    ...(revision && { "If-Match": `"${revision}"` }),
    ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
    ...(accept && { Accept: accept }),
  });
}

/** `crypto.randomUUID` would need TLS. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {string | number | boolean} value */
function encode(value) {
  return encodeURIComponent(value).replaceAll("%2C", ",");
}
