// The fields that say how the daemon is to read some inputs, and where their labels come from.
/** @import { Query } from "../api/call.js" */
/** @import { Model } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
import { hasTask, kindOf, takesPictures } from "../api/kinds.js";
import { h } from "../ui/dom.js";
import { LabelField } from "../ui/label-field.js";
import { checkField, field, fields, select, showFields, stack } from "../ui/parts.js";
import { CONTROLS } from "../ui/wording.js";
import { isVideo } from "./files.js";
import { READINGS } from "./omissions.js";

/** @type {Record<string, Query>} */
const LABEL_QUERIES = {
  automatic: {},
  folder: { label_from: "folder" },
  parent: { label_level: 2 },
  grandparent: { label_level: 3 },
  name: { label_from: "name" },
  negative: { negative: true },
};

/** @type {Record<string, Query>} */
const SORT_QUERIES = {
  "": {},
  drawings: { drawing: true },
  crops: { drawing: false },
  footage: { background: true },
};

const SORTS = {
  "": "Automatic",
  drawings: "Drawings",
  crops: "What a camera saw",
  footage: "My roads, with no annotations",
};

const SPLITS = {
  "": "Automatic",
  train: "Training",
  val: "Validation",
  test: "Test",
  all: "All of it",
};

const CHARSETS = {
  "": "UTF-8",
  cp850: "Western (850)",
  cp1252: "Western (1252)",
  cp852: "Central European (852)",
  cp1250: "Central European (1250)",
  cp866: "Cyrillic (866)",
  cp1251: "Cyrillic (1251)",
  cp737: "Greek (737)",
  cp857: "Turkish (857)",
  cp775: "Baltic (775)",
  cp862: "Hebrew (862)",
  cp1256: "Arabic (1256)",
  cp874: "Thai (874)",
  cp932: "Japanese (932)",
  cp936: "Simplified Chinese (936)",
  cp950: "Traditional Chinese (950)",
  cp949: "Korean (949)",
  cp437: "United States (437)",
};

const tick = () => h("input", { type: "checkbox" });

/** @param {string} placeholder */
const number = (placeholder) => h("input", { type: "number", min: 0, step: "any", placeholder });

/** The control of each parameter that is folded away. */
const MORE = {
  negative_label: () => h("input"),
  split: () => select(SPLITS),
  assume: () => select({ "": "Automatic", ...READINGS }),
  skip_damaged: tick,
  label_column: () => h("input", { placeholder: "Its heading or number" }),
  header: () => select({ "": "Automatic", true: "Headings", false: "Data" }),
  charset: () => select(CHARSETS),
  fov: () => number("From EXIF, or a guess"),
  start_time: () => h("input", { placeholder: "As in 2026-05-17T14:30:00+02:00" }),
  fps: () => number("Automatic"),
  stills: tick,
};

/** @type {(model: Model, route: string, takesNegatives: boolean) => (keyof MORE)[]} */
function moreParameters(model, route, takesNegatives) {
  if (route === "survey") return ["fov", "start_time", "fps", "stills", "skip_damaged"];
  /** @type {(keyof MORE)[]} */
  const own = takesPictures(model)
    ? ["split", "assume", "skip_damaged"]
    : ["label_column", "header"];
  return [...(takesNegatives ? /** @type {const} */ (["negative_label"]) : []), ...own, "charset"];
}

/**
 * The daemon decides wherever it has folders, annotations or several drawings to go by.
 * @type {(model: Model, files: PickedFile[], areDrawings: boolean) => string}
 */
function usualLabelling(model, files, areDrawings) {
  const isLoose = !files.some(({ path }) => /\/|\.(tar|tgz|gz|zip|txt|xml|json|csv)$/i.test(path));
  if (!isLoose || !takesPictures(model)) return "automatic";
  if (areDrawings || kindOf(model).labels_from_file_names) return "name";
  const mayBeDrawings = files.length > 1 && files.every(({ path }) => /\.(svg|png)$/i.test(path));
  return mayBeDrawings ? "automatic" : "one";
}

/**
 * @param {Model} model
 * @param {string} route
 */
export function optionFields(model, route) {
  const isLabelled = route === "train" || route === "evaluate";
  const takesNegatives = route === "evaluate" || (isLabelled && kindOf(model).takes_negatives);
  const hasSorts = route === "train" && hasTask(model, "detect");
  const from = select({
    automatic: takesPictures(model) ? "Automatic: annotations or folders" : "A column",
    ...(takesPictures(model) && {
      folder: "Each picture's folder",
      parent: "The folder above that",
      grandparent: "Two folders above that",
      name: "File names",
    }),
    one: "One label for all",
    ...(takesNegatives && { negative: "None: all are unknown" }),
  });
  const [sort, label] = [select(SORTS), new LabelField(model, "Label")];
  const labelling = fields(field(CONTROLS.label_from, from), label.element);
  const others = moreParameters(model, route, takesNegatives).map((parameter) => {
    const control = MORE[parameter]();
    const box = control instanceof HTMLInputElement && control.type === "checkbox" && control;
    const title = CONTROLS[parameter];
    return {
      parameter,
      control,
      box,
      element: box ? checkField(title, box) : field(title, control),
    };
  });
  const more = h(
    "details",
    {},
    h("summary", {}, "More options"),
    stack(others.map(({ element }) => element)),
  );

  function update() {
    label.element.hidden = from.value !== "one";
    showFields(labelling, isLabelled && sort.value !== "footage");
    const negative = others.find(({ parameter }) => parameter === "negative_label");
    if (negative) showFields(negative.element, !from.disabled && from.value !== "negative");
  }
  for (const control of [from, sort]) control.addEventListener("input", update);
  update();

  return {
    element: stack(hasSorts && field(CONTROLS.drawing, sort), labelling, more),
    isLabelled,

    /**
     * What was said of other inputs does not carry over.
     * @param {PickedFile[]} files
     * @param {Query} [given] Where it says nothing, the fields suit the files.
     */
    reset(files, given = {}) {
      const isFootage = hasSorts && files.some(isVideo);
      sort.value = given.drawing ? "drawings" : isFootage ? "footage" : "";
      from.value = String(given.label_from ?? usualLabelling(model, files, Boolean(given.drawing)));
      label.value = null;
      for (const { parameter, control, box } of others) {
        if (box) box.checked = false;
        else control.value = String(given[parameter] ?? "");
      }
      update();
    },

    /** @param {string} advice Unfolds the options if it names one of them. */
    revealFor(advice) {
      more.open ||= others.some(({ parameter }) => advice.includes(`“${CONTROLS[parameter]}”`));
    },

    /** @returns {Query} */
    query: () => ({
      ...SORT_QUERIES[sort.value],
      ...(!from.disabled && (LABEL_QUERIES[from.value] ?? { label: label.value })),
      ...Object.fromEntries(
        others
          .filter(({ control }) => !control.disabled)
          .map(({ parameter, control, box }) => [
            parameter,
            (box ? box.checked : control.value.trim()) || null,
          ]),
      ),
    }),
  };
}
