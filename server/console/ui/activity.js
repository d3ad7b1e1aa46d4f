// The place where a call shows its progress, its outcome or error, and its curl command.
/** @import { Call } from "../api/call.js" */
/** @import { Progress } from "../api/types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Modal } from "./modal.js" */
import { ApiError, send } from "../api/client.js";
import { Command } from "./command.js";
import { fill, h } from "./dom.js";
import { askForKey } from "./key-prompt.js";
import { notify, problem } from "./messages.js";
import { showModal } from "./modal.js";
import { button } from "./parts.js";

export class Activity {
  #controller = new AbortController();
  #isWorthNotice = false;
  #bar = h("progress", { "aria-label": "Progress" });
  #stage = h("span", { class: "stage" });
  #cancel = button("Cancel", () => this.cancel());
  #working = h("div", { class: "working", hidden: true }, this.#stage, this.#bar, this.#cancel);
  #outcome = h("div", { class: "outcome", role: "status" });
  command = new Command();
  element = h("div", { class: "activity" }, this.#working, this.#outcome, this.command.element);

  /**
   * Resolves to the reply, or to undefined if the call failed or a later one has replaced it.
   * @template Reply
   * @param {Call<Reply>} call
   * @param {Progress} [series] Where the call stands among several, shown instead of its own.
   * @returns {Promise<Reply | undefined>}
   */
  async run(call, series) {
    const controller = (this.#controller = new AbortController());
    const isLatest = () => controller === this.#controller;
    /** @param {Progress} progress */
    const onProgress = (progress) => this.#showProgress(series ?? progress);
    this.#isWorthNotice = Boolean(call.job) && !series;
    this.command.show(call);
    this.#cancel.hidden = !call.job && !series;
    this.#working.hidden = false;
    onProgress({ stage: "loading", done: 0, total: 0 });
    fill(this.#outcome);
    try {
      const reply = await send(call, { signal: controller.signal, onProgress });
      return isLatest() && !(series && controller.signal.aborted) ? reply : undefined;
    } catch (error) {
      if (isLatest()) this.fail(error);
      return undefined;
    } finally {
      if (isLatest()) this.#working.hidden = true;
    }
  }

  /** Only a job or an upload can be stopped. */
  cancel() {
    this.#controller.abort();
  }

  /**
   * The outcome of a job follows a user who has moved to another view.
   * @param {...Child} message
   */
  say(...message) {
    fill(this.#outcome, ...message);
    if (this.#isWorthNotice && !this.element.isConnected) notify(this.#outcome);
  }

  /** @param {unknown} error */
  fail(error) {
    const code = error instanceof ApiError && error.code;
    const changeKey = async () => {
      if (await askForKey("the key in use can only read")) this.say("Key changed. Try again.");
    };
    this.say(
      code === "cancelled"
        ? "Cancelled. Nothing was changed."
        : problem(error, [
            code === "forbidden" && button("Use another key", changeKey),
            code === "revision_mismatch" && button("Reload", () => location.reload()),
          ]),
    );
  }

  /** @param {Progress} progress */
  #showProgress({ stage, done, total }) {
    this.#stage.textContent = stage;
    if (total > 0) {
      this.#bar.value = done / total;
    } else {
      this.#bar.removeAttribute("value");
    }
  }
}

/**
 * Asks before making a call, and stays open to show its error. Resolves to whether it was made.
 * @param {Modal} modal
 * @param {() => Call<unknown>} callOf Reads the dialog's fields.
 */
export function confirmCall(modal, callOf) {
  const activity = new Activity();
  const preview = () => activity.command.show(callOf());
  const content = h("div", { class: "stack", oninput: preview }, modal.content, activity.element);
  preview();
  return showModal(
    { ...modal, content, onClose: () => activity.cancel() },
    async () => (await activity.run(callOf())) !== undefined,
  );
}
