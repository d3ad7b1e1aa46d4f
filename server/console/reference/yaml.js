// Reads the subset of YAML that openapi.yaml is written in: block maps and lists, one-line flow
// collections and scalars, and `|` and `>` blocks. It has no anchors, tags or trailing comments. A
// test compares its reading of the real file with PyYAML's.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`;
const MEMBER = new RegExp(String.raw`^(${QUOTED}|[^\s"'[{].*?):(?: +(.*))?$`);
const FLOW_TOKEN = new RegExp(
  String.raw`${QUOTED}|[[\]{},:]|[^\s[\]{},](?:[^[\]{},:]|:(?! ))*`,
  "g",
);
const BLOCK_SCALAR = /^([|>])(-?)$/;
const LITERAL = /^(null|true|false|-?(0|[1-9]\d*)(\.\d+(e[-+]\d+)?)?)$/;

/** @param {string} text */
export function parseYaml(text) {
  const lines = text.split("\n").reverse(); // a stack, with the next line on top
  const document = block(lines);
  if (nextIndent(lines) >= 0) throw unreadable(lines.pop());
  return document;
}

/** @param {string} [text] */
function unreadable(text = "") {
  return new SyntaxError(`this YAML is beyond the console's reader: ${text.trim()}`);
}

/** @param {string} line Gives -1 if it is blank. */
const indentOf = (line) => line.search(/\S/);

/** @param {string[]} lines */
const peek = (lines) => lines[lines.length - 1];

/** @param {string[]} lines Drops blank lines and comments, and gives -1 at the end. */
function nextIndent(lines) {
  while (lines.length > 0 && /^\s*(#|$)/.test(peek(lines))) lines.pop();
  return lines.length > 0 ? indentOf(peek(lines)) : -1;
}

/**
 * @param {string[]} lines
 * @returns {unknown}
 */
function block(lines) {
  const indent = nextIndent(lines);
  const first = peek(lines).trim();
  if (first.startsWith("- ")) return list(lines, indent);
  if (MEMBER.test(first)) return map(lines, indent);
  lines.pop();
  return inline(first);
}

/** @type {(lines: string[], indent: number) => unknown[]} */
function list(lines, indent) {
  const items = [];
  while (nextIndent(lines) === indent && peek(lines).startsWith("- ", indent)) {
    lines[lines.length - 1] = peek(lines).replace("-", " ");
    items.push(block(lines));
  }
  return items;
}

/** @type {(lines: string[], indent: number) => Record<string, unknown>} */
function map(lines, indent) {
  const members = [];
  while (nextIndent(lines) === indent) {
    const line = lines.pop()?.trim() ?? "";
    const [, key, rest] = MEMBER.exec(line) ?? [];
    if (key === undefined) throw unreadable(line);
    members.push([scalar(key), memberValue(rest, lines, indent)]);
  }
  return Object.fromEntries(members);
}

/** @type {(rest: string | undefined, lines: string[], indent: number) => unknown} */
function memberValue(rest, lines, indent) {
  if (!rest) return nextIndent(lines) > indent ? block(lines) : null;
  const [, style, strips] = BLOCK_SCALAR.exec(rest) ?? [];
  if (!style) return inline(rest);

  const margin = indentOf(peek(lines));
  let text = "";
  while (lines.length > 0 && (indentOf(peek(lines)) >= margin || indentOf(peek(lines)) < 0)) {
    text += `${lines.pop()?.slice(margin)}\n`;
  }
  text = text.trimEnd();
  if (style === ">") text = text.replace(/\n(\n*)/g, (_, breaks) => breaks || " ");
  return strips ? text : `${text}\n`;
}

/** @param {string} text A flow collection becomes JSON once each of its scalars has. */
function inline(text) {
  if (!/^[[{]/.test(text)) return scalar(text);
  return JSON.parse(
    text.replace(FLOW_TOKEN, (token) =>
      "[]{},:".includes(token) ? token : JSON.stringify(scalar(token.trim())),
    ),
  );
}

/**
 * @param {string} text
 * @returns {unknown}
 */
function scalar(text) {
  if (text.startsWith("'")) return text.slice(1, -1).replaceAll("''", "'");
  if (/^[&*!]/.test(text)) throw unreadable(text);
  return text.startsWith('"') || LITERAL.test(text) ? JSON.parse(text) : text;
}
