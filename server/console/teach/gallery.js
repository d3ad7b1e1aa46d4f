// A paged gallery of a model's patterns or clusters, to rename or remove, one or many at a time.
/** @import { Query } from "../api/call.js" */
/** @import { Entry, EntryPage, Model } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { entriesOf, listEntries, nounOf } from "../api/kinds.js";
import { h } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";
import { remoteList } from "../ui/pager.js";
import { button, labelText, stack } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { relabelEntries, removeEntries, wordsFor } from "./edits.js";

const PAGE = 36;

/**
 * @param {Model} model
 * @param {Child} empty
 * @param {() => Query | undefined} [filter]
 */
export function gallery(model, empty, filter) {
  const selection = new Selection(model);

  /** @type {(entry: Entry, revision?: number) => HTMLElement} */
  const tile = (entry, revision) =>
    h(
      "button",
      { type: "button", class: "tile", onclick: () => relabelEntries(model, [entry], revision) },
      picture(entry),
      labelText(entry.label, wordsFor(model).none),
      h(
        "small",
        {},
        `#${entry.id}`,
        entry.count !== undefined && ` · ${counted(entry.count, "input")}`,
      ),
    );

  const pager = remoteList(
    { name: `${nounOf(model)}s`, layout: "gallery", empty: () => empty },
    () => listEntries(model, { limit: PAGE, ...filter?.() }),
    (page) => {
      const boxes = selection.offer(page);
      return entriesOf(page).map((entry, i) => [tile(entry, page.revision), boxes[i]]);
    },
  );
  return {
    element: stack(selection.element, pager.element),
    reload: () => pager.reload(),
    isEmpty: () => pager.isEmpty,
    restart() {
      selection.clear();
      return pager.restart();
    },
  };
}

/** The ticked entries. They stay ticked from page to page, until the model changes. */
class Selection {
  /** @type {Map<number, Entry>} */
  #ticked = new Map();
  /** @type {{entry: Entry, box: HTMLInputElement}[]} */
  #page = [];
  /** @type {number | undefined} */
  #revision;
  #anchor = 0;
  #model;
  #count = h("span", { class: "hint", role: "status" });
  #actions;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    /** @param {typeof relabelEntries} edit */
    const withTicked = (edit) => () => edit(model, [...this.#ticked.values()], this.#revision);
    this.#actions = [
      button(`${wordsFor(model).label} them…`, withTicked(relabelEntries), "quiet"),
      button(`${wordsFor(model).remove} them…`, withTicked(removeEntries), "quiet danger"),
      button("Select none", () => this.clear(), "quiet"),
    ];
    const all = button("Select this page", () => this.#tick(0, PAGE, true), "quiet");
    this.element = h("div", { class: "row selection listed" }, all, this.#count, this.#actions);
    this.#show();
  }

  /**
   * Returns a box to tick for each entry. With Shift, a click ticks a whole range.
   * @param {EntryPage} page
   */
  offer(page) {
    if (page.revision !== this.#revision) this.#ticked.clear();
    this.#revision = page.revision;
    this.#anchor = 0;
    this.#page = entriesOf(page).map((entry, i) => {
      const box = h("input", { type: "checkbox" });
      box.ariaLabel = `Select ${nounOf(this.#model)} ${entry.id}`;
      box.addEventListener("click", ({ shiftKey }) => {
        const from = shiftKey ? this.#anchor : i;
        this.#anchor = i;
        this.#tick(Math.min(from, i), Math.max(from, i) + 1, box.checked);
      });
      return { entry, box };
    });
    this.#show();
    return this.#page.map(({ box }) => box);
  }

  clear() {
    this.#ticked.clear();
    this.#show();
  }

  /** @type {(start: number, end: number, isTicked: boolean) => void} */
  #tick(start, end, isTicked) {
    for (const { entry } of this.#page.slice(start, end)) {
      if (isTicked) this.#ticked.set(entry.id, entry);
      else this.#ticked.delete(entry.id);
    }
    this.#show();
  }

  #show() {
    const { size } = this.#ticked;
    for (const { entry, box } of this.#page) box.checked = this.#ticked.has(entry.id);
    for (const action of this.#actions) action.hidden = size === 0;
    this.#count.textContent = size > 0 ? `${whole(size)} selected` : "";
    this.element.hidden = this.#page.length === 0;
  }
}
