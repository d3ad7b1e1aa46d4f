// Goes through things one at a time, by buttons or by the keyboard.
/** @import { Child } from "./dom.js" */
import { fill, h } from "./dom.js";
import { whole } from "./format.js";
import { button } from "./parts.js";

/**
 * The arrow keys step, and a letter presses the button that has it as its shortcut. Neither takes
 * a key from a field that holds text; Escape leaves the field.
 * @param {string} noun
 * @param {number} count
 * @param {(index: number, move: (by: number) => void) => Child} draw Gets `count` once all are
 *   passed. `move(0)` draws the step again; no move is made once the user has left the step.
 */
export function stepper(noun, count, draw) {
  let index = 0;
  const content = h("div", { class: "stack" });
  const place = h("span", { class: "hint", role: "status" });
  const previous = keyButton("ArrowLeft", "Previous", () => go(index - 1));
  const next = keyButton("ArrowRight", "Next", () => go(index + 1));
  const controls = h("nav", { class: "pager", "aria-label": `${noun}s` }, previous, place, next);
  const element = h("div", { class: "stack stepper", tabindex: -1, onkeydown }, controls, content);

  /** @param {number} to */
  function go(to) {
    index = to;
    previous.disabled = to === 0;
    next.disabled = to === count;
    place.textContent = to < count ? `${noun} ${whole(to + 1)} of ${whole(count)}` : "The end";
    fill(
      content,
      draw(to, (by) => index === to && go(to + by)),
    );
    focus();
  }

  function focus() {
    const first = /** @type {HTMLElement | null} */ (content.querySelector("[data-first]"));
    (first ?? element).focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const { key, target } = event;
    if (key === "Escape") element.focus({ preventScroll: true });
    const isArrow = key.startsWith("Arrow");
    const isTyping =
      target instanceof HTMLInputElement &&
      target.type === "text" &&
      (!isArrow || target.value !== "");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const pressed = [...element.querySelectorAll("button")].find(
      (each) => each.getAttribute("aria-keyshortcuts")?.toLowerCase() === key.toLowerCase(),
    );
    if (!pressed) return;
    event.preventDefault();
    if (isArrow || !event.repeat) pressed.click();
  }

  go(0);
  return { element, focus, onkeydown, go, redraw: () => go(index) };
}

/** @type {(key: string, ...rest: Parameters<typeof button>) => HTMLButtonElement} */
export function keyButton(key, ...rest) {
  const control = button(...rest);
  control.setAttribute("aria-keyshortcuts", key);
  if (key.length === 1) control.dataset.key = key;
  return control;
}
