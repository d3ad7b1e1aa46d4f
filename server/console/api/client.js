// Sends calls, follows their jobs, and tells the page when a model may have changed.
/** @import { Call } from "./call.js" */
/** @import { Watch } from "./transfer.js" */
/** @import { Job, Page } from "./types.js" */
import { isChange } from "./call.js";
import { getKey } from "./key.js";
import { forgetJob, rememberJob } from "./running.js";
import { ApiError, cancellation, codeOf, refusalOf, transfer } from "./transfer.js";

const LARGEST_PAGE = 10_000;
const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 400;
const JOB_IS_LOST =
  "the daemon no longer knows this job, as after a restart; it was done in full or not at all";
const JOB_WAS_STOPPED =
  "the daemon stopped this before its end, as it does at a restart; nothing was changed, so try again";

/** @type {() => Promise<boolean>} */
let obtainKey = async () => false;
let onChange = () => {};
let changeTimer = 0;

/** @param {typeof obtainKey} ask Resolves to whether there is a new key to try. */
export function whenKeyIsNeeded(ask) {
  obtainKey = ask;
}

/** @param {() => void} listener Runs after a change, even one that failed or was not answered. */
export function afterChanges(listener) {
  onChange = listener;
}

/**
 * Resolves to the reply, or to a job's result. Rejects with an ApiError.
 * @template Reply
 * @param {Call<Reply>} call
 * @param {Watch} [watch]
 * @returns {Promise<Reply & {revision?: number}>} With the revision that its ETag names.
 */
export function send(call, watch = {}) {
  const reply = exchange(call, watch);
  return isChange(call) || call.revision ? announced(reply) : reply;
}

/**
 * Reads a list to its end.
 * @template {Page} Reply
 * @param {Call<Reply>} call
 */
export async function allPages(call) {
  /** @type {Reply[]} */
  const pages = [];
  do {
    const query = { ...call.query, limit: LARGEST_PAGE, cursor: pages.at(-1)?.next_cursor };
    pages.push(await send({ ...call, query }));
  } while (pages.at(-1)?.next_cursor);
  return pages;
}

/**
 * Follows a job that was started before the page was reloaded.
 * @param {string} id
 * @param {Watch} watch
 */
export function rejoin(id, watch) {
  const progress = { stage: "loading", done: 0, total: 0 };
  return announced(follow({ id, status: "running", progress }, watch));
}

/**
 * Changes that follow each other at once are announced once.
 * @template Reply
 * @param {Promise<Reply>} change
 */
function announced(change) {
  clearTimeout(changeTimer);
  return change.finally(() => (changeTimer = setTimeout(onChange)));
}

/** @type {<Reply>(call: Call<Reply>, watch: Watch) => Promise<Reply & {revision?: number}>} */
async function exchange(call, watch) {
  const body = await bodyOf(call, watch);
  let response = await transfer(call, getKey(), body, watch);
  while (response.status === 401 && (await obtainKey())) {
    response = await transfer(call, getKey(), body, watch);
  }
  if (response.status >= 400) throw await refusalOf(response);
  if (call.ifExists && response.status === 200) {
    throw new ApiError({ error: call.ifExists, code: "model_exists" });
  }
  const isJob = response.status === 202;
  if (call.saveAs && !isJob) return Object(response.body);
  const reply = JSON.parse((await response.body.text()) || "{}");
  if (!isJob) return Object.assign(reply, { revision: response.revision });
  if (isChange(call)) rememberJob(reply.id, call.job ?? "");
  const result = await follow(reply, watch);
  if (!call.saveAs) return result;
  return send({ method: "GET", path: `v1/jobs/${reply.id}/result`, saveAs: call.saveAs });
}

/** @type {(call: Call<unknown>, watch: Watch) => Promise<Blob | FormData | string | undefined>} */
async function bodyOf({ upload, text, json }, { signal, onProgress }) {
  if (!upload) return text ?? JSON.stringify(json);
  return upload.read((done, total) => {
    if (signal?.aborted) throw cancellation();
    onProgress?.({ stage: "packing", done, total });
  });
}

/**
 * Polls a job to its end, through any loss of the network. One that is cancelled too late still
 * gives its result.
 * @param {Job} job
 * @param {Watch} watch
 */
async function follow(job, { signal, onProgress }) {
  const { id } = job;
  let pause = FIRST_POLL_MS;
  while (job.status === "queued" || job.status === "running") {
    onProgress?.(job.progress);
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(1.5 * pause, SLOWEST_POLL_MS);
    try {
      job = await send({ method: signal?.aborted ? "DELETE" : "GET", path: `v1/jobs/${id}` });
    } catch (error) {
      const code = codeOf(error) ?? "";
      if (code === "not_found") {
        job = { ...job, status: "failed", error: JOB_IS_LOST };
      } else if (["unreachable", "busy", "stopping"].includes(code)) {
        job.progress = { ...job.progress, stage: "reconnecting" };
      } else {
        throw error;
      }
    }
  }
  forgetJob(id);
  if (job.status === "cancelled" && !signal?.aborted) {
    throw new ApiError({ error: JOB_WAS_STOPPED, code: "stopping" });
  }
  if (job.status !== "done") throw new ApiError(job);
  return Object(job.result);
}
