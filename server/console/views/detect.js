// Detect: see what the model finds in whole frames, correct it, and teach the frames.
/** @import { Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { View } from "./view.js" */
import { modelPath } from "../api/call.js";
import { fetchFrame } from "../api/examples.js";
import { uploadAll } from "../api/upload.js";
import { Annotation } from "../detect/annotation.js";
import { annotationEditor } from "../detect/editor.js";
import { dropzone } from "../inputs/dropzone.js";
import { Files, isVideo } from "../inputs/files.js";
import { fill, h, reveal } from "../ui/dom.js";
import { offerDownload } from "../ui/download.js";
import { counted, whole } from "../ui/format.js";
import { markedPicture } from "../ui/frame.js";
import { markUnsaved } from "../ui/guards.js";
import { problem } from "../ui/messages.js";
import { mayDiscard } from "../ui/modal.js";
import { localList } from "../ui/pager.js";
import { button, card, field, hint, row, select, stack } from "../ui/parts.js";
import { decode, filePicture } from "../ui/picture.js";

const PAGE = 12;
const THUMBNAIL_SIDE = 400;

/** @type {(model: Model) => View} */
export function detectView(model) {
  const [stage, strip, tools] = [h("div"), h("div"), row()];
  /** @type {Annotation[]} */
  let frames = [];
  /** @type {Annotation | undefined} */
  let current;
  /** @type {Map<Annotation, Element>} */
  const tiles = new Map();
  let isDetecting = false;

  /** @param {number} by */
  function turn(by) {
    const frame = current && frames[frames.indexOf(current) + by];
    if (frame) open(frame);
  }
  const [back, forth] = [
    button("Previous frame", () => turn(-1)),
    button("Next frame", () => turn(1)),
  ];
  const place = h("span", { class: "hint", role: "status" });
  const turner = h(
    "nav",
    { class: "pager", "aria-label": "Frames", hidden: true },
    back,
    place,
    forth,
  );

  /** Only the frames on show are sent, and one at a time. */
  async function detectShown() {
    if (isDetecting) return;
    isDetecting = true;
    const next = () =>
      [...tiles].find(([frame, each]) => frame.state === "new" && strip.contains(each));
    for (let found = next(); found; found = next()) await found[0].detect();
    isDetecting = false;
  }

  /** What the model has learned shows in the other frames. The one being looked at holds still. */
  function update() {
    for (const frame of frames) {
      const isOld = frame.state === "failed" || (frame.state === "detected" && frame !== current);
      if (isOld) frame.state = "new";
      if (frame.state === "taught") frame.reload();
    }
    if (current?.state === "new") current.detect();
    detectShown();
  }

  /** @param {Annotation[]} next Takes the place of the frames on show. */
  function replace(next) {
    for (const frame of frames) if (!next.includes(frame)) markUnsaved(frame, false);
    [frames, current] = [next, undefined];
    tiles.clear();
    turner.hidden = true;
    const look = { name: "frames", layout: "gallery wide", size: PAGE };
    fill(
      strip,
      frames.length > 1 && card(counted(frames.length, "frame"), localList(look, frames, tile)),
    );
    if (frames.length > 0) open(frames[0]);
    else fill(stage);
  }

  async function mayReplace() {
    const count = frames.filter(({ state }) => state === "edited").length;
    return (
      count === 0 || mayDiscard(`Your changes to ${counted(count, "frame")} have not been taught.`)
    );
  }

  /** @param {PickedFile[]} picked */
  async function onPick(picked) {
    if (!(await mayReplace())) return;
    const files = new Files(picked);
    const all = await files.pictures().catch((error) => fill(stage, problem(error)));
    if (!all) return;
    const pictures = all.filter((file) => !isVideo(file));
    replace(pictures.map((file) => new Annotation(model, file)));
    fill(tools);
    const hasVideo = picked.some(isVideo);
    if (frames.length === 0 && !hasVideo)
      return fill(stage, problem(`there is no picture in ${files.name}`));
    if (frames.length === 0) fill(stage, hint("Survey shows the signs of a video."));
    fill(
      tools,
      button("Download the detections…", () => downloadFinds(model, picked)),
    );
  }

  /** @param {number} id */
  async function openStored(id) {
    if (!(await mayReplace())) return;
    const frame = await Annotation.stored(model, id).catch((error) => fill(stage, problem(error)));
    if (frame) replace([frame]);
    fill(tools);
  }

  /** @param {Annotation} frame */
  async function open(frame) {
    const previous = current;
    current = frame;
    delete previous?.listeners.editor;
    for (const each of [previous, frame]) each?.listeners.tile?.();
    if (frame.state === "new") frame.detect();
    const bitmap = await frame.file.open().then(decode, () => undefined);
    if (frame !== current) return;
    const refusal = `the browser cannot show ${frame.file.path}; use PNG, JPEG or WebP`;
    const onForgotten = () => replace(frames.filter((other) => other !== frame));
    fill(stage, bitmap ? annotationEditor(model, frame, bitmap, onForgotten) : problem(refusal));
    const index = frames.indexOf(frame);
    place.textContent = `Frame ${whole(index + 1)} of ${whole(frames.length)}`;
    [back.disabled, forth.disabled] = [index === 0, index === frames.length - 1];
    turner.hidden = frames.length === 1;
    reveal(turner.hidden ? stage : turner);
  }

  /** @param {Annotation} frame */
  function tile(frame) {
    const status = h("small");
    let showMarks = () => {};
    const thumbnail = filePicture(frame.file, (bitmap) => {
      const { element, show } = markedPicture(bitmap, bitmap, THUMBNAIL_SIDE);
      showMarks = () => show(frame.marks().map((mark) => ({ ...mark, text: "" })));
      showMarks();
      return element;
    });
    const name = h("span", { class: "path" }, frame.file.path);
    const onclick = () => open(frame);
    const element = h(
      "button",
      { type: "button", class: "tile", onclick },
      thumbnail,
      name,
      status,
    );
    frame.listeners.tile = () => {
      showMarks();
      status.textContent = statusOf(frame);
      element.ariaPressed = String(frame === current);
    };
    frame.listeners.tile();
    tiles.set(frame, element);
    setTimeout(detectShown); // once it is in the page
    return element;
  }

  const useExample = async () => onPick(await fetchFrame());
  const extra = button("Use the example frame", useExample, "quiet");
  const prompt = "Drop a road frame, or a folder or archive of them";
  return {
    element: stack(turner, stage, strip, tools, dropzone({ prompt, many: true, extra }, onPick)),
    update,
    start: ({ frameId }) => (frameId === undefined ? useExample() : openStored(frameId)),
  };
}

/** @param {Annotation} frame */
function statusOf({ state, items }) {
  const labels = items.map(({ label }) => label ?? "unknown").join(", ");
  return {
    new: "Waiting",
    detecting: "Detecting…",
    detected: labels || "Nothing found",
    failed: "Not detected",
    edited: "Changed, and not taught yet",
    taught: "Taught",
  }[state];
}

/** @type {(model: Model, picked: PickedFile[]) => unknown} */
function downloadFinds(model, picked) {
  const format = select({ coco: "COCO: one JSON file", yolo: "YOLO: a text for each picture" });
  const upload = uploadAll(picked);
  const about = [
    hint("What the model names in all these frames. Corrections are in the download under Teach."),
    field("Format", format),
  ];
  return offerDownload("Download the detections", about, () => ({
    method: "POST",
    path: modelPath(model.name, "detect"),
    query: { format: format.value },
    upload,
    job: `Detecting with ${model.name}`,
    saveAs: `${model.name}-detections.${format.value === "coco" ? "json" : "tar"}`,
  }));
}
