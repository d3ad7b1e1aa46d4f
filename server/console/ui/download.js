// Saves files.
/** @import { Call } from "../api/call.js" */
/** @import { Child } from "./dom.js" */
import { Activity } from "./activity.js";
import { h } from "./dom.js";
import { showModal } from "./modal.js";

const GRACE_MS = 60_000;

/** @type {(name: string, blob: Blob) => void} */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), GRACE_MS);
}

/**
 * A dialog that saves a reply of the daemon.
 * @param {string} title
 * @param {Child} about
 * @param {() => Call<Blob> & {saveAs: string}} callOf Reads any fields in `about`.
 */
export function offerDownload(title, about, callOf) {
  const activity = new Activity();
  const preview = () => activity.command.show(callOf());
  const content = h("div", { class: "stack", oninput: preview }, about, activity.element);
  preview();
  return showModal({ title, content, action: "Download" }, async (closed) => {
    closed.onabort = () => activity.cancel();
    const call = callOf();
    const blob = await activity.run(call);
    if (blob && !closed.aborted) download(call.saveAs, blob);
    return blob !== undefined;
  });
}

/**
 * As a spreadsheet reads it: the byte order mark says UTF-8, and an apostrophe keeps a text from
 * being run as a formula.
 * @param {unknown[][]} rows
 */
export function csvFile(rows) {
  /** @param {unknown} value */
  const cell = (value) =>
    typeof value === "string"
      ? `"${value.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`
      : (value ?? "");
  return new Blob(["\ufeff", ...rows.map((cells) => `${cells.map(cell).join(",")}\r\n`)]);
}
