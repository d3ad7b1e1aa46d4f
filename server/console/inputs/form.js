// The form that sends many inputs to a route: pictures, a dataset, a table, or typed rows.
/** @import { Call, Query } from "../api/call.js" */
/** @import { Model, Omissions } from "../api/types.js" */
/** @import { PickedFile } from "../api/upload.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Chosen } from "./chosen.js" */
import { dryRunOf, isChange, modelPath, newIdempotencyKey } from "../api/call.js";
import { fetchSigns } from "../api/examples.js";
import { entryCount, takesPictures } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { fill, h } from "../ui/dom.js";
import { button, field, form, hint, row, stack, submitButton } from "../ui/parts.js";
import { wordingOf } from "../ui/wording.js";
import { chosenFiles, chosenRows } from "./chosen.js";
import { dropzone } from "./dropzone.js";
import { isTrack } from "./files.js";
import { omissionNotes } from "./omissions.js";
import { optionFields } from "./options.js";
import { rowsInput } from "./rows.js";

/**
 * @template Reply
 * @typedef {object} Purpose
 * @property {"train" | "cluster" | "evaluate" | "detect" | "discover" | "survey"} route
 * @property {string} action The text of the button.
 * @property {string} title Of the job.
 * @property {string} [prompt] What to drop.
 * @property {Child} [example] A button that picks something, if the example signs will not do.
 * @property {(files: PickedFile[]) => Query} [usual] How the options start out.
 * @property {Child} [fields] Its own, beside those that say how to read the inputs.
 * @property {() => Query} [query]
 * @property {(preview?: Reply) => boolean | Promise<boolean>} [mayStart] Asks if something is lost.
 * @property {() => void} [onStart]
 * @property {(reply: Reply, chosen: Chosen) => Child[] | Promise<Child[]>} onReply What to say.
 * @property {(reply: Reply) => Child[]} [onPreview] The same, of a dry run.
 * @property {boolean} [showsOmissions] Whether `onReply` does that itself.
 */

const MOST_BYTES_PREVIEWED_UNASKED = 256e6; // a preview sends the inputs one time more

/**
 * @template {Omissions} Reply
 * @param {Model} model
 * @param {Purpose<Reply>} purpose
 */
