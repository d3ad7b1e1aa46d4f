// A paged gallery of a model's patterns or clusters, each of which can be renamed or removed.
/** @import { Query, Shown } from "../api/call.js" */
/** @import { Entry, EntryPage, Model } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { entriesOf, entriesPath, kindOf, listEntries, makesClusters } from "../api/kinds.js";
import { confirmCall } from "../ui/activity.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { Pager } from "../ui/pager.js";
import { field, labelText } from "../ui/parts.js";
import { picture } from "../ui/picture.js";

const PAGE = 36;

const PATTERN_WORDS = { label: "Label", none: "negative", rename: "Relabel", remove: "Forget" };
const CLUSTER_WORDS = { label: "Name", none: "unnamed", rename: "Save name", remove: "Drop" };

/** @param {Model} model */
const wordsFor = (model) => (makesClusters(model) ? CLUSTER_WORDS : PATTERN_WORDS);

/**
 * @param {Model} model
 * @param {{filter?: () => Query, empty: Child, onEdit: () => void}} options
 * @returns {Pager<EntryPage>}
 */
export function gallery(model, { filter, empty, onEdit }) {
  /** @param {Entry} entry */
  function open(entry) {
    const shown = pager.shown(model, (page) => entriesOf(page).find(({ id }) => id === entry.id));
    return edit(entry, shown, onEdit);
  }

  /** @type {Pager<EntryPage>} */
  const pager = new Pager({
    name: `${kindOf(model).noun}s`,
    layout: "gallery",
    call: () => listEntries(model, { limit: PAGE, ...filter?.() }),
    items: (page) =>
      entriesOf(page).map((entry) =>
        h(
          "button",
          { type: "button", class: "tile", onclick: () => open(entry) },
          picture(entry),
          labelText(entry.label, wordsFor(model).none),
          h(
            "small",
            {},
            `#${entry.id}`,
            entry.count !== undefined && ` · ${counted(entry.count, "input")}`,
          ),
        ),
      ),
    empty: () => empty,
  });
  return pager;
}

/**
 * @param {Entry} entry
 * @param {Shown} shown
 * @param {() => void} onEdit
 */
async function edit(entry, shown, onEdit) {
  const { model } = shown;
  const words = wordsFor(model);
  const path = entriesPath(model, entry.id);
  const subject = `${kindOf(model).noun} #${entry.id}`;
  const label = h("input", { value: entry.label ?? "", required: !makesClusters(model) });
  /** @param {Child} beside */
  const withPicture = (beside) => h("div", { class: "subject" }, picture(entry), beside);

  async function remove() {
    const content = withPicture(h("p", {}, "This cannot be undone."));
    const modal = {
      title: `${words.remove} ${subject}?`,
      content,
      action: words.remove,
      destroys: true,
    };
    if (await confirmCall(modal, () => ({ method: "DELETE", path, shown }))) onEdit();
  }

  const modal = {
    title: `Edit ${subject}`,
    content: withPicture(field(words.label, label)),
    action: words.rename,
    alternatives: { [`${words.remove}…`]: remove },
  };
  if (
    await confirmCall(modal, () => ({
      method: "PATCH",
      path,
      json: { label: label.value || null },
      shown,
    }))
  ) {
    onEdit();
  }
}
