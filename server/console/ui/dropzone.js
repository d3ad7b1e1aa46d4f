// Takes files that are dropped or chosen.
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { notify, problem } from "./messages.js";
import { button, row } from "./parts.js";

/**
 * @param {{prompt: string, many?: boolean, extra?: Child}} options `many` admits folders too.
 * @param {(files: PickedFile[]) => unknown} onPick Gets at least one file, in order of path.
 */
export function dropzone({ prompt, many = false, extra }, onPick) {
  /** @param {PickedFile[]} files */
  const pick = (files) =>
    files.length > 0 && onPick(files.sort((a, b) => (a.path < b.path ? -1 : 1)));
  const zone = h(
    "div",
    { class: "dropzone" },
    h("p", {}, prompt),
    row(
      chooser(many ? "Choose files" : "Choose a picture", { multiple: many }, pick),
      many && chooser("Choose a folder", { webkitdirectory: true }, pick),
      extra,
    ),
  );

  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    droppedFiles(event.dataTransfer?.items ?? []).then(pick, (error) => notify(problem(error)));
  });
  return zone;
}

/**
 * @param {string} text
 * @param {Record<string, boolean>} attributes
 * @param {(files: PickedFile[]) => unknown} pick
 */
function chooser(text, attributes, pick) {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    pick(
      Array.from(input.files ?? [], (blob) => ({
        path: blob.webkitRelativePath || blob.name,
        blob,
      })),
    );
    input.value = ""; // or the same choice again would go unnoticed
  });
  return [button(text, () => input.click()), input];
}

/** @param {Iterable<DataTransferItem>} items */
async function droppedFiles(items) {
  const found = Array.from(items, (item) => {
    const [entry, blob] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesUnder(entry);
    return blob ? [{ path: blob.name, blob }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<PickedFile[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [{ path: entry.fullPath.slice(1), blob: await new Promise(file.file.bind(file)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise(reader.readEntries.bind(reader));
    if (some.length === 0) return files.flat();
    files.push(...(await Promise.all(some.map(filesUnder))));
  }
}
