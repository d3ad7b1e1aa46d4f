// Tells the user what happened.
/** @import { Child } from "./dom.js" */
import { ApiError } from "../api/client.js";
import { find, h } from "./dom.js";
import { button } from "./parts.js";

/**
 * An error, with the daemon's own sentence and code.
 * @param {unknown} error
 * @param {Child} [remedy]
 */
export function problem(error, remedy) {
  const text = error instanceof Error ? error.message : String(error);
  return h(
    "div",
    { class: "problem", role: "alert" },
    h("p", {}, text),
    error instanceof ApiError && error.code && h("code", {}, error.code),
    remedy,
  );
}

/**
 * Shows a message over whichever view is open, until it is dismissed.
 * @param {Child} message
 */
export function notify(message) {
  const notice = h("div", { class: "notice" }, h("div", {}, message));
  notice.append(button("Dismiss", () => notice.remove(), "quiet"));
  find("#notices").append(notice);
}
