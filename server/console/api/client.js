// Sends calls. It uses XMLHttpRequest, because fetch does not report an upload's progress.
/** @import { Call, Shown, Upload } from "./call.js" */
/** @import { Job, Model, Progress } from "./types.js" */
import { modelPath, urlOf } from "./call.js";
import { getKey } from "./key.js";
import { takesPhotos } from "./kinds.js";

/** @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void}} Watch */

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 400;
const MOST_RETRIES = 3;
const STALE = "the model has changed since this page showed it, so nothing was done";

/** @type {Set<number>} The revisions that this page's changes made. No two models share one. */
const ownRevisions = new Set();

export class ApiError extends Error {
  /** @param {{error?: string, code?: string}} reply */
  constructor({ error, code }) {
    super(error);
    this.code = code;
  }
}

const cancellation = () => new ApiError({ error: "cancelled", code: "cancelled" });

/** @type {() => Promise<boolean>} */
let obtainKey = async () => false;

/** @param {typeof obtainKey} ask Resolves to whether there is a new key to try. */
export function whenKeyIsNeeded(ask) {
  obtainKey = ask;
}

/**
 * Resolves to the reply, or to a job's result. Rejects with an ApiError.
 * @template Reply
 * @param {Call<Reply>} call
 * @param {Watch} [watch]
 * @returns {Promise<Reply>}
 */
export async function send(call, watch = {}) {
  let { shown } = call;
  for (let retries = 0; ; retries++) {
    try {
      return await sendOnce({ ...call, shown }, watch);
    } catch (error) {
      if (!(shown && error instanceof ApiError && error.code === "revision_mismatch")) throw error;
      shown = retries < MOST_RETRIES ? await renewed(shown) : undefined;
      if (!shown) throw new ApiError({ error: STALE, code: error.code });
      if (watch.signal?.aborted) throw cancellation();
    }
  }
}

/**
 * The page's own changes and a background refit raise the revision too. Where one of them can be
 * the cause, and what was shown is still so, this gives it the present revision.
 * @param {Shown} shown
 * @returns {Promise<Shown | undefined>}
 */
async function renewed(shown) {
  try {
    /** @type {Model} */
    const now = await sendOnce({ method: "GET", path: modelPath(shown.model.name) }, {});
    const isExpected = ownRevisions.has(now.revision) || takesPhotos(now);
    const holds = isExpected && now.kind === shown.model.kind && (await shown.isUnchanged(now));
    return holds ? { ...shown, revision: now.revision } : undefined;
  } catch (error) {
    if (error instanceof ApiError && error.code === "model_not_found") return undefined;
    throw error;
  }
}

/**
 * @template Reply
 * @param {Call<Reply>} call
 * @param {Watch} watch
 * @returns {Promise<Reply>}
 */
async function sendOnce(call, watch) {
  const body = call.upload ? await read(call.upload, watch) : JSON.stringify(call.json);
  let response = await transfer(call, body, watch);
  while (response.status === 401 && (await obtainKey())) {
    response = await transfer(call, body, watch);
  }
  if (response.status >= 400) throw await refusalOf(response);
  if (call.ifExists && response.status === 200) {
    throw new ApiError({ error: call.ifExists, code: "model_exists" });
  }
  let reply = call.saveAs ? response.body : JSON.parse((await response.body.text()) || "null");
  if (response.status === 202) reply = await follow(reply, watch);
  const revision = reply?.revision ?? response.revision;
  if (call.shown || (call.method === "POST" && reply.revision)) ownRevisions.add(revision);
  return reply?.next_cursor === undefined ? reply : { ...reply, revision };
}

/** @type {(upload: Upload, watch: Watch) => Promise<Blob>} */
function read(upload, { signal, onProgress }) {
  return upload.read((done, total) => {
    if (signal?.aborted) throw cancellation();
    onProgress?.({ stage: "packing", done, total });
  });
}

/**
 * @param {Call<unknown>} call
 * @param {Blob | string | undefined} body
 * @param {Watch} watch
 * @returns {Promise<{status: number, body: Blob, revision?: number}>}
 */
function transfer(call, body, { signal, onProgress }) {
  const request = new XMLHttpRequest();
  request.open(call.method, urlOf(call));
  request.responseType = "blob";
  if (getKey()) request.setRequestHeader("Authorization", `Bearer ${getKey()}`);
  if (call.shown) request.setRequestHeader("If-Match", `"${call.shown.revision}"`);
  if (call.job) request.setRequestHeader("Prefer", "respond-async");

  // Once the whole body has gone, hanging up would leave the job running: `follow` cancels it.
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
    request.onerror = () =>
      reject(new ApiError({ error: "the daemon did not answer; check that it is running" }));
    request.send(body);
  });
}

/** @param {{status: number, body: Blob}} response A proxy's refusal is not JSON. */
async function refusalOf({ status, body }) {
  const reply = body.type === "application/json" ? JSON.parse(await body.text()) : {};
  return new ApiError({ error: `the server answered with status ${status}`, ...reply });
}

/**
 * Polls a job to its end. One that is cancelled too late still gives its result.
 * @param {Job} job
 * @param {Watch} watch
 */
async function follow(job, { signal, onProgress }) {
  let pause = FIRST_POLL_MS;
  while (job.status === "queued" || job.status === "running") {
    onProgress?.(job.progress);
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(1.5 * pause, SLOWEST_POLL_MS);
    try {
      job = await send({ method: signal?.aborted ? "DELETE" : "GET", path: `v1/jobs/${job.id}` });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "busy")) throw error;
    }
  }
  if (job.status !== "done") throw new ApiError(job);
  return job.result;
}
