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
 * @property {() => void} [onClose]
 */

let opened = 0;

/**
 * Resolves to whether it was accepted.
 * @param {Modal} modal
 * @param {() => boolean | Promise<boolean>} accept Returns false to keep the dialog open.
 * @returns {Promise<boolean>}
 */
export function showModal(modal, accept) {
  const { title, content, action, destroys, alternatives = {}, onClose } = modal;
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

  let acceptance = Promise.resolve(false);
  async function onSubmit() {
    submit.disabled = true;
    acceptance = Promise.resolve(accept());
    if (await acceptance) dialog.close();
    submit.disabled = false;
  }

  dialog.append(
    form(
      onSubmit,
      h("h2", { id }, title),
      content,
      h("footer", { class: "row" }, others, cancel, submit),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      onClose?.();
      resolve(acceptance); // a request that is under way still counts
    }),
  );
}
