// The API key, kept for this tab only.

const ITEM = "engram-key";

/** @type {(key: string) => void} */
let listener = () => {};

export function getKey() {
  return sessionStorage.getItem(ITEM) ?? "";
}

/** @param {string} key Empty to forget it. */
export function setKey(key) {
  sessionStorage.setItem(ITEM, key);
  listener(key);
}

/** @param {(key: string) => void} callback Is also called now. */
export function onKeyChange(callback) {
  listener = callback;
  listener(getKey());
}
