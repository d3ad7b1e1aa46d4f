// An inventory as the files that `survey?format=` gives, but with the user's labels.
/** @import { Sign } from "../api/types.js" */
import { csvFile } from "../ui/download.js";

const PROPERTIES = "id label score error bearing sightings source frame time x1 y1 x2 y2".split(
  " ",
);

/** @type {(sign: Sign, columns: string[]) => unknown[]} */
function cellsOf(sign, columns) {
  const [x1, y1, x2, y2] = sign.best.box;
  const all = {
    ...sign,
    ...sign.position,
    ...sign.best,
    score: sign.score && Number(sign.score.toFixed(3)),
    sightings: sign.sightings.length,
    x1,
    y1,
    x2,
    y2,
  };
  return columns.map((column) => Object(all)[column] ?? null);
}

/** @param {Sign[]} signs */
export function signsAsCsv(signs) {
  const columns = [...PROPERTIES, "latitude", "longitude"];
  return csvFile([columns, ...signs.map((sign) => cellsOf(sign, columns))]);
}

/** @param {Sign[]} signs */
export function signsAsGeoJson(signs) {
  const features = signs.map((sign) => ({
    type: "Feature",
    geometry: sign.position && {
      type: "Point",
      coordinates: cellsOf(sign, ["longitude", "latitude"]),
    },
    properties: Object.fromEntries(
      cellsOf(sign, PROPERTIES).map((cell, i) => [PROPERTIES[i], cell]),
    ),
  }));
  return new Blob([JSON.stringify({ type: "FeatureCollection", features })]);
}
