// Plain vectors as people type or paste them: one a line, as in a CSV file.
/** @import { Model } from "../api/types.js" */
import { h } from "./dom.js";

/**
 * Numbers or a string of bits, and then perhaps a label. No number is dropped: a line that has too
 * many or too few is sent as it is, for the daemon to refuse.
 * @param {string} line
 * @param {Model} model
 * @param {boolean} isLabelled Only then is one number too many taken to begin the label.
 */
export function parseVector(line, model, isLabelled) {
  const length = model.input?.length ?? 0;
  const words = [...line.matchAll(/[^\s,;]+/g)];
  const values = words.map(([word]) => Number(word));
  const numbers = [...values, NaN].findIndex(Number.isNaN);
  const isBits = /^[01]{2,}$/.test(words[0]?.[0]) && words[0][0].length === length;
  const wanted = isBits ? 1 : length;
  const count = isLabelled && numbers === wanted + 1 ? wanted : numbers;
  const rest = isLabelled ? line.slice(words[count]?.index ?? line.length).trim() : "";
  const label = rest.replace(/^"(.*)"$/, "$1") || undefined;
  return isBits && count === 1
    ? { bits: words[0][0], label }
    : { vector: values.slice(0, count), label };
}

/** @param {number} rows */
export function vectorsInput(rows) {
  return h("textarea", { rows, required: true, spellcheck: "false" });
}
