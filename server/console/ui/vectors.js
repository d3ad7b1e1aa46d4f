// Plain vectors as people type or paste them: one a line, as in a CSV file.
/** @import { Model } from "../api/types.js" */
import { h } from "./dom.js";

/**
 * Whatever follows the model's number of values is the label. The daemon names what is wrong with
 * a line that is short or holds other text.
 * @param {string} text
 * @param {Model} model
 */
export function parseVectors(text, model) {
  const length = model.input?.length ?? 0;
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) => {
      const words = [...line.matchAll(/[^\s,;]+/g)];
      const isBits = words[0]?.[0].length === length && /^[01]{2,}$/.test(words[0][0]);
      const rest = words[isBits ? 1 : length];
      const label = rest && line.slice(rest.index);
      const vector = words.slice(0, length).map(([word]) => Number(word));
      return isBits ? { bits: words[0][0], label } : { vector, label };
    });
}

/** @param {number} rows */
export function vectorsInput(rows) {
  return h("textarea", { rows, required: true, spellcheck: "false" });
}
