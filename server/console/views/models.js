// The list of models.
/** @import { Model, ModelPage } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { send } from "../api/client.js";
import { entriesOf, entryCount, listEntries } from "../api/kinds.js";
import { fill, h } from "../ui/dom.js";
import { remoteList } from "../ui/pager.js";
import { button, heading, hint, row, stack } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { createModel, importModel, modelButtons } from "./manage.js";
import { modelAddress, modelFacts } from "./view.js";
import { welcome } from "./welcome.js";

const PAGE = 12;
const PREVIEWS = 5;

/** @returns {Promise<View>} */
export async function modelsView() {
  const pager = remoteList(
    { name: "models", layout: "models" },
    () => ({ method: "GET", path: "v1/models", query: { limit: PAGE, include: "id" } }),
    (/** @type {ModelPage} */ { models }) => models.map(modelCard),
  );
  await pager.restart();
  const element = stack(
    heading(
      h("h1", {}, "Models"),
      row(button("Import", importModel), button("New model", createModel, "primary")),
    ),
    pager.element,
    welcome(),
  );
  return { element, update: () => pager.reload() };
}

/** @param {Model} model */
function modelCard(model) {
  return h(
    "article",
    { class: "card stack", "aria-label": model.name },
    h("h2", {}, h("a", { href: modelAddress(model.name) }, model.name)),
    modelFacts(model),
    previews(model),
    h("footer", { class: "row" }, modelButtons(model)),
  );
}

/** @param {Model} model */
function previews(model) {
  if (entryCount(model) === 0) return h("div", { class: "previews" }, hint("Nothing learned yet"));
  const element = h("div", { class: "previews" });
  send(listEntries(model, { limit: PREVIEWS })).then(
    (page) =>
      fill(
        element,
        entriesOf(page).map((entry) => picture(entry)),
      ),
    () => fill(element, hint("No preview")),
  );
  return element;
}
