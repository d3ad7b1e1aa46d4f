// Shows a list one page at a time, so that its length costs nothing.
/** @import { Call } from "../api/call.js" */
/** @import { Page } from "../api/types.js" */
/** @import { Child } from "./dom.js" */
import { Activity } from "./activity.js";
import { fill, h, reveal } from "./dom.js";
import { button, stack } from "./parts.js";

/**
 * @typedef {object} Look
 * @property {string} name
 * @property {string} layout The class of the list.
 * @property {() => Child} [empty]
 */

/** @typedef {{items: Child[], next: string | null}} Loaded */
/** @typedef {(cursor: string | null, activity: Activity) => Promise<Loaded | undefined>} Load */

/**
 * A list of the API.
 * @template {Page} Reply
 * @param {Look} look
 * @param {() => Call<Reply>} callOf For the first page.
 * @param {(page: Reply) => Child[]} itemsOf
 */
export function remoteList(look, callOf, itemsOf) {
  return new Pager(look, async (cursor, activity) => {
    const first = callOf();
    const page = await activity.run({ ...first, query: { ...first.query, cursor } });
    return page && { items: itemsOf(page), next: page.next_cursor };
  });
}

/**
 * A list that the page holds whole. It is shown at once.
 * @template Item
 * @param {Look & {size: number}} look
 * @param {Item[]} all
 * @param {(item: Item, index: number) => Child} draw
 */
export function localList(look, all, draw) {
  const pager = new Pager(look, async (cursor) => {
    const [start, end] = [Number(cursor), Number(cursor) + look.size];
    const items = all.slice(start, end).map((item, i) => draw(item, start + i));
    return { items, next: end < all.length ? String(end) : null };
  });
  pager.restart();
  return pager.element;
}

export class Pager {
  /** @type {(string | null)[]} The cursors of the pages up to the one shown. */
  #trail = [null];
  /** @type {string | null} */
  #nextCursor = null;
  #look;
  #load;
  #activity = new Activity();
  #content = h("div", { class: "listed" });
  #place = h("span", { class: "hint", role: "status" });
  #previous = button("Previous", () => this.#turn(this.#trail.slice(0, -1)));
  #next = button("Next", () => this.#turn([...this.#trail, this.#nextCursor]));
  #controls = h("nav", { class: "pager", hidden: true }, this.#previous, this.#place, this.#next);
  element = stack(this.#content, this.#controls, this.#activity.element);

  /**
   * @param {Look} look
   * @param {Load} load
   */
  constructor(look, load) {
    this.#look = look;
    this.#load = load;
    this.#controls.ariaLabel = `Pages of ${look.name}`;
  }

  restart() {
    return this.#open([null]);
  }

  reload() {
    return this.#open(this.#trail);
  }

  /** @param {(string | null)[]} trail */
  async #turn(trail) {
    await this.#open(trail);
    reveal(this.#content);
  }

  get isEmpty() {
    return !this.#content.querySelector("li");
  }

  /**
   * @param {(string | null)[]} trail
   * @returns {Promise<void>}
   */
  async #open(trail) {
    const page = await this.#load(trail.at(-1) ?? null, this.#activity);
    if (!page) return;
    if (page.items.length === 0 && trail.length > 1) {
      await this.#open(trail.slice(0, -1));
      return;
    }
    this.#trail = trail;
    this.#nextCursor = page.next;
    this.#place.textContent = `Page ${trail.length}`;
    this.#previous.disabled = trail.length === 1;
    this.#next.disabled = page.next === null;
    this.#controls.hidden = this.#previous.disabled && this.#next.disabled;
    if (page.items.length === 0) this.#activity.command.show(); // it would stand under nothing
    this.#show(page.items);
  }

  /** @param {Child[]} items The focus keeps its place among them. */
  #show(items) {
    const { name, layout, empty } = this.#look;
    const buttons = () => [...this.#content.querySelectorAll("button")];
    const focused = buttons().findIndex((element) => element === document.activeElement);
    const list = h(
      "ul",
      { class: layout, "aria-label": name },
      items.map((item) => h("li", {}, item)),
    );
    fill(this.#content, items.length > 0 ? list : empty?.());
    buttons()
      .slice(0, focused + 1)
      .at(-1)
      ?.focus();
  }
}
