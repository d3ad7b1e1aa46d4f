// The addresses of a model's pages.

/**
 * @param {string} name
 * @param {string} [tab] Without one, the page picks the most useful.
 */
export const modelAddress = (name, tab = "") => `#/models/${name}/${tab}`;

/** @type {(name: string, tab?: string) => void} */
export const openModel = (name, tab) => location.assign(modelAddress(name, tab));
