// Shows the view that the address names.
import { onKeyChange, setKey } from "./api/key.js";
import { whenKeyIsNeeded } from "./api/client.js";
import { fill, find, h } from "./ui/dom.js";
import { askForKey } from "./ui/key-prompt.js";
import { problem } from "./ui/messages.js";
import { modelView } from "./views/model.js";
import { modelsView } from "./views/models.js";
import { referenceView } from "./views/reference.js";
import { row, stack } from "./ui/parts.js";

const main = find("main");
let visits = 0;

/** @param {string} address `#/`, `#/reference` or `#/models/NAME/TAB` */
function viewAt(address) {
  const [, section, name, tab] = address.split("/");
  find("#to-models").ariaCurrent = section === "reference" ? null : "true";
  find("#to-reference").ariaCurrent = section === "reference" ? "true" : null;
  if (section === "reference") return referenceView();
  return section === "models" && name ? modelView(name, tab) : modelsView();
}

/** @param {unknown} error */
function failureView(error) {
  return stack(
    h("h1", {}, "This page cannot be shown"),
    problem(error),
    row(h("button", { onclick: show }, "Try again"), h("a", { href: "#/" }, "All models")),
  );
}

async function show() {
  const visit = ++visits;
  main.ariaBusy = "true";
  const view = await viewAt(location.hash).catch(failureView);
  if (visit !== visits) return;
  fill(main, view);
  main.ariaBusy = null;

  const heading = find("h1");
  document.title = `${heading.textContent} · Engram`;
  heading.tabIndex = -1;
  if (visit > 1) heading.focus();
}

whenKeyIsNeeded(askForKey);
onKeyChange((key) => (find("#key").hidden = !key));
find("#key").addEventListener("click", () => {
  setKey("");
  location.reload();
});
addEventListener("hashchange", show);
show();
