// The place where a call shows its progress, its outcome or error, and its curl command.
/** @import { Call } from "../api/call.js" */
/** @import { Watch } from "../api/transfer.js" */
/** @import { Progress } from "../api/types.js" */
/** @import { Child } from "./dom.js" */
import { isChange, modelNameIn } from "../api/call.js";
import { rejoin, send } from "../api/client.js";
import { ApiError, codeOf } from "../api/transfer.js";
import { Command } from "./command.js";
import { fill, find, h } from "./dom.js";
import { whole } from "./format.js";
import { markUnsaved } from "./guards.js";
import { askForKey } from "./key-prompt.js";
import { notify, problem } from "./messages.js";
import { button, success } from "./parts.js";
import { wordingOf } from "./wording.js";

const MAYBE_DONE =
  "the daemon did not answer, and may or may not have done this; it is safe to try again";

/** @param {Call<unknown>} call */
const changeTitle = ({ path }) => `Your last change to ${modelNameIn(path)}`;

export class Activity {
  #controller = new AbortController();
  /** What is going on, if it matters enough to follow a user who moves to another view. */
  #title = "";
  #bar = h("progress", { "aria-label": "Progress" });
  #stage = h("span", { class: "stage" });
  #cancel = button("Cancel", () => this.cancel());
  #working = h("div", { class: "working", hidden: true }, this.#stage, this.#bar, this.#cancel);
  #outcome = h("div", { class: "outcome", role: "status" });
  #notice = h("div", { class: "notice" });
  command = new Command();
  element = h("div", { class: "activity" }, this.#working, this.#outcome, this.command.element);
  /** @type {unknown} Why the last call failed. */
  error;

  /**
   * Resolves to the reply, or to undefined if the call failed or a later one has replaced it.
   * @template Reply
   * @param {Call<Reply>} call
   * @param {Progress} [series] Where the call stands among several, shown instead of its own.
   */
  run(call, series) {
    this.command.show(call);
    this.#title = series ? "" : (call.job ?? (isChange(call) ? changeTitle(call) : ""));
    this.#cancel.hidden = !call.job && !series;
    return this.#watch(call, async ({ signal, onProgress }) => {
      const reply = await send(call, { signal, onProgress: (own) => onProgress?.(series ?? own) });
      return series && signal?.aborted ? undefined : reply;
    });
  }

  /**
   * Makes changes in turn, each on the revision that the one before left, and stops at a failure.
   * Resolves to the last reply.
   * @template Reply
   * @param {Call<Reply>[]} calls
   */
  runAll(calls) {
    if (calls.length === 1) return this.run(calls[0]);
    this.#title = changeTitle(calls[0]);
    this.#cancel.hidden = false;
    return this.#watch(calls[0], async ({ signal, onProgress }) => {
      /** @type {(Reply & {revision?: number}) | undefined} */
      let reply;
      for (const [done, call] of calls.entries()) {
        onProgress?.({ stage: "working", done, total: calls.length });
        /** @type {number | undefined} */
        const revision = call.revision && (reply?.revision ?? call.revision);
        reply = await send({ ...call, revision }, { signal }).catch((error) => {
          const stop = `stopped after ${whole(done)} of ${whole(calls.length)}: ${wordingOf(error)}`;
          throw done > 0 ? new Error(stop) : error;
        });
      }
      return reply;
    });
  }

  /** @param {{id: string, title: string}} job One that was running when the page was reloaded. */
  async rejoin({ id, title }) {
    this.#title = title;
    const path = `v1/jobs/${id}`;
    if (await this.#watch({ method: "GET", path }, (watch) => rejoin(id, watch))) {
      this.say(success("Done."));
    }
  }

  /** Only a job, an upload or a series can be stopped. */
  cancel() {
    this.#controller.abort();
  }

  /** Cancels the call, and shows nothing more of it. */
  abandon() {
    this.cancel();
    this.#controller = new AbortController();
    this.#end();
    this.say();
  }

  /** @param {...Child} message */
  say(...message) {
    const isAway = this.#title && !this.element.isConnected && message.length > 0;
    fill(this.#outcome, ...message);
    if (isAway) notify(h("strong", {}, this.#title), this.#outcome.firstChild?.cloneNode(true));
  }

  /** @param {unknown} error */
  fail(error) {
    const code = codeOf(error);
    const changeKey = async () => (await askForKey()) && this.say("Key changed. Try again.");
    const needsKey = this.element.isConnected && (code === "forbidden" || code === "unauthorized");
    this.error = error;
    this.say(
      code === "cancelled"
        ? "Cancelled. Nothing was changed."
        : problem(error, needsKey && button("Enter a key", changeKey)),
    );
  }

  /**
   * @template Reply
   * @param {Call<unknown>} call
   * @param {(watch: Watch) => Promise<Reply>} work
   */
  async #watch(call, work) {
    const controller = (this.#controller = new AbortController());
    const isLatest = () => controller === this.#controller;
    /** @param {Progress} progress */
    const onProgress = (progress) => {
      if (!isLatest()) return;
      // A reload loses a change until the daemon has all of it.
      markUnsaved(this, isChange(call) && /packing|sending|working/.test(progress.stage));
      this.#showProgress(progress);
    };
    this.error = undefined;
    this.#working.hidden = false;
    onProgress({ stage: "loading", done: 0, total: 0 });
    fill(this.#outcome);
    try {
      const reply = await work({ signal: controller.signal, onProgress });
      return isLatest() ? reply : undefined;
    } catch (error) {
      if (!isLatest()) return undefined;
      const isInDoubt = isChange(call) && codeOf(error) === "unreachable";
      this.fail(isInDoubt ? new ApiError({ error: MAYBE_DONE, code: "unreachable" }) : error);
      if (call.method !== "GET") this.#outcome.scrollIntoView({ block: "nearest" });
      return undefined;
    } finally {
      if (isLatest()) this.#end();
    }
  }

  #end() {
    markUnsaved(this, false);
    this.#working.hidden = true;
    this.#placeProgress(false);
  }

  /** @param {Progress} progress */
  #showProgress({ stage, done, total }) {
    this.#stage.textContent =
      done > 0 && total > 0 ? `${stage} ${Math.floor((100 * done) / total)}%` : stage;
    if (done > 0 && total > 0) {
      this.#bar.value = done / total;
    } else {
      this.#bar.removeAttribute("value");
    }
    this.#placeProgress(Boolean(this.#title) && !this.element.isConnected);
  }

  /** @param {boolean} isAway Whether the user is in another view, over which it must then show. */
  #placeProgress(isAway) {
    if (isAway === this.#notice.isConnected) return;
    if (isAway) {
      fill(this.#notice, h("div", {}, h("strong", {}, this.#title), this.#working));
      find("#notices").append(this.#notice);
    } else {
      this.#notice.remove();
      this.element.prepend(this.#working);
    }
  }
}
