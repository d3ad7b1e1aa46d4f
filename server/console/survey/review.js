// Steps through a survey's signs. Mending or removing one also teaches its crops.
/** @import { Call } from "../api/call.js" */
/** @import { Candidate, Label, Model, Sign } from "../api/types.js" */
/** @import { Footage } from "./footage.js" */
import { entriesPath, labelQuery } from "../api/kinds.js";
import { mayRevive, teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { counted, decimal, whole } from "../ui/format.js";
import { labelIcon } from "../ui/icons.js";
import { LabelField } from "../ui/label-field.js";
import { checkField, emptyState, form, hint, labelText, row, stack, success } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { keyButton, stepper } from "../ui/stepper.js";

/** @typedef {{label: Label, score: number | null, verdict?: "kept" | "mended" | "removed"}} Standing */
/** @typedef {Sign & Standing & {earlier: Standing[]}} Reviewed With how it stood before each verdict. */

/**
 * @typedef {object} Listener
 * @property {(sign?: Reviewed) => void} onStep
 * @property {(sign: Reviewed) => void} onVerdict Also when one is undone.
 * @property {(label: Label, change: () => Promise<boolean>) => Promise<void>} moveCrops Runs a
 *   change that takes crops from this label. The change resolves to whether it did anything.
 */

/** @param {Reviewed} sign */
export const verdictBadge = ({ verdict }) =>
  verdict && h("span", { class: verdict === "removed" ? "badge warned" : "badge good" }, verdict);

/**
 * @param {Model} model
 * @param {Reviewed[]} signs Changed in place.
 * @param {Footage} footage
 * @param {Listener} listener
 */
export function reviewSteps(model, signs, footage, { onStep, onVerdict, moveCrops }) {
  const activity = new Activity();
  const teaches = h("input", { type: "checkbox", checked: true });
  /** @type {{sign: Reviewed, batch?: number}[]} The verdicts so far, with what each taught. */
  const history = [];
  const undoButton = keyButton("U", "Undo", undo);
  undoButton.disabled = true;
  let ownRevision = 0; // a key can be pressed before `model` has caught up with the last verdict
  const revision = () => Math.max(model.revision, ownRevision);
  /** @type {() => boolean} */
  const isBusy = () => steps.element.ariaBusy !== null;

  /** @type {<Reply extends {revision: number}>(sign: Sign, call: Call<Reply>) => Promise<Reply | undefined>} */
  async function change({ label }, call) {
    steps.element.ariaBusy = "true";
    let reply;
    await moveCrops(label, async () => {
      const before = revision();
      reply = await activity.run(call);
      ownRevision = reply?.revision ?? ownRevision;
      return ownRevision > before;
    });
    steps.element.ariaBusy = null;
    return reply;
  }

  /**
   * Crops that are taught again take the new label, so a later verdict replaces an earlier one.
   * @param {Sign} sign
   * @param {Label} label
   */
  async function teach(sign, label) {
    const { id, best, images } = sign;
    const inputs = images.map((image) => ({ id: `${best.source} #${id}`, image }));
    const query = { ...labelQuery(label), drawing: false };
    const reply = await change(sign, teachingCall(model, { query, json: { inputs } }));
    const amount = counted(images.length, "crop");
    if (reply)
      activity.say(success(`Taught ${amount} of #${id} as `, labelText(label, "not a sign"), "."));
    return reply;
  }

  async function undo() {
    const { sign, batch } = history[history.length - 1];
    if (isBusy()) return;
    if (batch !== undefined) {
      const call = { method: "DELETE", path: entriesPath(model), query: { batch } };
      const job = `Taking back a batch of ${model.name}`;
      if (!(await change(sign, { ...call, revision: revision(), job }))) return;
    }
    history.pop();
    undoButton.disabled = history.length === 0;
    onVerdict(Object.assign(sign, sign.earlier.pop()));
    activity.say(success(`Undid the verdict on #${sign.id}`, batch ? ", and its teaching." : "."));
    steps.go(signs.indexOf(sign));
  }

  const steps = stepper("Sign", signs.length, (index, move) => {
    const sign = signs[index];
    onStep(sign);
    if (!sign)
      return [emptyState("That was the last", "The downloads have your labels."), row(undoButton)];

    /** @type {(standing: Partial<Standing>, batch?: number) => void} */
    function decide(standing, batch) {
      sign.earlier.push({ label: sign.label, score: sign.score, verdict: sign.verdict });
      history.push({ sign, batch });
      undoButton.disabled = false;
      onVerdict(Object.assign(sign, standing));
      move(1);
    }

    /** @param {Label} label Null removes the sign. */
    async function mend(label) {
      if (isBusy()) return;
      const taught = teaches.checked ? await teach(sign, label) : null;
      if (taught === undefined) return;
      const batch = taught?.added || taught?.relabelled ? Number(taught.batch) : undefined;
      // The model's score was for the label that the model gave.
      decide(
        label === null ? { verdict: "removed" } : { verdict: "mended", label, score: null },
        batch,
      );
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
        undoButton,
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