export function inputsForm(model, purpose) {
  const { route, action, title, usual, fields, query, onStart, onReply, onPreview } = purpose;
  /** @type {Chosen | undefined} */
  let chosen;
  /** @type {string | undefined} The same until the inputs change, so that a retry learns once. */
  let idempotencyKey;
  /** @type {{revision: number, reply: Promise<Reply | undefined>} | undefined} */
  let previewed;
  let wasTrackLast = false;

  const activity = new Activity();
  const options = optionFields(model, route);
  const rows = rowsInput(6);
  const name = h("strong", { class: "path" });
  const submit = submitButton(action);
  const details = stack(
    name,
    fields,
    options.element,
    row(submit, onPreview && button("Preview", preview)),
  );
  const source = takesPictures(model)
    ? pictureZone(purpose, onFiles)
    : tableFields(model, rows, onFiles);
  const controls = h("fieldset", { class: "stack" }, source, details);
  const element = form(run, controls, activity.element);

  /** @returns {Call<Reply>} */
  const call = () => ({
    method: "POST",
    path: modelPath(model.name, route),
    query: { ...options.query(), ...query?.() },
    job: `${title} ${model.name}`,
    idempotencyKey,
    ...chosen?.body,
  });

  /** @param {Chosen} [next] */
  function choose(next) {
    chosen = next;
    details.hidden = submit.disabled = !next;
    fill(name, !rows.value && next?.name);
  }

  function onEdit() {
    if (route === "cluster") idempotencyKey = newIdempotencyKey();
    previewed = undefined;
    activity.abandon();
    activity.command.show(...(chosen ? [call()] : []));
  }

  /**
   * A GPX file joins the footage that is chosen, since a phone picks the two in different places.
   * @type {(files: PickedFile[], given?: Query) => void}
   */
  function take(files, given) {
    const before = chosen?.files?.picked ?? [];
    const lacksTrack = !files.some(isTrack);
    const kept = files.every(isTrack)
      ? before.filter((file) => !isTrack(file))
      : before.filter((file) => isTrack(file) && lacksTrack && wasTrackLast);
    wasTrackLast = files.every(isTrack);
    rows.value = "";
    if (kept.length === 0 || given) options.reset(files, { ...usual?.(files), ...given });
    choose(chosenFiles(model, [...kept, ...files]));
    onEdit();
  }

  /** @type {typeof take} */
  function onFiles(files, given) {
    take(files, given);
    (
      [...element.querySelectorAll("input")].find((input) => input.validationMessage) ?? submit
    ).focus();
    previewUnasked();
  }

  const isSmall = () => chosen !== undefined && chosen.size <= MOST_BYTES_PREVIEWED_UNASKED;
  const previewUnasked = () => isSmall() && element.checkValidity() && preview();

  function preview() {
    if (!onPreview || !element.reportValidity()) return;
    activity.abandon();
    const reply = activity.run(dryRunOf(call()));
    const mine = (previewed = { revision: model.revision, reply });
    activity.command.show(call());
    reply.then((outcome) => {
      if (outcome) return activity.say(...onPreview(outcome), omissionNotes(outcome));
      if (previewed === mine) previewed = undefined;
      options.revealFor(wordingOf(activity.error));
    });
  }

  /** Whatever is stored already is only put at risk after a preview of these very inputs. */
  async function mayStart() {
    const needsPreview = onPreview && entryCount(model) > 0 && (isSmall() || previewed);
    if (!needsPreview) return purpose.mayStart?.() ?? true;
    if (previewed?.revision !== model.revision) preview();
    const reply = await previewed?.reply;
    return reply !== undefined && (purpose.mayStart?.(reply) ?? true);
  }

  async function run() {
    if (controls.disabled) return;
    const [sent, real] = [/** @type {Chosen} */ (chosen), call()];
    const isAllowed = mayStart();
    controls.disabled = true;
    if (await isAllowed) await sendInputs(real, sent);
    controls.disabled = false;
  }

  /** @type {(real: Call<Reply>, sent: Chosen) => Promise<void>} */
  async function sendInputs(real, sent) {
    activity.abandon();
    onStart?.();
    const reply = await activity.run(real);
    const message =
      reply && (await Promise.resolve(onReply(reply, sent)).catch((error) => activity.fail(error)));
    if (!reply || !message) return options.revealFor(wordingOf(activity.error));
    activity.say(...message, !purpose.showsOmissions && omissionNotes(reply));
    if (!isChange(real)) return;
    // What has been learned cannot be sent again by a slip, nor can its label.
    rows.value = "";
    options.reset([], { label_from: "automatic" });
    choose();
  }

  rows.addEventListener("input", () => {
    choose(rows.value.trim() ? chosenRows(model, rows.value, options.isLabelled) : undefined);
    onEdit();
  });
  details.addEventListener("input", ({ target }) => {
    onEdit();
    if (!(target instanceof HTMLInputElement && target.type === "text")) previewUnasked();
  });
  choose();
  return {
    element,
    pick: onFiles,
    /** @type {typeof take} Sends these without a click. */
    start(files, given) {
      take(files, given);
      element.requestSubmit();
    },
  };
}

/**
 * @param {{prompt?: string, example?: Child}} purpose
 * @param {(files: PickedFile[], given?: Query) => void} onFiles
 */
function pictureZone(
  { prompt = "Drop pictures, a folder, or a tar or zip archive", example },
  onFiles,
) {
  const useSigns = async () => onFiles(await fetchSigns(), { label_from: "name" });
  const extra = example ?? button("Use the example signs", useSigns, "quiet");
  return dropzone({ prompt, many: true, extra }, onFiles);
}

/** @type {(model: Model, rows: HTMLElement, onFiles: (files: PickedFile[]) => void) => Child} */
function tableFields(model, rows, onFiles) {
  return [
    field("Vectors, one a line", rows),
    hint(`${model.input?.length} numbers with commas or spaces between them, and any label last.`),
    dropzone({ prompt: "Or drop a CSV, TSV or .npy file" }, onFiles),
  ];
}
