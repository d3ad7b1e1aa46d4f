// One frame: the boxes that are stored for it, what the model finds in it, and the user's changes.
/** @import { Call } from "../api/call.js" */
/** @import { Box, Detections, Frame, FrameObject, Label, Model, Results } from "../api/types.js" */
/** @import { Member } from "../api/upload.js" */
/** @import { Mark } from "../ui/frame.js" */
import { dryRunOf, modelPath } from "../api/call.js";
import { send } from "../api/client.js";
import { codeOf } from "../api/transfer.js";
import { uploadInputs } from "../api/upload.js";
import { frameName } from "../teach/frames.js";
import { mayRevive, relabelWarning, teachingCall } from "../teach/teaching.js";
import { Activity } from "../ui/activity.js";
import { counted } from "../ui/format.js";
import { markUnsaved } from "../ui/guards.js";
import { success, warning } from "../ui/parts.js";

/**
 * @typedef {object} Item
 * @property {Box} box
 * @property {Label} label
 * @property {{score: number, reason?: string}} [found] What the model said, until it is changed.
 * @property {boolean} [isOwn] Whether the user drew or changed it.
 * @property {boolean} [isTyped] Whether the user gave its label.
 */

const SAME_THING = 0.3; // the overlap of two boxes around one thing
const SAME_BOX = 0.9;

/** @type {(a: Box, b: Box) => number} Their intersection over their union. */
function overlap(a, b) {
  const area = (/** @type {Box} */ [x1, y1, x2, y2]) => Math.max(x2 - x1, 0) * Math.max(y2 - y1, 0);
  const shared = area(a.map((side, i) => (i < 2 ? Math.max : Math.min)(side, b[i])));
  return shared / (area(a) + area(b) - shared);
}

/** @type {(others: Item[]) => (item: Item) => boolean} */
const isApartFrom = (others) => (item) =>
  others.every(({ box }) => overlap(box, item.box) < SAME_THING);

/** @type {(others: Item[]) => (item: Item) => boolean} */
const isAmong = (others) => (item) =>
  others.some(({ box, label }) => label === item.label && overlap(box, item.box) > SAME_BOX);

/** @param {Item} item */
const objectOf = ({ box, label }) => ({ box, label });

/** Teaching a frame replaces its stored boxes, so none is left out that the user has not seen. */
export class Annotation {
  /** @type {Item[]} */
  items = [];
  /** @type {"new" | "detecting" | "detected" | "failed" | "edited" | "taught"} */
  state = "new";
  isTeaching = false;
  hasDetector = true;
  /** @type {number | undefined} Once the frame is known to be stored. */
  storedId;
  activity = new Activity();
  /** @type {Record<string, () => void>} One for each place that shows the frame. */
  listeners = {};
  /** @type {FrameObject[]} The stored boxes that have been on show. */
  #seen = [];
  #edits = 0;
  #model;

  /**
   * @param {Model} model
   * @param {Member} file
   */
  constructor(model, file) {
    this.#model = model;
    this.file = file;
  }

  /**
   * A stored frame with its boxes. The daemon knows this very JPEG as that frame.
   * @param {Model} model
   * @param {number} id
   */
  static async stored(model, id) {
    /** @type {Call<Frame>} */
    const call = { method: "GET", path: modelPath(model.name, "frames", id) };
    const stored = await send({ ...call, query: { include: "image" } });
    const blob = new Blob([
      Uint8Array.from(atob(stored.image ?? ""), (byte) => byte.charCodeAt(0)),
    ]);
    const frame = new Annotation(model, { path: frameName(stored), open: async () => blob });
    frame.storedId = id;
    frame.#showStored(stored.objects);
    if (stored.background) frame.state = "new";
    return frame;
  }

  /**
   * @param {Item} [chosen]
   * @returns {Mark[]}
   */
  marks(chosen) {
    return this.items.map((item, i) => ({
      box: item.box,
      text: `${i + 1} ${item.label ?? "?"}`,
      isUnknown: item.label === null,
      isChosen: item === chosen,
    }));
  }

