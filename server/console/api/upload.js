// Makes one request body of a user's files. Several go as a tar, which has far higher limits than a
// form, so that a training stays one request, and therefore all or none.
/** @import { OnStep, Upload } from "./call.js" */
import { quote, quotePath } from "./curl.js";

/** @typedef {{path: string, blob: Blob}} PickedFile */
/** @typedef {{path: string, open: () => Promise<Blob>}} Member A file, perhaps in an archive. */

const BLOCK = 512;
const NAME_BYTES = 100;
const FILES_A_STEP = 100;
const SMALL_FILE_BYTES = 1 << 20;
const encoder = new TextEncoder();

/**
 * One that the user picked itself. Those inside a folder are files like any other.
 * @param {PickedFile} file
 */
export const isArchive = ({ path }) => /^[^/]+\.(tar|tgz|gz|zip)$/i.test(path);

/**
 * @param {PickedFile} file
 * @returns {Upload}
 */
export const uploadOne = ({ path, blob }) => ({ read: async () => blob, file: path });

/**
 * The daemon opens no archive inside another, so archives go beside the other files, in a form.
 * @param {PickedFile[]} files
 * @returns {Upload}
 */
export function uploadAll(files) {
  const [archives, loose] = [files.filter(isArchive), files.filter((file) => !isArchive(file))];
  if (archives.length === 0) return uploadTar(loose);
  if (files.length === 1) return uploadOne(files[0]);
  const rest = loose.length > 0 ? uploadTar(loose) : undefined;
  return {
    async read(onStep) {
      const form = new FormData();
      for (const { path, blob } of archives) form.append("file", blob, path);
      if (rest) form.append("file", /** @type {Blob} */ (await rest.read(onStep)), "-");
      return form;
    },
    parts: archives.map(({ path }) => path),
    command: rest?.command,
  };
}

/**
 * The tar is packed once, however often it is sent.
 * @param {PickedFile[]} files
 * @returns {Upload}
 */
function uploadTar(files) {
  const names = new Set(files.map(({ path }) => path.split("/")[0]));
  /** @type {Blob | undefined} */
  let packed;
  return {
    read: async (onStep) => (packed ??= await tar(files, onStep)),
    command: `tar -cf - ${[...names].map(quotePath).join(" ")}`,
  };
}

/**
 * Pictures as JSON inputs, the one form in which each can have boxes or objects of its own.
 * @param {{file: Member, members?: object}[]} inputs
 * @returns {Upload}
 */
export function uploadInputs(inputs) {
  const openings = inputs.map(({ file, members }, i) => {
    const input = JSON.stringify({ id: file.path, ...members, image: "" });
    return (i === 0 ? '{"inputs":[' : '"},') + input.slice(0, -'"}'.length);
  });
  const closing = '"}]}';
  const lines = inputs.map(
    ({ file }, i) =>
      `printf %s ${quote(openings[i])}; base64 <${quotePath(file.path)} | tr -d '\\n'`,
  );
  return {
    async read(onStep) {
      const parts = [];
      for (const [i, { file }] of inputs.entries()) {
        parts.push(openings[i], await base64(await file.open()));
        onStep(i + 1, inputs.length);
      }
      return new Blob([...parts, closing]);
    },
    command: `{ ${[...lines, `printf %s ${quote(closing)}`].join("\n  ")}; }`,
  };
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(reader.error);
  });
}

/**
 * Small files are read now, and large ones while sending. A browser that is left to open thousands
 * of files on an open connection keeps the daemon waiting until it hangs up.
 * @param {PickedFile[]} files
 * @param {OnStep} onStep
 */
async function tar(files, onStep) {
  const pieces = [];
  for (let done = 0; done < files.length; done += FILES_A_STEP) {
    const members = await Promise.all(files.slice(done, done + FILES_A_STEP).map(member));
    pieces.push(new Blob(members.flat()));
    onStep(done + members.length, files.length);
  }
  return new Blob([...pieces, new Uint8Array(2 * BLOCK)]);
}

/**
 * In GNU tar's format, where a long name goes first as a member of type L.
 * @param {PickedFile} file
 * @returns {Promise<BlobPart[]>}
 */
async function member({ path, blob }) {
  const content = blob.size <= SMALL_FILE_BYTES ? await blob.arrayBuffer() : blob;
  const name = encoder.encode(`${path}\0`);
  const longName = () => [header(name, name.length, "L"), name, padding(name.length)];
  const parts = [header(name, blob.size, "0"), content, padding(blob.size)];
  return name.length > NAME_BYTES ? [...longName(), ...parts] : parts;
}

/**
 * @param {Uint8Array} name
 * @param {number} size
 * @param {string} type
 */
function header(name, size, type) {
  const block = new Uint8Array(BLOCK);
  /** @type {(offset: number, text: string) => void} */
  const put = (offset, text) => block.set(encoder.encode(text), offset);
  block.set(name.subarray(0, NAME_BYTES));
  put(100, "0000644"); // mode
  put(124, size.toString(8).padStart(11, "0"));
  put(148, " ".repeat(8)); // the checksum counts itself as spaces
  put(156, type);
  put(257, "ustar  ");
  put(
    148,
    `${block
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, "0")}\0`,
  );
  return block;
}

/** @param {number} size */
function padding(size) {
  return new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);
}
