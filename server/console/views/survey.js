// Survey: drawings and a drive in, and an inventory of signs out.
/** @import { Model, Survey } from "../api/types.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
/** @import { Files } from "../inputs/files.js" */
/** @import { View } from "./view.js" */
import { DRIVE_FOV, fetchDrive } from "../api/examples.js";
import { allLabels } from "../api/labels.js";
import { inputsForm } from "../inputs/form.js";
import { omissionNotes } from "../inputs/omissions.js";
import { inventory } from "../survey/inventory.js";
import { teachingForm } from "../teach/form.js";
import { fill, h, reveal } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { labelIcon } from "../ui/icons.js";
import { problem } from "../ui/messages.js";
import { mayDiscard } from "../ui/modal.js";
import { localList } from "../ui/pager.js";
import { button, card, halves, hint, labelText, stack, success, warning } from "../ui/parts.js";

const LABELS_A_PAGE = 24;

/** @type {(model: Model) => View} */
export function surveyView(model) {
  const [labels, result] = [h("div"), h("div")];
  /** @type {ReturnType<typeof inventory> | undefined} */
  let shown;

  const fitting = hint("The model is still learning to find your signs. A survey waits for that.");

  async function showLabels() {
    fitting.hidden = !model.refit_pending;
    const look = { name: "labels", layout: "icons", size: LABELS_A_PAGE };
    const list = await allLabels(model).then(
      (uses) => localList(look, uses, ({ label }) => [labelIcon(model, label), labelText(label)]),
      problem,
    );
    fill(labels, list);
  }

  /** @type {(survey: Survey, chosen: Chosen) => (HTMLElement | HTMLElement[] | false)[]} */
  function onReply(survey, { files }) {
    const frames = counted(survey.frame_count, "frame");
    const notes = stack(omissionNotes(survey));
    shown =
      survey.signs.length > 0
        ? inventory(model, survey, /** @type {Files} */ (files), notes)
        : undefined;
    fill(result, shown?.element);
    if (!shown) return [warning(`No sign was found in ${frames}.`), notes];
    shown.focus();
    setTimeout(() => result.scrollIntoView()); // once the form above has its new height
    return [success(`Found ${counted(survey.signs.length, "sign")} in ${frames}.`)];
  }

  const drawings = teachingForm(model, {
    prompt: "Drop a folder of drawings: SVG or PNG, named for their signs or in a folder for each",
    // A drive that is dropped here by mistake is not forced to be drawings.
    usual: (files) => ({ drawing: files.every(({ path }) => /\.(svg|png)$/i.test(path)) }),
  });
  /** @type {() => Promise<void>} */
  const useExample = async () => drive.start(await fetchDrive(), { fov: DRIVE_FOV });
  const drive = inputsForm(model, {
    route: "survey",
    action: "Survey",
    title: "Surveying with",
    prompt: "Drop a video or a folder of photographs, with any GPX track",
    example: button("Survey the example drive", useExample, "quiet"),
    query: () => ({ include: "images" }),
    mayStart: () => !shown?.isUnsaved() || mayDiscard("Your review has not been downloaded."),
    onStart() {
      shown?.close();
      shown = undefined;
      fill(result);
      setTimeout(() => reveal(drive.element));
    },
    onReply,
    showsOmissions: true,
  });
  const privacy = hint("The footage is not stored, and the map asks no other server.");

  showLabels();
  return {
    element: stack(
      halves(
        card("1. Your signs", labels, drawings.element),
        card("2. A drive", drive.element, fitting, privacy),
      ),
      result,
    ),
    update: () => Promise.all([showLabels(), shown?.update()]),
    start(errand) {
      if (errand.drawings) drawings.pick(errand.drawings);
      else useExample();
    },
  };
}
