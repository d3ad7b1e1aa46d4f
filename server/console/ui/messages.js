// Tells the user what happened.
/** @import { Child } from "./dom.js" */
import { codeOf } from "../api/transfer.js";
import { find, h } from "./dom.js";
import { button } from "./parts.js";
import { wordingOf } from "./wording.js";

/**
 * An error, with the daemon's code.
 * @param {unknown} error
 * @param {Child} [remedy]
 */
export function problem(error, remedy) {
  const code = codeOf(error);
  return h(
    "div",
    { class: "problem", role: "alert" },
    h("p", {}, wordingOf(error)),
    code && h("code", {}, code),
    remedy,
  );
}

/**
 * Shows a message over whichever view is open, until it is dismissed or the user leaves the model.
 * @param {...Child} message
 */
export function notify(...message) {
  const notice = h("div", { class: "notice told" }, h("div", { class: "stack" }, ...message));
  notice.append(button("Dismiss", () => notice.remove(), "quiet"));
  find("#notices").append(notice);
}

export function dismissNotices() {
  for (const notice of document.querySelectorAll(".notice.told")) notice.remove();
}
