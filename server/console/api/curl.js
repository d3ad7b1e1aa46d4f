// Writes a call as a command for a POSIX shell.
/** @import { Call } from "./call.js" */
import { urlOf } from "./call.js";
import { getKey } from "./key.js";

/** @param {string} word */
function quote(word) {
  return /^[\w@./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The command names files as they lie in the current folder, and the key only by its variable.
 * @param {Call<unknown>} call
 */
export function curlCommand(call) {
  const { method, json, upload, shown, saveAs } = call;
  const files = upload?.names.map((name) => `./${name}`) ?? []; // so that none reads as an option
  const lines = [
    `curl${method === "GET" ? "" : ` -X ${method}`} ${quote(urlOf(call))}`,
    getKey() && '-H "Authorization: Bearer $ENGRAM_API_KEY"',
    shown && `-H 'If-Match: "${shown.revision}"'`,
    json !== undefined && `--data-binary ${quote(JSON.stringify(json))}`,
    upload && `--data-binary ${upload.packed ? "@-" : quote(`@${files[0]}`)}`,
    saveAs && `--fail -o ${quote(saveAs)}`,
  ];
  const source = upload?.packed ? `tar -cf - ${files.map(quote).join(" ")} |\n` : "";
  return source + lines.filter(Boolean).join(" \\\n  ");
}
