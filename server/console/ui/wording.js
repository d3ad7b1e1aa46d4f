// The daemon's errors advise a program. These say the same to someone who has the page's controls.
import { codeOf } from "../api/transfer.js";

/** @type {Record<string, string | undefined>} */
const BY_CODE = {
  unauthorized: "this daemon needs a key",
  forbidden: "the key in use can only read, so nothing was changed",
  read_only: "this daemon is a read-only replica; make changes in the console of its writer",
  revision_mismatch:
    "the model has changed since this page showed it, so nothing was done; " +
    "the page is now up to date, so look again",
};

/** @type {Record<string, string | undefined>} What to do, in place of advice that names a route. */
const ADVICE = {
  model_not_found: "see the list under Models",
  model_exists: "choose another name",
  empty_model: "teach it first",
  no_detector: "teach it drawings or an annotated dataset, or draw boxes under Detect",
};

/** The label of the control that sets each query parameter. */
export const CONTROLS = {
  label_from: "Labels come from",
  label_level: "Labels come from",
  negative: "Labels come from",
  label: "Labels come from",
  negative_label: "Label that means unknown",
  label_column: "Label column",
  header: "First row",
  split: "Part of the dataset",
  charset: "Code page of the names",
  skip_damaged: "Skip damaged pictures",
  assume: "Reading of annotations",
  drawing: "The pictures show",
  background: "The pictures show",
  fov: "Field of view, in degrees",
  start_time: "Start of the video",
  fps: "Frames a second to look at",
  stills: "The photographs show different places",
};

const PARAMETER = new RegExp(
  `\\?(${Object.keys(CONTROLS).join("|")})=(?:[\\w:+-]|\\.(?=\\w))*`,
  "g",
);
const MEMBERS = ['"replace"', '"objects"'];
const API_TALK = new RegExp(
  [/\?[a-z_]+=|\b(GET|PUT|POST|PATCH|DELETE)\b|\/v1\/|with curl/.source, ...MEMBERS].join("|"),
);

/** @param {string} parameter */
const controlFor = (parameter) => `“${Object(CONTROLS)[parameter]}”`;

/**
 * The daemon's sentence gives the cause, a semicolon, and advice. The cause is kept.
 * @param {unknown} error
 */
export function wordingOf(error) {
  const text = (error instanceof Error ? error.message : String(error))
    .replace("GET .../export", "“Export”")
    .replace(' ("damaged" lists them)', "");
  const code = codeOf(error) ?? "";
  // What is in quotes may be the user's own text.
  const own = text.replace(/"[^"]*"/g, (quoted) =>
    MEMBERS.includes(quoted) ? quoted : "_".repeat(quoted.length),
  );
  const start = own.search(API_TALK);
  if (BY_CODE[code] || start < 0) return BY_CODE[code] ?? text;

  const end = own.lastIndexOf("; ", start);
  if (end < 0) return text.replace(PARAMETER, (_, name) => controlFor(name));
  const controls = new Set(Array.from(own.matchAll(PARAMETER), ([, name]) => controlFor(name)));
  const advice = ADVICE[code] ?? (controls.size > 0 && `set ${[...controls].join(" or ")}`);
  return [text.slice(0, end), advice].filter(Boolean).join("; ");
}
