// Steps through the groups that discovery found, to teach each one its name.
/** @import { Group, Label, Model, Result, Training } from "../api/types.js" */
/** @import { Files } from "../inputs/files.js" */
import { labelQuery } from "../api/kinds.js";
import { uploadAll } from "../api/upload.js";
import { relabelWarning, teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { LabelField } from "../ui/label-field.js";
import { localList } from "../ui/pager.js";
import { button, emptyState, form, hint, labelText, submitButton, success } from "../ui/parts.js";
import { filePicture } from "../ui/picture.js";
import { stepper } from "../ui/stepper.js";

const PAGE = 40;

/**
 * @param {Model} model
 * @param {Group[]} groups
 * @param {Result[]} results
 * @param {Files} files
 */
export function groupSteps(model, groups, results, files) {
  /** @type {Map<Result, Label>} */
  const taught = new Map();
  /** @type {Set<Result>} */
  const unticked = new Set();
  const activity = new Activity();
  let isBusy = false;

  /** @type {(members: Result[], label: Label) => Promise<Training | undefined>} */
  async function teach(members, label) {
    const picked = [];
    for (const { id } of members) {
      const file = await files.find(id);
      if (!file) throw new Error(`the page cannot read ${id} from the archive; unpack it first`);
      picked.push({ path: file.path, blob: await file.open() });
    }
    return activity.run(
      teachingCall(model, { query: labelQuery(label), upload: uploadAll(picked) }),
    );
  }

  /** @param {Result} member */
  function tile(member) {
    const box = h("input", { type: "checkbox", checked: !unticked.has(member) });
    box.ariaLabel = `Teach ${member.id}`;
    box.addEventListener("input", () => unticked[box.checked ? "delete" : "add"](member));
    const name = taught.has(member) && h("small", {}, labelText(taught.get(member) ?? null));
    return h("label", { title: String(member.id) }, filePicture(files.find(member.id)), box, name);
  }

  const steps = stepper("Group", groups.length, (index, move) => {
    const group = groups[index];
    if (!group) {
      return emptyState("That was the last", `You taught ${counted(taught.size, "picture")}.`);
    }
    const isTypical = (/** @type {Result} */ { input }) => Number(input === group.input);
    const members = results
      .filter((result) => result.group === group.group)
      .sort((a, b) => isTypical(b) - isTypical(a));
    const name = new LabelField(model, "Name");
    name.input.dataset.first = "";

    /** @param {Label} label */
    async function submit(label) {
      const ticked = members.filter((member) => !unticked.has(member));
      if (isBusy) return;
      if (ticked.length === 0) return activity.fail("no picture of this group is ticked");
      isBusy = true;
      const reply = await teach(ticked, label).catch((error) => activity.fail(error));
      isBusy = false;
      if (!reply) return;
      for (const member of ticked) taught.set(member, label);
      const rest = members.filter((member) => !taught.has(member));
      const amount = counted(ticked.length, "picture");
      const more = rest.length > 0 && " The rest of the group is ticked now.";
      activity.say(
        success(`Taught ${amount} as `, labelText(label), ".", more),
        relabelWarning(reply),
      );
      if (rest.length === 0) return move(1);
      for (const member of members) unticked[taught.has(member) ? "add" : "delete"](member);
      move(0);
    }

    const tools = [
      name.element,
      submitButton("Teach"),
      button("They are nothing", () => submit(null)),
    ];
    return [
      form(() => submit(name.value), h("div", { class: "row tools" }, tools)),
      hint(
        `${counted(members.length, "picture")}, the most typical first. `,
        "Untick any that do not belong: they can be named next.",
      ),
      localList({ name: "members", layout: "gallery small", size: PAGE }, members, tile),
    ];
  });
  steps.element.firstChild?.after(activity.element);
  return steps;
}
