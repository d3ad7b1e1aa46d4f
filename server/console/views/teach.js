// Teach: send labelled inputs, and browse what is stored by label.
/** @import { Shown } from "../api/call.js" */
/** @import { LabelPage, Model, Training } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { entriesOf, entriesPath, kindOf } from "../api/kinds.js";
import { confirmCall } from "../ui/activity.js";
import { batchForm } from "../ui/batch-form.js";
import { fill, h } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";
import { Pager } from "../ui/pager.js";
import { button, card, emptyState, hint, labelText, split, stack } from "../ui/parts.js";
import { gallery } from "./gallery.js";

const LABELS_A_PAGE = 50;

/**
 * @param {Model} model
 * @param {() => void} onChange
 */
export function teachView(model, onChange) {
  const { noun } = kindOf(model);
  /** @type {string | null | undefined} Null for the negatives, and undefined for everything. */
  let chosen;
  const filter = () => (chosen === null ? { negative: true } : { label: chosen });

  const heading = h("header", { class: "row spread" });
  const empty = emptyState(
    `No ${noun}s here`,
    "What you teach appears here, to relabel or forget.",
  );
  const patterns = gallery(model, { filter, empty, onEdit: refresh });
  const labels = labelList(model, () => chosen, choose);

  function refresh() {
    onChange();
    labels.reload();
    patterns.reload();
  }

  /** @param {string | null | undefined} label */
  function choose(label) {
    chosen = label;
    fill(
      heading,
      label === undefined
        ? h("h2", {}, `All ${noun}s`)
        : [
            h("h2", {}, labelText(label)),
            button("Forget all…", () => forgetAll(label), "quiet danger"),
          ],
    );
    patterns.restart();
    labels.reload();
  }

  /** @param {string | null} label */
  async function forgetAll(label) {
    const content = h(
      "p",
      {},
      `Every ${noun} under `,
      h("strong", {}, labelText(label)),
      " will be gone for good.",
    );
    const tiles = patterns.shown(model, entriesOf);
    // The count covers the patterns on other pages.
    const count = labels.shown(model, (page) => usesOf(page).find((use) => use.label === label));
    /** @type {Shown} */
    const shown = {
      ...tiles,
      isUnchanged: async (now) => (await tiles.isUnchanged(now)) && count.isUnchanged(now),
    };
    const call = { method: "DELETE", path: entriesPath(model), query: filter(), shown, job: true };
    if (
      await confirmCall(
        { title: "Forget a label?", content, action: "Forget", destroys: true },
        () => call,
      )
    ) {
      onChange();
      choose(undefined);
    }
  }

  /** @param {Training} training */
  function onTrained({ added, patterns: { length } }) {
    refresh();
    const known = length > added ? ` ${whole(length - added)} known already.` : "";
    return `Learned ${counted(added, noun)}.${known}`;
  }

  choose(undefined);
  return split(
    stack(
      card("Teach", batchForm(model, { route: "train", action: "Teach" }, onTrained)),
      card("Labels", labels.element),
    ),
    h("section", { class: "card stack" }, heading, patterns.element),
  );
}

/**
 * @param {Model} model
 * @param {() => string | null | undefined} chosen
 * @param {(label: string | null | undefined) => void} choose
 * @returns {Pager<LabelPage>}
 */
function labelList(model, chosen, choose) {
  /** @param {{label: string | null, count: number}} use */
  function chip({ label, count }) {
    const isChosen = label === chosen();
    const onclick = () => choose(isChosen ? undefined : label);
    return h(
      "button",
      { type: "button", "aria-pressed": String(isChosen), onclick },
      labelText(label),
      h("small", {}, whole(count)),
    );
  }
  return new Pager({
    name: "labels",
    layout: "chips",
    call: () => ({
      method: "GET",
      path: modelPath(model.name, "labels"),
      query: { limit: LABELS_A_PAGE },
    }),
    items: (page) => usesOf(page).map(chip),
    empty: () => hint("None yet."),
  });
}

/** @param {LabelPage} page */
function usesOf({ labels, unlabelled }) {
  return [...labels, { label: null, count: unlabelled }].filter(({ count }) => count > 0);
}
