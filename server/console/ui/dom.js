// Builds elements. A string always becomes text, never markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child False, null and undefined stand for nothing. */
/** @typedef {(event: never) => unknown} Listener */
/** @typedef {Record<string, string | number | boolean | undefined | Listener>} Attributes */

/**
 * Replaces what `parent` holds.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(2).flatMap((child) => child || []));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function under `onEVENT` listens for that event.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} selector Of an element that is always there. */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Scrolls to what the user has just changed, unless its beginning is in sight. On a phone it often
 * lies screens away from its control.
 * @param {Element} element
 */
export function reveal(element) {
  const { top, height } = element.getBoundingClientRect();
  if (top < 0 || top + Math.min(height, innerHeight / 3) > innerHeight) element.scrollIntoView();
}

/**
 * Where a pointer is, on an element whose whole box stands for `width` by `height` units.
 * @param {PointerEvent} event
 * @param {Element} element
 * @param {{width: number, height: number}} size
 */
export function pointerAt(event, element, { width, height }) {
  const box = element.getBoundingClientRect();
  return {
    x: ((event.clientX - box.left) / box.width) * width,
    y: ((event.clientY - box.top) / box.height) * height,
  };
}
