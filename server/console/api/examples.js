// The pictures of examples/, which are compiled into the daemon.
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

const ROAD_FRAMES = 9;

/** @param {string} path */
export const exampleUrl = (path) => `console/examples/${path}`;

/** @type {(folder: string, paths: string[]) => Promise<PickedFile[]>} */
function fetchAll(folder, paths) {
  return Promise.all(
    paths.map(async (path) => ({
      path,
      blob: await (await fetch(exampleUrl(folder + path))).blob(),
    })),
  );
}

export const fetchSigns = () =>
  fetchAll(
    "signs/",
    EXAMPLE_SIGNS.map((name) => `${name}.png`),
  );

export const fetchFrame = () => fetchAll("", ["frame.jpg"]);

/** A made-up video with its track, and the field of view of the camera that filmed it. */
export const fetchDrive = () => fetchAll("drive/", ["drive.gpx", "drive.mp4"]);
export const DRIVE_FOV = 70;

/** Annotated frames, in the YOLO layout. */
export function fetchRoad() {
  const frames = Array.from({ length: ROAD_FRAMES }, (_, i) => [
    `road/images/${i}.jpg`,
    `road/labels/${i}.txt`,
  ]);
  return fetchAll("", ["road/classes.txt", ...frames.flat()]);
}
