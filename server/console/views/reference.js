// The API reference, read from the daemon's own OpenAPI document.
/** @import { Media, Message, Operation } from "../reference/spec.js" */
/** @import { View } from "./view.js" */
import { send } from "../api/client.js";
import { sampleCommand } from "../api/curl.js";
import { getKey } from "../api/key.js";
import { tryKey } from "../api/transfer.js";
import { member, objectsOf, prose } from "../reference/schema.js";
import { readSpec } from "../reference/spec.js";
import { Command } from "../ui/command.js";
import { h } from "../ui/dom.js";
import { card, disclosure, heading, hint, stack } from "../ui/parts.js";

const FILE = "openapi.yaml";

/** @returns {Promise<View>} */
export async function referenceView() {
  const { info, tags, operations } = readSpec(
    await send({ method: "GET", path: "console/openapi.json" }),
  );
  // This page is open to all, so the user may not have been asked for a key.
  const needsKey = Boolean(getKey()) || (await tryKey("")).status === 401;
  const element = stack(
    heading(
      h("h1", {}, "API reference"),
      hint(`Version ${info.version} · `, h("a", { href: FILE }, FILE)),
    ),
    prose(info.description),
    hint(
      "Each command runs as it stands, and touches only models whose names begin with api-sample.",
      needsKey && " It takes the key from $ENGRAM_API_KEY.",
    ),
    tags.map(({ name, description }) =>
      card(
        name,
        prose(description),
        h(
          "div",
          { class: "operations" },
          operations
            .filter((each) => each.tags.includes(name))
            .map((each) => operationRow(each, needsKey)),
        ),
      ),
    ),
  );
  return { element };
}

/** @type {(operation: Operation, needsKey: boolean) => HTMLElement} */
function operationRow(operation, needsKey) {
  const { method, path, summary } = operation;
  return disclosure(
    [
      h("span", { class: `badge method ${method}` }, method.toUpperCase()),
      h("code", {}, path),
      h("span", {}, summary),
    ],
    () => operationDetails(operation, needsKey),
  );
}

/** @type {(operation: Operation, needsKey: boolean) => HTMLElement} */
function operationDetails(operation, needsKey) {
  const { description, security, parameters, requestBody, responses } = operation;
  const command = new Command();
  command.showText(sampleCommand(operation.sample, needsKey));
  return stack(
    prose(description),
    security && hint(security.length === 0 ? "Needs no key." : "Needs the write key."),
    command.element,
    parameters.length > 0 && [
      h("h3", {}, "Parameters"),
      h(
        "ul",
        { class: "members" },
        parameters.map((parameter) =>
          member(
            parameter.name,
            { ...parameter.schema, description: parameter.description },
            `in the ${parameter.in}`,
          ),
        ),
      ),
    ],
    requestBody && [h("h3", {}, "Body"), h("div", {}, messageParts(requestBody))],
    h("h3", {}, "Replies"),
    h(
      "ul",
      { class: "members" },
      Object.entries(responses).map(([status, reply]) =>
        h(
          "li",
          {},
          h("code", {}, status),
          Number(status) < 400 ? messageParts(reply) : prose(reply.description),
        ),
      ),
    ),
  );
}

/** @param {Media} [media] */
function exampleOf({ example, examples = {}, schema } = {}) {
  return example ?? Object.values(examples)[0]?.value ?? schema?.examples?.[0];
}

/** @param {Message} message */
function messageParts({ description, content = {} }) {
  const json = content["application/json"] ?? content["application/*"];
  const example = exampleOf(json);
  return [
    h("small", {}, Object.keys(content).join(", ")),
    ...prose(description),
    ...objectsOf(json?.schema ?? {}),
    example !== undefined &&
      disclosure("Example", () => h("pre", {}, JSON.stringify(example, null, 2))),
  ];
}
