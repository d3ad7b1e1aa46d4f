// Asks for the API key.
import { getKey, setKey } from "../api/key.js";
import { h } from "./dom.js";
import { problem } from "./messages.js";
import { showModal } from "./modal.js";
import { field, hint } from "./parts.js";

/** @type {Promise<boolean> | undefined} */
let pending;

/**
 * Resolves to whether a key was given. Requests that are refused together share one prompt.
 * @param {string} [refusal] What was wrong with the key in use, if there is one.
 */
export function askForKey(refusal = "the daemon did not accept that key") {
  pending ??= prompt(refusal).finally(() => (pending = undefined));
  return pending;
}

/** @param {string} refusal */
function prompt(refusal) {
  const input = h("input", { type: "password", required: true, pattern: "[ -~]+" });
  const content = [
    getKey() && problem(refusal),
    field("API key", input),
    hint(
      "The value of ENGRAM_API_KEY, or of ENGRAM_READ_KEY to look without changing anything. ",
      "It is kept until you close this tab.",
    ),
  ];
  return showModal({ title: "This daemon needs a key", content, action: "Use key" }, () => {
    setKey(input.value.trim());
    return true;
  });
}
