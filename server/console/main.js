// Shows the view that the address names.
/** @import { View } from "./views/view.js" */
import { modelNameIn } from "./api/call.js";
import { afterChanges, whenKeyIsNeeded } from "./api/client.js";
import { onKeyChange, setKey } from "./api/key.js";
import { loadKinds } from "./api/kinds.js";
import { rememberedJobs } from "./api/running.js";
import { codeOf } from "./api/transfer.js";
import { Activity } from "./ui/activity.js";
import { fill, find, h } from "./ui/dom.js";
import { installGuards } from "./ui/guards.js";
import { askForKey } from "./ui/key-prompt.js";
import { dismissNotices, problem } from "./ui/messages.js";
import { closeModals } from "./ui/modal.js";
import { button, row, stack } from "./ui/parts.js";
import { modelView } from "./views/model.js";
import { modelsView } from "./views/models.js";
import { referenceView } from "./views/reference.js";

const main = find("main");
let visits = 0;
/** @type {string | undefined} That of the view on show, unless another is being loaded. */
let shownAddress;
/** @type {View | undefined} */
let current;

/**
 * @param {string} address `#/`, `#/reference` or `#/models/NAME/TAB`
 * @returns {Promise<View>}
 */
async function viewAt(address) {
  const [, section, name, tab] = address.split("/");
  find("#to-models").ariaCurrent = section === "reference" ? null : "true";
  find("#to-reference").ariaCurrent = section === "reference" ? "true" : null;
  if (section === "reference") return referenceView();
  await loadKinds();
  return section === "models" && name ? modelView(name, tab) : modelsView();
}

/**
 * @param {unknown} error
 * @returns {View}
 */
function failureView(error) {
  const retry = button(codeOf(error) === "unauthorized" ? "Enter a key" : "Try again", show);
  const element = stack(
    h("h1", {}, "This page cannot be shown"),
    problem(error),
    row(retry, h("a", { href: "#/" }, "All models")),
  );
  return { element, update: show };
}

async function show() {
  const visit = ++visits;
  shownAddress = undefined;
  main.ariaBusy = "true";
  const view = await viewAt(location.hash).catch(failureView);
  if (visit !== visits) return;
  [current, shownAddress] = [view, location.hash];
  fill(main, view.element);
  view.onShow?.();
  main.ariaBusy = null;

  const heading = find("h1");
  document.title = `${heading.textContent} · Engram`;
  heading.tabIndex = -1;
  if (visit > 1) heading.focus();
}

installGuards();
whenKeyIsNeeded(askForKey);
afterChanges(() => (shownAddress === location.hash ? current?.update?.() : show()));
onKeyChange((key) => (find("#keys").hidden = !key));
find("#change-key").addEventListener("click", askForKey);
find("#forget-key").addEventListener("click", () => {
  setKey("");
  location.reload();
});
addEventListener("hashchange", ({ oldURL }) => {
  if (modelNameIn(new URL(oldURL).hash) !== modelNameIn(location.hash)) dismissNotices();
  closeModals();
  show();
});
for (const job of rememberedJobs()) new Activity().rejoin(job);
show();
