// What a daemon with no models shows: one click from nothing to a recall.
/** @import { Call } from "../api/call.js" */
import { modelPath } from "../api/call.js";
import { EXAMPLE_SIGNS, exampleUrl, fetchExamples } from "../api/examples.js";
import { uploadAll } from "../api/upload.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { button, hint } from "../ui/parts.js";
import { openModel } from "./addresses.js";
import { revealNextAnswer } from "./recall.js";

const NAME = "signs";

/** @returns {Promise<Call<unknown>[]>} */
async function setUpCalls() {
  const upload = uploadAll(await fetchExamples());
  return [
    { method: "PUT", path: modelPath(NAME) },
    { method: "POST", path: modelPath(NAME, "train"), query: { label_from: "name" }, upload },
  ];
}

export function welcome() {
  const activity = new Activity();
  activity.command.summary.textContent = "The same with curl";
  const calls = setUpCalls();
  calls.then(
    (all) => activity.command.show(...all),
    (error) => activity.fail(error),
  );

  async function start() {
    for (const call of await calls) {
      if (!(await activity.run(call))) return;
    }
    revealNextAnswer();
    openModel(NAME, "recall");
  }

  return h(
    "section",
    { class: "card stack welcome" },
    h(
      "div",
      { class: "signs" },
      EXAMPLE_SIGNS.map((name) => h("img", { src: exampleUrl(name), alt: "" })),
    ),
    h("h2", {}, "Watch a memory at work"),
    hint(
      "There are no models yet. Teach one these traffic signs, then see it name and restore ",
      "a sign that is buried in noise.",
    ),
    button("Load the example signs", start, "primary"),
    activity.element,
  );
}
