// Lists which picture or row got which result, and saves that as a CSV file.
/** @import { Label, Result } from "../api/types.js" */
/** @import { Inputs } from "./chosen.js" */
import { fill, h } from "../ui/dom.js";
import { csvFile, download } from "../ui/download.js";
import { decimal, whole } from "../ui/format.js";
import { localList } from "../ui/pager.js";
import { button, field, labelText, stack } from "../ui/parts.js";
import { wordingOf } from "../ui/wording.js";

const PAGE = 24;
const DROPPED = "its cluster was dropped";

/**
 * A result of clustering, as it stands after later names and drops.
 * @type {(result: Result, names: Map<number, Label>) => Result}
 */
export function renamed(result, names) {
  if (typeof result.cluster !== "number") return result;
  return names.has(result.cluster)
    ? { ...result, label: names.get(result.cluster) ?? null }
    : { ...result, cluster: null, label: null, reason: DROPPED };
}

/**
 * @param {Result} result
 * @returns {string} The same for all that went to one place.
 */
function placeOf({ error, cluster, label, reason }) {
  if (error) return "Not read";
  if (reason === DROPPED) return "In a dropped cluster";
  if (typeof cluster === "number") return `Cluster #${cluster}${label ? `: ${label}` : ""}`;
  return label === null ? "Unknown" : `“${label}”`;
}

/**
 * @param {string} fileName
 * @param {Result[]} results
 * @param {Inputs} inputs
 */
export function resultList(fileName, results, inputs) {
  /** @type {Map<string, Result[]>} */
  const places = new Map([["All", results]]);
  for (const result of results) {
    const place = placeOf(result);
    if (!places.has(place)) places.set(place, []);
    places.get(place)?.push(result);
  }
  const filter = h(
    "select",
    { oninput: show },
    Array.from(places, ([place, { length }]) => h("option", {}, `${place} (${whole(length)})`)),
  );
  const list = h("div");

  /** @param {Result} result */
  const item = (result) => [
    inputs.draw(result),
    h("small", { class: "path" }, inputs.nameOf(result)),
    result.error
      ? h("span", { class: "failed" }, wordingOf(result.error))
      : h("span", {}, labelText(placeOf(result)), " ", h("small", {}, decimal(result.score))),
  ];

  function show() {
    const some = [...places.values()][filter.selectedIndex];
    fill(list, localList({ name: "results", layout: "results", size: PAGE }, some, item));
  }

  function save() {
    const rows = results.map((result) => {
      const { input, id, cluster, label, score, error } = result;
      return [input + 1, id, inputs.rowOf(result), cluster, label, score, error];
    });
    const headings = ["input", "id", "row", "cluster", "label", "score", "error"];
    const isUsed = headings.map((_, i) => rows.some((cells) => cells[i] !== undefined));
    download(
      fileName,
      csvFile([headings, ...rows].map((cells) => cells.filter((_, i) => isUsed[i]))),
    );
  }

  show();
  return stack(
    h("div", { class: "row tools" }, field("Show", filter), button("Download CSV", save)),
    list,
  );
}
