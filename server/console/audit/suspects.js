// Steps through an audit's suspects, to mend their labels.
/** @import { Label, Model, Suspect } from "../api/types.js" */
import { send } from "../api/client.js";
import { entriesOf, entriesPath, labelQuery, listEntries } from "../api/kinds.js";
import { codeOf } from "../api/transfer.js";
import { originOf, removeEntries } from "../teach/edits.js";
import { mayRevive } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { fill, h } from "../ui/dom.js";
import { decimal } from "../ui/format.js";
import { LabelField } from "../ui/label-field.js";
import { problem } from "../ui/messages.js";
import { emptyState, form, heading, hint, labelText, stack, success } from "../ui/parts.js";
import { fetchEntry, picture } from "../ui/picture.js";
import { keyButton, stepper } from "../ui/stepper.js";

const EXAMPLES_SHOWN = 6;

/**
 * Each step reads its example afresh, and changes it only as it was shown.
 * @param {Model} model
 * @param {Suspect[]} suspects
 */
export function suspectSteps(model, suspects) {
  const activity = new Activity();
  /** @type {Map<Suspect, Label>} What each had before the user changed it here. */
  const former = new Map();
  /** @type {number | undefined} That of the model which the step on show is about. */
  let revision;

  const steps = stepper("Suspect", suspects.length, (index, move) => {
    const suspect = suspects[index];
    revision = model.revision;
    if (!suspect) return emptyState("That was the last");
    const { id } = suspect;
    const { element, entry } = subjectOf(model, suspect);
    const offered = former.has(suspect) ? (former.get(suspect) ?? null) : suspect.suggested_label;
    let isBusy = false;

    /** @param {Label} label */
    async function relabel(label) {
      const shown = await entry;
      if (isBusy || !shown) return;
      if (label === shown.label) return move(1);
      isBusy = true;
      const call = { method: "PATCH", path: entriesPath(model, id), json: { label } };
      const reply = await activity.run({ ...call, revision: shown.revision });
      if (reply) {
        former.set(suspect, shown.label);
        activity.say(success(`Example #${id} is now `, labelText(label), "."));
      }
      move(reply ? 1 : 0);
      revision = reply?.revision ?? revision;
    }

    async function forget() {
      const shown = await entry;
      if (shown) move((await removeEntries(model, [shown], shown.revision)) ? 1 : 0);
    }

    const other = new LabelField(model, "Or another label");
    const accept = keyButton(
      "A",
      former.has(suspect) ? "Undo" : "Accept",
      async () => (await mayRevive(model, [offered])) && relabel(offered),
    );
    const keep = keyButton("K", "Keep", () => move(1));
    const tools = [
      keyButton("O", "Other", () => other.input.focus()),
      other.element,
      h("button", {}, "Relabel"),
      keyButton("F", "Forget…", forget, "quiet danger"),
    ];
    const options = h(
      "div",
      { class: "pair" },
      option(model, suspect, former.has(suspect) ? "Before" : "Suggested", offered, accept),
    );
    entry.then(
      (shown) => shown && options.append(option(model, suspect, "As stored", shown.label, keep)),
    );
    return [
      element,
      options,
      form(() => relabel(other.value), h("div", { class: "row tools" }, tools)),
    ];
  });
  steps.element.append(activity.element);
  return { ...steps, update: () => revision !== model.revision && steps.redraw() };
}

/**
 * The suspect as it is stored now. `entry` resolves once that is on show, or to undefined.
 * @param {Model} model
 * @param {Suspect} suspect
 */
function subjectOf(model, suspect) {
  const { id, score } = suspect;
  const element = h("div", { class: "subject large" }, h("div", { class: "picture" }));
  const entry = fetchEntry(model, id).then(
    (found) => {
      const facts = stack(
        h("p", { class: "result" }, h("strong", {}, labelText(found.label))),
        hint(
          `Example #${id}, with a doubt of ${decimal(score)}.`,
          found.label !== suspect.label && " Its label has changed since the audit.",
        ),
        originOf(found),
      );
      fill(element, picture(found, `Example ${id}`), facts);
      return found;
    },
    (error) => {
      const isGone = codeOf(error) === "not_found";
      fill(element, isGone ? hint(`Example #${id} is forgotten.`) : problem(error));
      return undefined;
    },
  );
  return { element, entry };
}

/**
 * A label that the suspect could have, with some of its other examples.
 * @type {(model: Model, suspect: Suspect, title: string, label: Label, action: Element) => Element}
 */
function option(model, suspect, title, label, action) {
  const examples = h("div", { class: "swatches" });
  send(listEntries(model, { limit: EXAMPLES_SHOWN + 1, ...labelQuery(label) })).then(
    (page) => {
      const others = entriesOf(page).filter(({ id }) => id !== suspect.id);
      fill(
        examples,
        others.slice(0, EXAMPLES_SHOWN).map((entry) => picture(entry)),
      );
    },
    () => fill(examples, hint("No preview")),
  );
  return h(
    "section",
    { class: "stack option" },
    heading(h("h3", {}, `${title}: `, labelText(label)), action),
    examples,
  );
}
