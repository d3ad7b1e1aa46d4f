// Shows the spec's descriptions and schemas.
/** @import { Schema } from "./spec.js" */
import { h } from "../ui/dom.js";
import { disclosure } from "../ui/parts.js";

/** Of Markdown, only paragraphs and `code`. */
export function prose(text = "") {
  return text
    .split("\n\n")
    .filter(Boolean)
    .map((paragraph) =>
      h(
        "p",
        { class: "prose" },
        paragraph.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part)),
      ),
    );
}

/** @param {Schema} schema */
const formsOf = (schema) => schema.oneOf ?? schema.anyOf ?? [];

/**
 * @param {Schema} schema
 * @returns {string}
 */
function typeText(schema) {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return `list of ${typeText(schema.items)}`;
  if (schema.properties) return schema.title ?? "object";
  return (schema.type ? [schema.type].flat() : formsOf(schema).map(typeText)).join(" | ");
}

/**
 * The schemas with members that a value, or each of its items, may follow.
 * @param {Schema} schema
 * @returns {Schema[]}
 */
function objectsIn(schema) {
  if (schema.properties) return [schema];
  return schema.items ? objectsIn(schema.items) : formsOf(schema).flatMap(objectsIn);
}

/**
 * One parameter, or one member of an object.
 * @param {string} name
 * @param {Schema} schema
 * @param {string | false} [note]
 */
export function member(name, schema, note) {
  const usual = "default" in schema && `default ${JSON.stringify(schema.default)}`;
  return h(
    "li",
    {},
    h("code", {}, name),
    h("small", {}, [typeText(schema), note, usual].filter(Boolean).join(" · ")),
    prose(schema.description),
    objectsOf(schema),
  );
}

/**
 * @param {Schema} schema
 * @returns {HTMLElement[]}
 */
export function objectsOf(schema) {
  return objectsIn(schema).map(({ title = "the object", properties = {}, required = [] }) =>
    disclosure(`Members of ${title}`, () =>
      h(
        "ul",
        { class: "members" },
        Object.entries(properties).map(([name, inner]) =>
          member(name, inner, required.includes(name) && "required"),
        ),
      ),
    ),
  );
}
