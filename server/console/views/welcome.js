// The ways to start: a user's own drawings, or one click from nothing to an example's result.
/** @import { Call } from "../api/call.js" */
/** @import { ModelPage } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Errand } from "./view.js" */
import { modelPath } from "../api/call.js";
import { allPages } from "../api/client.js";
import { EXAMPLE_SIGNS, exampleUrl, fetchRoad, fetchSigns } from "../api/examples.js";
import { kinds } from "../api/kinds.js";
import { uploadAll } from "../api/upload.js";
import { dropzone } from "../inputs/dropzone.js";
import { teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { button, hint, row } from "../ui/parts.js";
import { openModel } from "./view.js";

/**
 * @typedef {object} Start A new model, what it is taught, and the tab that then opens.
 * @property {string} name
 * @property {string} tab
 * @property {string} [task] That its kind must have.
 * @property {() => Promise<PickedFile[]>} [lesson]
 * @property {string} [labelFrom]
 */

/** @type {Record<string, Start>} */
const EXAMPLES = {
  "Survey the example drive": {
    name: "example",
    tab: "survey",
    task: "detect",
    lesson: fetchSigns,
    labelFrom: "name",
  },
  "Find signs on a road": { name: "road", tab: "detect", task: "detect", lesson: fetchRoad },
  "Restore a noisy sign": { name: "signs", tab: "recall", lesson: fetchSigns, labelFrom: "name" },
};

/** @param {string} wanted It gets a number if it is taken. */
async function freeName(wanted) {
  /** @type {Call<ModelPage>} */
  const call = { method: "GET", path: "v1/models" };
  const taken = (await allPages(call)).flatMap(({ models }) => models.map(({ name }) => name));
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** @param {Start} start */
async function plan({ name: wanted, task, lesson, labelFrom }) {
  const name = await freeName(wanted);
  const json = task && { kind: kinds.find(({ tasks }) => tasks.includes(task))?.name };
  const ifExists = `the name "${name}" has just been taken; try again`;
  /** @type {Call<unknown>[]} */
  const calls = [{ method: "PUT", path: modelPath(name), json, ifExists }];
  const query = { label_from: labelFrom };
  if (lesson) calls.push(teachingCall({ name }, { query, upload: uploadAll(await lesson()) }));
  return { name, calls };
}

export function welcome() {
  const activity = new Activity();

  /** @type {(start: Start, errand?: Errand) => Promise<void>} */
  async function begin(start, errand = {}) {
    controls.disabled = true;
    const planned = await plan(start).catch((error) => activity.fail(error));
    if (planned && (await activity.runAll(planned.calls)))
      openModel(planned.name, start.tab, errand);
    controls.disabled = false;
  }

  const prompt = "Drop a folder of your signs' drawings: SVG or PNG";
  const controls = h(
    "fieldset",
    { class: "stack" },
    dropzone({ prompt, many: true }, (drawings) =>
      begin({ name: "my-signs", tab: "survey", task: "detect" }, { drawings }),
    ),
    hint("Or try an example"),
    row(
      Object.entries(EXAMPLES).map(([text, start], i) =>
        button(text, () => begin(start), i === 0 ? "primary" : undefined),
      ),
    ),
  );

  return h(
    "section",
    { class: "card stack welcome" },
    h(
      "div",
      { class: "signs" },
      EXAMPLE_SIGNS.map((name) => h("img", { src: exampleUrl(`signs/${name}.png`), alt: "" })),
    ),
    h("h2", {}, "From drawings to a map"),
    hint(
      "Teach it the drawings of your signs, and give it a drive. It lists each sign once, with its place.",
    ),
    controls,
    activity.element,
  );
}
