// The results of a recall that had several inputs, as a list.
/** @import { Model, Results } from "../api/types.js" */
/** @import { Chosen } from "../inputs/chosen.js" */
import { inputsOf } from "../inputs/chosen.js";
import { omissionNotes } from "../inputs/omissions.js";
import { resultList } from "../inputs/results.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { stack } from "../ui/parts.js";

/** @type {(model: Model, reply: Results, chosen: Chosen) => Promise<HTMLElement>} */
export async function manyResults(model, reply, chosen) {
  const { results } = reply;
  const inputs = await inputsOf(chosen, results.length);
  return stack(
    h("p", { role: "status" }, counted(results.filter(({ error }) => !error).length, "result")),
    omissionNotes(reply),
    resultList(`${model.name}-results.csv`, results, inputs),
  );
}
