// The list of models.
/** @import { Model, ModelPage } from "../api/types.js" */
import { send } from "../api/client.js";
import { entriesOf, entryCount, listEntries } from "../api/kinds.js";
import { fill, h } from "../ui/dom.js";
import { Pager } from "../ui/pager.js";
import { button, hint, row, stack } from "../ui/parts.js";
import { picture } from "../ui/picture.js";
import { modelAddress } from "./addresses.js";
import { createModel, deleteModel, exportModel, importModel } from "./manage.js";
import { modelFacts } from "./model.js";
import { welcome } from "./welcome.js";

const PAGE = 12;
const PREVIEWS = 5;

export async function modelsView() {
  /** @type {Pager<ModelPage>} */
  const pager = new Pager({
    name: "models",
    layout: "models",
    call: () => ({ method: "GET", path: "v1/models", query: { limit: PAGE } }),
    items: ({ models }) => models.map((model) => modelCard(model, () => pager.reload())),
    empty: welcome,
  });
  await pager.restart();
  return stack(
    h(
      "header",
      { class: "row spread" },
      h("h1", {}, "Models"),
      row(button("Import", importModel), button("New model", createModel, "primary")),
    ),
    pager.element,
  );
}

/**
 * @param {Model} model
 * @param {() => void} onDelete
 */
function modelCard(model, onDelete) {
  return h(
    "article",
    { class: "card stack", "aria-label": model.name },
    h("h2", {}, h("a", { href: modelAddress(model.name) }, model.name)),
    modelFacts(model),
    previews(model),
    h(
      "footer",
      { class: "row" },
      button("Export", () => exportModel(model), "quiet"),
      button("Delete", async () => (await deleteModel(model)) && onDelete(), "quiet danger"),
    ),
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
