// Shows a list of the API one page at a time, so that its length costs nothing.
/** @import { Call, Shown } from "../api/call.js" */
/** @import { Model, Page } from "../api/types.js" */
/** @import { Child } from "./dom.js" */
import { isSame } from "../api/call.js";
import { send } from "../api/client.js";
import { Activity } from "./activity.js";
import { fill, h } from "./dom.js";
import { button, stack } from "./parts.js";

/**
 * @template {Page} Reply
 * @typedef {object} Listing
 * @property {string} name
 * @property {() => Call<Reply>} call For the first page.
 * @property {(page: Reply) => HTMLElement[]} items
 * @property {string} layout The class of the list.
 * @property {() => Child} [empty]
 */

/** @template {Page} Reply */
export class Pager {
  /** @type {(string | null)[]} The cursors of the pages up to the one shown. */
  #trail = [null];
  /** @type {string | null} */
  #nextCursor = null;
  /** @type {{call: Call<Reply>, page: Reply} | undefined} */
  #current;
  #listing;
  #activity = new Activity();
  #content = h("div");
  #place = h("span", { class: "hint", role: "status" });
  #previous = button("Previous", () => this.#open(this.#trail.slice(0, -1)));
  #next = button("Next", () => this.#open([...this.#trail, this.#nextCursor]));
  #controls = h("nav", { class: "pager", hidden: true }, this.#previous, this.#place, this.#next);
  element = stack(this.#content, this.#controls, this.#activity.element);

  /** @param {Listing<Reply>} listing */
  constructor(listing) {
    this.#listing = listing;
    this.#controls.ariaLabel = `Pages of ${listing.name}`;
  }

  restart() {
    return this.#open([null]);
  }

  reload() {
    return this.#open(this.#trail);
  }

  /**
   * A part of the page that is on show, for a call that changes it.
   * @param {Model} model
   * @param {(page: Reply) => unknown} part
   * @returns {Shown}
   */
  shown(model, part) {
    const then = this.#current;
    return {
      model,
      revision: then?.page.revision ?? model.revision,
      isUnchanged: async () =>
        then !== undefined && isSame(part(then.page), part(await send(then.call))),
    };
  }

  /**
   * @param {(string | null)[]} trail
   * @returns {Promise<void>}
   */
  async #open(trail) {
    const first = this.#listing.call();
    const call = { ...first, query: { ...first.query, cursor: trail.at(-1) } };
    const page = await this.#activity.run(call);
    if (!page) return;
    const items = this.#listing.items(page);
    if (items.length === 0 && trail.length > 1) {
      await this.#open(trail.slice(0, -1));
      return;
    }
    this.#current = { call, page };
    this.#trail = trail;
    this.#nextCursor = page.next_cursor;
    this.#place.textContent = `Page ${trail.length}`;
    this.#previous.disabled = trail.length === 1;
    this.#next.disabled = page.next_cursor === null;
    this.#controls.hidden = this.#previous.disabled && this.#next.disabled;
    if (items.length === 0) this.#activity.command.show(); // it would stand under nothing
    this.#show(items);
  }

  /** @param {HTMLElement[]} items The focus keeps its place among them. */
  #show(items) {
    const { name, layout, empty } = this.#listing;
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
