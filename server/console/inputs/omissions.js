// Says what a request did not use, and what it took for granted.
/** @import { Omissions, Remark } from "../api/types.js" */
import { h } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";
import { disclosure, hint, table, warning } from "../ui/parts.js";
import { CONTROLS, wordingOf } from "../ui/wording.js";

const MOST_SKIPPED_SHOWN = 100;

/** The ways to read annotations, in pairs. The daemon says which it took, and the user may choose. */
export const READINGS = {
  upright_boxes: "Boxes fit the picture as it is shown",
  stored_boxes: "Boxes fit the picture before it is turned",
  scaled_boxes: "Boxes are scaled with a resized picture",
  unscaled_boxes: "Boxes are in the picture's own pixels",
  polygons: "A long YOLO line is a polygon",
  extra_numbers: "What follows a YOLO box is passed over",
  crops: "A box that fills its picture makes a crop",
  frames: "A box that fills its picture makes a frame",
  empty_frames: "A picture with no text shows nothing",
  unannotated_frames: "A picture with no text is left out",
};

/** @type {Record<string, string | undefined>} */
const REASONS = {
  ...READINGS,
  file_names: "The drawings' file names are their labels",
  folder_names: `The folders' names are the labels. “${CONTROLS.label_from}” can change this`,
  class_numbers: "The classes have no names, so their numbers are the labels",
  reversed_corners: "A box's corners were in the wrong order",
  unread_file: "A file that holds no labels, or was not needed",
  incomplete_frame: "A frame with an unusable box; its other objects are taught as crops",
  damaged_frames: "Damaged frames of a video",
  other_split: "In another part of the dataset",
  no_split: "In no part of the dataset",
  no_annotation: "A picture with no annotation",
  damaged: "A damaged picture",
  no_label: "It has no label",
  several_labels: "It has several labels",
  missing_picture: "An annotation with no picture",
  ambiguous_picture: "An annotation that fits several pictures",
  second_annotation: "A second annotation of one picture",
  difficult: "Marked as difficult, and ignored",
  crowd: "Marked as a crowd, and ignored",
  wrong_size: "Annotated at another size than the picture's",
  small_box: "A box that is too small",
  blank_box: "A box of one colour",
  cut_off: "The end of a video or track that was cut off",
  guessed_fov:
    "The camera's field of view is a guess: set it under More options, for better positions",
  consecutive_videos: "The videos follow each other without a break",
  box_outside: "A box outside its picture",
};

/** @type {(headings: string[], remarks: Remark[]) => HTMLElement | false} */
function remarkTable(headings, remarks) {
  const rows = remarks.map(({ reason, count, first }) => [
    whole(count),
    [
      REASONS[reason] ?? reason.replaceAll("_", " "),
      reason in READINGS && h("small", { class: "path" }, `“${CONTROLS.assume}” can change this.`),
      first && h("small", { class: "path" }, `First: ${first}`),
    ],
  ]);
  return rows.length > 0 && table(headings, rows);
}

/** @param {Omissions} reply */
export function omissionNotes(reply) {
  const { split, left_out: leftOut = [], assumed = [], skipped = [], results = [] } = reply;
  const failed = results.filter(({ error }) => error);
  const cut = results.filter(({ truncated }) => truncated);
  return [
    failed.length > 0 &&
      warning(
        `${counted(failed.length, "input")} could not be read. First: ${wordingOf(failed[0].error)}`,
      ),
    cut.length > 0 && warning(`More was found in ${counted(cut.length, "frame")} than is listed.`),
    split && hint(`Only the dataset's “${split}” part is used.`),
    remarkTable(["Assumed", "What"], assumed),
    remarkTable(["Left out", "Why"], leftOut),
    skipped.length > 0 &&
      disclosure(`Skipped ${counted(skipped.length, "file")}`, () =>
        h("pre", {}, skipped.slice(0, MOST_SKIPPED_SHOWN).join("\n")),
      ),
  ];
}