  /** Shows the stored boxes, and what else is found. What the user draws meanwhile wins. */
  async detect() {
    this.#enter("detecting");
    /** @type {Call<Detections>} */
    const call = { method: "POST", path: modelPath(this.#model.name, "detect") };
    const result = (await this.activity.run({ ...call, upload: this.#upload() }))?.results[0];
    this.hasDetector = !["no_detector", "empty_model"].includes(codeOf(this.activity.error) ?? "");
    if (!this.hasDetector) this.activity.say();
    const stored = await this.#readStored();
    if (this.state !== "detecting") return;
    const finds = (result?.detections ?? []).map((found) => ({ ...objectOf(found), found }));
    this.#seen = stored ?? [];
    this.items = [...this.#seen.map(objectOf), ...finds.filter(isApartFrom(this.#seen))];
    this.#enter(stored && (result || !this.hasDetector) ? "detected" : "failed");
  }

  /** Catches up with what has become of a taught frame, as by a rename or a take-back. */
  async reload() {
    const stored = await this.#readStored();
    if (!stored || this.state !== "taught") return;
    const isSame = stored.length === this.items.length && stored.every(isAmong(this.items));
    if (this.storedId === undefined) await this.detect();
    else if (!isSame) this.#showStored(stored);
  }

  /** @param {() => void} change */
  edit(change) {
    change();
    this.#edits++;
    this.activity.say();
    this.#enter("edited");
  }

  /** @type {(item: Item, parts: Partial<Item>) => void} */
  change(item, parts) {
    this.edit(() => Object.assign(item, { ...parts, found: undefined, isOwn: true }));
  }

  /**
   * Adds a box. Resolves once it has the label that the model gives it, if any.
   * @param {Item} item
   */
  async add(item) {
    this.edit(() => this.items.push(item));
    /** @type {Call<Results>} */
    const call = { method: "POST", path: modelPath(this.#model.name, "recall") };
    if (!this.#model.pattern_count) return;
    const query = { box: String(item.box) };
    const reply = await send({ ...call, query, upload: this.#upload() }).catch(() => undefined);
    if (!reply || item.label !== null || this.state !== "edited") return;
    const [found] = reply.results;
    if (!item.isTyped) this.edit(() => Object.assign(item, { label: found.label, found }));
  }

  async teach() {
    this.isTeaching = true;
    this.activity.error = undefined;
    this.#enter("edited");
    const edits = this.#edits;
    const objects = this.items.map(objectOf);
    const offered = this.items.filter(({ isTyped }) => !isTyped).map(({ label }) => label);
    const upload = uploadInputs([{ file: this.file, members: { objects } }]);
    const call = teachingCall(this.#model, { upload });
    this.storedId ??= await this.#findStored(call);
    const isSafe = !this.activity.error && (await this.#hasShownAllStored());
    const reply =
      isSafe && (await mayRevive(this.#model, offered)) && (await this.activity.run(call));
    this.isTeaching = false;
    if (!reply) return this.#enter("edited");

    [this.storedId, this.#seen] = [reply.frames?.[0].id, objects];
    const named = objects.filter(({ label }) => label !== null).length;
    const isCurrent = edits === this.#edits;
    if (isCurrent) for (const item of this.items) item.isOwn = item.isTyped = false;
    this.activity.say(
      success(`Taught the frame, with ${counted(named, "object")}.`),
      relabelWarning(reply),
      !isCurrent && warning("What you changed meanwhile is not taught yet."),
    );
    this.#enter(isCurrent ? "taught" : "edited");
  }

  /** @param {ReturnType<typeof teachingCall>} call Only the daemon knows a frame by its pixels. */
  async #findStored(call) {
    const frame = (await this.activity.run(dryRunOf(call)))?.frames?.[0];
    return frame?.created ? undefined : frame?.id;
  }

  /** If not, it shows the others now, except where the user has a box. */
  async #hasShownAllStored() {
    const stored = await this.#readStored();
    if (!stored) return false;
    const unseen = stored
      .filter((object) => !isAmong([...this.#seen, ...this.items])(object))
      .filter(isApartFrom(this.items.filter(({ isOwn }) => isOwn)));
    this.#seen = stored;
    if (unseen.length === 0) return true;
    this.items = [...this.items.filter(isApartFrom(unseen)), ...unseen.map(objectOf)];
    const amount = counted(unseen.length, "object");
    this.activity.say(
      warning(`This frame is stored with ${amount} that you had not seen. Look, and teach again.`),
    );
    return false;
  }

  /** Resolves to its stored boxes, or to undefined once it has said why it cannot. */
  async #readStored() {
    if (this.storedId === undefined) return [];
    /** @type {Call<Frame>} */
    const call = { method: "GET", path: modelPath(this.#model.name, "frames", this.storedId) };
    try {
      return (await send(call)).objects;
    } catch (error) {
      if (codeOf(error) !== "not_found") return void this.activity.fail(error);
      this.storedId = undefined;
      return [];
    }
  }

  /** @param {FrameObject[]} objects */
  #showStored(objects) {
    [this.#seen, this.items] = [objects, objects.map(objectOf)];
    this.#enter("taught");
  }

  #upload() {
    return { read: this.file.open, file: this.file.path };
  }

  /** @param {Annotation["state"]} state */
  #enter(state) {
    this.state = state;
    markUnsaved(this, state === "edited", this.#model);
    for (const listener of Object.values(this.listeners)) listener();
  }
}
