// One request and its reply. It uses XMLHttpRequest, because fetch reports no upload's progress.
/** @import { Call } from "./call.js" */
/** @import { Progress } from "./types.js" */
import { headersOf, urlOf } from "./call.js";

/** @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void}} Watch */
/** @typedef {{status: number, body: Blob, revision?: number}} Response */

export class ApiError extends Error {
  /** @param {{error?: string, code?: string}} reply The code is `unreachable` if there was none. */
  constructor({ error, code }) {
    super(error);
    this.code = code;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof ApiError ? error.code : undefined);

export const cancellation = () => new ApiError({ error: "cancelled", code: "cancelled" });

/**
 * @param {Call<unknown>} call
 * @param {string} key
 * @param {Blob | FormData | string} [body]
 * @param {Watch} [watch]
 * @returns {Promise<Response>}
 */
export function transfer(call, key, body, { signal, onProgress } = {}) {
  if (signal?.aborted) return Promise.reject(cancellation());
  const request = new XMLHttpRequest();
  request.open(call.method, urlOf(call));
  request.responseType = "blob";
  for (const [name, value] of headersOf(call)) request.setRequestHeader(name, value);
  if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
  if (call.job) request.setRequestHeader("Prefer", "respond-async");
  // A proxy then asks the writer, and not a replica that has yet to see the page's last change.
  if (call.method === "POST") request.setRequestHeader("Cache-Control", "no-cache");

  // Once the whole body has gone, hanging up would stop nothing, and hide what became of it.
  let isSending = Boolean(call.upload);
  signal?.addEventListener("abort", () => isSending && request.abort());
  request.upload.onprogress = ({ loaded, total }) => {
    isSending = loaded < total;
    onProgress?.({ stage: "sending", done: loaded, total });
  };
  return new Promise((resolve, reject) => {
    request.onload = () => {
      const revision = Number(request.getResponseHeader("ETag")?.match(/\d+/)) || undefined;
      resolve({ status: request.status, body: request.response, revision });
    };
    request.onabort = () => reject(cancellation());
    request.onerror = () => {
      const error = "the daemon did not answer; check that it is running";
      reject(new ApiError({ error, code: "unreachable" }));
    };
    request.send(body);
  });
}

/** @param {string} key Empty to try without one. */
export const tryKey = (key) => transfer({ method: "GET", path: "v1/kinds" }, key);

/** @param {Response} response A proxy's refusal is not JSON. */
export async function refusalOf({ status, body }) {
  if (body.type === "application/json") return new ApiError(JSON.parse(await body.text()));
  const code = status > 501 ? "unreachable" : undefined;
  return new ApiError({ error: `the server answered with status ${status}`, code });
}
