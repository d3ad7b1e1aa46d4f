// Writes a call as a command for a POSIX shell.
/** @import { Call, Upload } from "./call.js" */
import { headersOf, urlOf } from "./call.js";
import { getKey } from "./key.js";

const KEY_OPTION = '-H "Authorization: Bearer $ENGRAM_API_KEY"';
const SAMPLE_ADDRESS = "http://localhost:8080/";

/** @param {string} word */
export function quote(word) {
  return /^[\w@./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * A file in the current folder, written so that it cannot read as an option.
 * @param {string} path
 */
export const quotePath = (path) => quote(`./${path}`);

/** @param {Upload} upload */
function uploadOptions({ file, command, parts }) {
  if (!parts) return [`--data-binary ${file ? quote(`@./${file}`) : "@-"}`];
  // Without these inner quotes, curl ends a name at a comma or a semicolon.
  const sources = parts.map((path) => `"./${path.replace(/["\\]/g, "\\$&")}"`);
  return [...sources, ...(command ? ["-"] : [])].map((source) => `-F ${quote(`file=@${source}`)}`);
}

/**
 * The command names the key only by its variable.
 * @param {Call<unknown>} call
 */
export function curlCommand(call) {
  const { method, json, text = JSON.stringify(json), upload, saveAs } = call;
  const lines = [
    `curl${method === "GET" ? "" : ` -X ${method}`} ${quote(urlOf(call))}`,
    getKey() && KEY_OPTION,
    ...headersOf(call).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`),
    text !== undefined && `--data-raw ${quote(text)}`,
    ...(upload ? uploadOptions(upload) : []),
    saveAs && `--fail -o ${quote(saveAs)}`,
  ];
  return (upload?.command ? `${upload.command} |\n` : "") + lines.filter(Boolean).join(" \\\n  ");
}

/**
 * A sample of the spec, aimed at this daemon.
 * @param {string} script
 * @param {boolean} needsKey
 */
export function sampleCommand(script, needsKey) {
  // The address stands inside quotes of either sort.
  const address = urlOf({ method: "GET", path: "." }).replace(
    /['"$`\\!]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return script
    .replace(/\bcurl /g, (word) => (needsKey ? `${word}${KEY_OPTION} ` : word))
    .replaceAll(SAMPLE_ADDRESS, address)
    .trimEnd();
}
