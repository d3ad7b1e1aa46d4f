// Steps through a survey's signs. Mending or removing one also teaches its crops.
/** @import { Candidate, Label, Model, Sign } from "../api/types.js" */
/** @import { Footage } from "./footage.js" */
import { labelQuery } from "../api/kinds.js";
import { mayRevive, teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { counted, decimal, whole } from "../ui/format.js";
import { labelIcon } from "../ui/icons.js";
import { LabelField } from "../ui/label-field.js";
import { checkField, emptyState, form, hint, labelText, row, stack, success } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { keyButton, stepper } from "../ui/stepper.js";

/** @typedef {Sign & {verdict?: "kept" | "mended" | "removed"}} Reviewed */
/** @typedef {{onStep: (sign?: Reviewed) => void, onVerdict: (sign: Reviewed) => void}} Listener */

/** @param {Reviewed} sign */
export const verdictBadge = ({ verdict }) =>
  verdict && h("span", { class: verdict === "removed" ? "badge warned" : "badge good" }, verdict);

/**
 * @param {Model} model
 * @param {Reviewed[]} signs Changed in place.
 * @param {Footage} footage
 * @param {Listener} listener
 */
export function reviewSteps(model, signs, footage, { onStep, onVerdict }) {
  const activity = new Activity();
  const teaches = h("input", { type: "checkbox", checked: true });
  /** @type {() => boolean} */
  const isBusy = () => steps.element.ariaBusy !== null;

  /**
   * Crops that are taught again take the new label, so a later verdict undoes an earlier one.
   * @type {(sign: Sign, label: Label) => Promise<boolean>}
   */
  async function teach({ id, best, images }, label) {
    const inputs = images.map((image) => ({ id: `${best.source} #${id}`, image }));
    const query = { ...labelQuery(label), drawing: false };
    steps.element.ariaBusy = "true";
    const reply = await activity.run(teachingCall(model, { query, json: { inputs } }));
    steps.element.ariaBusy = null;
    const amount = counted(images.length, "crop");
    if (reply)
      activity.say(success(`Taught ${amount} of #${id} as `, labelText(label, "not a sign"), "."));
    return reply !== undefined;
  }

  const steps = stepper("Sign", signs.length, (index, move) => {
    const sign = signs[index];
    onStep(sign);
    if (!sign) return emptyState("That was the last", "The downloads have your labels.");

    /** @param {Partial<Reviewed>} change */
    function decide(change) {
      onVerdict(Object.assign(sign, change));
      move(1);
    }

    /** @param {Label} label Null removes the sign. */
    async function mend(label) {
      if (isBusy() || (teaches.checked && !(await teach(sign, label)))) return;
      // The model's score was for the label that the model gave.
      decide(label === null ? { verdict: "removed" } : { verdict: "mended", label, score: null });
    }

    /** @type {(candidate: Candidate, place: number) => HTMLElement} */
    const choice = ({ label, score }, place) =>
      keyButton(
        String(place + 1),
        [labelIcon(model, label), labelText(label), h("small", {}, decimal(score))],
        async () => (await mayRevive(model, [label])) && mend(label),
      );

    const isRemoved = sign.verdict === "removed";
    const others = sign.candidates.filter(({ label }) => isRemoved || label !== sign.label);
    const other = new LabelField(model, "Or another label", {
      placeholder: "Esc leaves the field",
    });
    // A name that is typed at once must not be taken for shortcuts.
    other.input.toggleAttribute("data-first", sign.label === null && !sign.verdict);
    const keep = () => isBusy() || decide({ verdict: sign.verdict ?? "kept" });
    return [
      subjectOf(model, sign),
      row(
        keyButton("K", isRemoved ? "Leave it out" : "Keep", keep, "primary"),
        !isRemoved && keyButton("N", "Not a sign", () => mend(null)),
      ),
      others.length > 0 && h("div", { class: "row candidate-keys" }, others.map(choice)),
      form(
        () => mend(other.value),
        h(
          "div",
          { class: "row tools" },
          keyButton("O", "Other", () => isBusy() || other.input.focus()),
          other.element,
          h("button", {}, "Name it"),
        ),
      ),
      footage.pictureOf(sign.best),
    ];
  });
  steps.element.append(
    checkField("Teach the model what I mend or remove", teaches),
    activity.element,
  );
  return steps;
}

/** @type {(model: Model, sign: Reviewed) => HTMLElement} */
function subjectOf(model, sign) {
  const { id, label, images, sightings, position, bearing } = sign;
  const place =
    position &&
    `${position.latitude.toFixed(6)}, ${position.longitude.toFixed(6)} ± ${position.error.toFixed(1)} m`;
  const facts = [
    `#${id}`,
    counted(sightings.length, "sighting"),
    bearing !== null && `heading ${whole(bearing)}°`,
  ];
  return h(
    "div",
    { class: "subject sign" },
    picture({ image: images[0] }, "Its best crop"),
    labelIcon(model, label),
    stack(
      h("p", { class: "result" }, h("strong", {}, labelText(label, "Unknown")), verdictBadge(sign)),
      hint(facts.filter(Boolean).join(" · "), h("span", { class: "path" }, place ?? "No position")),
    ),
  );
}
