// A survey's signs as a list and on a map, with the review of whichever is chosen.
/** @import { Label, Model, Survey } from "../api/types.js" */
/** @import { Files } from "../inputs/files.js" */
/** @import { Reviewed } from "./review.js" */
import { allLabels, readLabels, renamesSince } from "../api/labels.js";
import { fill, h, reveal } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { counted, decimal, whole } from "../ui/format.js";
import { markUnsaved } from "../ui/guards.js";
import { labelIcon } from "../ui/icons.js";
import { button, halves, heading, hint, labelText, row, stack } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { signsAsCsv, signsAsGeoJson } from "./downloads.js";
import { Footage } from "./footage.js";
import { SignMap } from "./map.js";
import { reviewSteps, verdictBadge } from "./review.js";

const NO_POSITIONS =
  "There is no map, since the drive has no positions. Add a GPX track, or use photographs with GPS.";

/** @param {Reviewed} sign One with no name is the most doubtful. */
const sureness = ({ label, score }) => (label === null ? -1 : Number(score));

/**
 * @param {Model} model
 * @param {Survey} survey With at least one sign.
 * @param {Files} files
 * @param {HTMLElement} notes
 */
export function inventory(model, survey, files, notes) {
  /** @type {Reviewed[]} */
  const asSeen = survey.signs.map((sign) => ({ ...sign, earlier: [] }));
  const signs = [...asSeen].sort((a, b) => sureness(a) - sureness(b));
  const footage = new Footage(files, survey.sources);
  const map = new SignMap(model, survey.route, signs, choose);
  const tally = h("span", { class: "hint", role: "status" });
  const rows = signs.map((sign) => h("button", { type: "button", onclick: () => choose(sign) }));
  const list = h(
    "ul",
    { class: "inventory", "aria-label": "Signs, the most doubtful first" },
    rows.map((each) => h("li", {}, each)),
  );
  let isUnsaved = false;
  let labels = allLabels(model).catch(() => []);
  let lastTurn = Promise.resolve();

  /** @param {boolean} value */
  const setUnsaved = (value) => markUnsaved(list, (isUnsaved = value), model);

  /** @param {Reviewed} sign */
  function choose(sign) {
    steps.go(signs.indexOf(sign));
    reveal(review);
  }

  /** @param {Reviewed} sign */
  function showRow(sign) {
    const { id, label, score, images, verdict, position } = sign;
    const facts = [
      `#${id}`,
      score !== null && `score ${decimal(score)}`,
      map.isDrawn && !position && "no position",
    ];
    const element = rows[signs.indexOf(sign)];
    element.className = verdict ?? "";
    fill(
      element,
      picture({ image: images[0] }),
      labelIcon(model, label),
      h("span", {}, labelText(label, "unknown"), h("small", {}, facts.filter(Boolean).join(" · "))),
      verdictBadge(sign),
    );
  }

  function showTally() {
    const reviewed = signs.filter(({ verdict }) => verdict).length;
    tally.textContent = `${counted(kept().length, "sign")} · ${whole(reviewed)} of ${whole(signs.length)} reviewed`;
  }

  /** @param {Reviewed} [sign] */
  function onStep(sign) {
    rows.forEach((each, i) => (each.ariaPressed = String(signs[i] === sign)));
    const chosen = sign && rows[signs.indexOf(sign)];
    if (chosen) list.scrollTop = chosen.offsetTop - list.clientHeight / 3;
    map.choose(sign);
  }

  /** @param {Reviewed} sign */
  function onVerdict(sign) {
    setUnsaved(true);
    showRow(sign);
    showTally();
    map.refresh();
  }

  /** @param {() => Promise<void>} work The review's changes and the search for renames take turns. */
  const inTurn = (work) => (lastTurn = lastTurn.then(work, work));

  /**
   * The label may then be gone, with its crops under another, and yet it was not renamed.
   * @type {(label: Label, change: () => Promise<boolean>) => Promise<void>}
   */
  const moveCrops = (label, change) =>
    inTurn(async () => {
      if (await change()) labels = labels.then((uses) => uses.filter((use) => use.label !== label));
    });

  /** A label that has been renamed since the survey is renamed here too. */
  async function followRenames() {
    const earlier = await labels;
    labels = readLabels(model.name).catch(() => earlier);
    await labels;
    const renames = await renamesSince(model, earlier).catch(() => new Map());
    if (renames.size === 0) return;
    for (const each of signs.flatMap((sign) => [sign, ...sign.candidates, ...sign.earlier])) {
      each.label = renames.get(each.label) ?? each.label;
    }
    signs.forEach(showRow);
    map.refresh();
    steps.redraw();
  }

  const kept = () => asSeen.filter(({ verdict }) => verdict !== "removed");

  /** @type {(format: string, write: typeof signsAsCsv) => HTMLElement} */
  const saver = (format, write) =>
    button(`Download ${format}`, () => {
      download(`${model.name}-signs.${format.toLowerCase()}`, write(kept()));
      setUnsaved(false);
    });

  const steps = reviewSteps(model, signs, footage, { onStep, onVerdict, moveCrops });
  const review = h("section", { class: "card", "aria-label": "Review" }, steps.element);
  signs.forEach(showRow);
  showTally();
  const unplaced = map.isDrawn && survey.unplaced_frame_count;
  const overview = h(
    "section",
    { class: "card stack", onkeydown: steps.onkeydown },
    map.isDrawn ? map.element : hint(NO_POSITIONS),
    list,
    Boolean(unplaced) && hint(`${counted(Number(unplaced), "frame")} had no position.`),
    notes,
  );
  return {
    element: stack(
      heading(
        row(h("h2", {}, "Inventory"), tally),
        row(saver("GeoJSON", signsAsGeoJson), saver("CSV", signsAsCsv)),
      ),
      halves(overview, review),
    ),
    update: () => inTurn(followRenames),
    focus: steps.focus,
    isUnsaved: () => isUnsaved,
    close() {
      setUnsaved(false);
      footage.close();
    },
  };
}
