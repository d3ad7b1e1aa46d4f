// Keeps a slip of the hand from changing a model or losing work.

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 6;

/** @type {Map<object, number | undefined>} The id of the model that each is about. */
const unsaved = new Map();

/**
 * While anything is unsaved, the browser asks before it leaves or reloads the page.
 * @param {object} owner
 * @param {boolean} isUnsaved
 * @param {{id: number}} [model]
 */
export function markUnsaved(owner, isUnsaved, model) {
  if (isUnsaved) unsaved.set(owner, model?.id);
  else unsaved.delete(owner);
}

/** @param {{id: number}} model One that is gone, and takes its unsaved work with it. */
export function dropUnsaved(model) {
  for (const [owner, id] of unsaved) if (id === model.id) unsaved.delete(owner);
}

export function installGuards() {
  addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

  // A file that misses the drop zone would replace the page.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (/** @type {DragEvent} */ (event).dataTransfer?.types.includes("Files")) {
        event.preventDefault();
      }
    });
  }

  // An Enter that is held down would act on whatever comes next.
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
    true,
  );

  // The first half of a double click can put another button under the second.
  let last = { button: /** @type {Element | null} */ (null), x: 0, y: 0, time: 0 };
  /** @param {MouseEvent} event */
  function onClick(event) {
    if (event.detail === 0 || !(event.target instanceof Element)) return; // not by a pointer
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const button = event.target.closest("button");
    const isDouble =
      (event.detail > 1 || time - last.time < DOUBLE_CLICK_MS) &&
      Math.hypot(x - last.x, y - last.y) <= DOUBLE_CLICK_PIXELS;
    if (isDouble && button && last.button && button !== last.button) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { button, x, y, time };
    }
  }
  addEventListener("click", onClick, true);
}
