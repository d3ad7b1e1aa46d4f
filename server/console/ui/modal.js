// A form in a modal dialog. The browser traps the focus, and gives it back on closing.
/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { button, form } from "./parts.js";

/**
 * @typedef {object} Modal
 * @property {Child} title
 * @property {Child} content
 * @property {string} action The text of the button that submits.
 * @property {boolean} [destroys] The focus then starts on Cancel, so that Enter does no harm.
 * @property {Record<string, () => unknown>} [alternatives] Buttons that close it, and then act.
 */

let opened = 0;

export function closeModals() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/**
 * Resolves to whether it was accepted.
 * @param {Modal} modal
 * @param {(closed: AbortSignal) => boolean | Promise<boolean>} accept False keeps it open.
 * @returns {Promise<boolean>}
 */
export function showModal(modal, accept) {
  const { title, content, action, destroys, alternatives = {} } = modal;
  const id = `dialog-${++opened}`;
  const dialog = h("dialog", { "aria-labelledby": id });
  const submit = h("button", { class: destroys ? "primary danger" : "primary" }, action);
  const cancel = button("Cancel", () => dialog.close());
  cancel.autofocus = Boolean(destroys);
  const others = Object.entries(alternatives).map(([text, act]) =>
    button(
      text,
      () => {
        dialog.close();
        act();
      },
      "quiet danger",
    ),
  );

  const closing = new AbortController();
  const footer = h("footer", { class: "row" }, others, cancel, submit);
  return new Promise((resolve) => {
    async function onSubmit() {
      for (const each of [submit, ...others]) each.disabled = true;
      if (await accept(closing.signal)) {
        dialog.close();
        resolve(true); // at once, so that the caller can leave a view before it updates
      }
      for (const each of [submit, ...others]) each.disabled = false;
    }
    dialog.addEventListener("close", () => {
      dialog.remove();
      closing.abort();
      resolve(false);
    });
    dialog.append(form(onSubmit, h("h2", { id }, title), content, footer));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/**
 * Asks before something is lost. Resolves to whether the user agreed.
 * @type {(title: string, text: Child, action: string) => Promise<boolean>}
 */
export function agrees(title, text, action) {
  return showModal({ title, content: h("p", {}, text), action, destroys: true }, () => true);
}

/** @param {string} loss A sentence that says what has not been saved. */
export const mayDiscard = (loss) => agrees("Discard your changes?", loss, "Discard");
