// The inputs that a user has chosen: as a request's body, and to show beside the reply.
/** @import { Body } from "../api/call.js" */
/** @import { Box, InputId, Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { takesPictures } from "../api/kinds.js";
import { uploadAll, uploadOne } from "../api/upload.js";
import { h } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { crop, filePicture } from "../ui/picture.js";
import { Files } from "./files.js";
import { dataRows, rowsBody } from "./rows.js";

/**
 * @typedef {object} Chosen
 * @property {string} name
 * @property {number} size In bytes.
 * @property {Body} body
 * @property {Files} [files] If they are pictures.
 * @property {() => Promise<string>} [text] If they are a table.
 */

/** @typedef {{input: number, id?: InputId}} Origin */

/**
 * @typedef {object} Inputs
 * @property {(origin: Origin) => string} nameOf
 * @property {(origin: Origin) => string | undefined} rowOf
 * @property {(origin: Origin, box?: Box | null) => Element} draw
 */

/** @type {(model: Model, picked: PickedFile[]) => Chosen} */
export function chosenFiles(model, picked) {
  const files = new Files(picked);
  const facts = { name: files.name, size: picked.reduce((sum, { blob }) => sum + blob.size, 0) };
  if (!takesPictures(model))
    return { ...facts, body: { upload: uploadOne(picked[0]) }, text: () => picked[0].blob.text() };
  const all = uploadAll(picked);
  /** @type {typeof all.read} */
  const read = (onStep) => files.check().then(() => all.read(onStep));
  return { ...facts, body: { upload: { ...all, read } }, files };
}

/** @type {(model: Model, text: string, isLabelled: boolean) => Chosen} */
export function chosenRows(model, text, isLabelled) {
  const body = rowsBody(text, model, isLabelled);
  return { name: "the rows", size: text.length, body, text: async () => text };
}

/**
 * Finds again the picture or row that each result is about.
 * @param {Chosen} chosen
 * @param {number} count How many inputs the daemon found.
 * @returns {Promise<Inputs>}
 */
export async function inputsOf({ files, text }, count) {
  const rows = text ? dataRows(await text().catch(() => ""), count) : [];
  return {
    nameOf: ({ input, id }) => String(id ?? `Row ${whole(input + 1)}`),
    rowOf: ({ input }) => rows[input],
    draw: ({ input, id }, box) =>
      files
        ? filePicture(files.find(id), (bitmap) => crop(bitmap, box))
        : h("code", { class: "cells" }, rows[input]),
  };
}
