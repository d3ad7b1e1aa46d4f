// The signs of examples/signs, which are compiled into the daemon.
/** @import { PickedFile } from "./upload.js" */

export const EXAMPLE_SIGNS = [
  "stop",
  "give-way",
  "no-entry",
  "speed-30",
  "roundabout",
  "danger",
  "ahead-only",
  "one-way",
  "parking",
  "priority-road",
  "dead-end",
  "end-of-limits",
];

/** @param {string} name */
export const exampleUrl = (name) => `console/examples/signs/${name}.png`;

/** @returns {Promise<PickedFile[]>} */
export function fetchExamples() {
  return Promise.all(
    EXAMPLE_SIGNS.map(async (name) => {
      const response = await fetch(exampleUrl(name));
      return { path: `${name}.png`, blob: await response.blob() };
    }),
  );
}
