// The pictures among the files that a user chose, also those inside an archive.
/** @import { InputId } from "../api/types.js" */
/** @import { Member, PickedFile } from "../api/upload.js" */
import { isArchive } from "../api/upload.js";
import { counted } from "../ui/format.js";
import { membersOf } from "./archive.js";

/** @param {{path: string}} file */
const isPicture = ({ path }) => /\.(png|jpe?g|webp|bmp|gif|tiff?|p[bgpn]m)$/i.test(path);

/** @param {{path: string}} file */
export const isVideo = ({ path }) => /\.(mp4|m4v|mov|mkv|webm|avi|m2?ts|ts)$/i.test(path);

/** @param {{path: string}} file */
export const isTrack = ({ path }) => /\.gpx$/i.test(path);

/** @param {{path: string}} file Such as the copies that macOS and notebooks leave behind. */
const isHidden = ({ path }) => /(^|\/)(\.[^./]|__MACOSX\/)/.test(path);

/** @param {string} path */
const plain = (path) => path.replace(/^(\.?\/)+/, "").normalize();

/**
 * A reply names a picture by its path alone, so two with one path could not be told apart.
 * @param {Member[][]} sources The members of each picked file.
 */
function byPath(sources) {
  /** @type {Map<string, Member>} */
  const index = new Map();
  for (const source of sources) {
    const members = source.map(({ path, open }) => ({ path: plain(path), open }));
    const twin = members.find((file) => index.has(file.path) && isPicture(file) && !isHidden(file));
    if (twin) throw new Error(`two of these files hold ${twin.path}; choose them one at a time`);
    for (const member of members) index.set(member.path, member);
  }
  return index;
}

export class Files {
  /** @type {Promise<Map<string, Member>> | undefined} */
  #byPath;

  /** @param {PickedFile[]} picked */
  constructor(picked) {
    this.picked = picked;
    const tops = new Set(picked.map(({ path }) => path.split("/")[0]));
    const count = counted(picked.length, "file");
    if (picked.length <= 2) this.name = picked.map(({ path }) => path).join(" and ");
    else this.name = tops.size === 1 ? `${[...tops][0]}: ${count}` : count;
  }

  /** Rejects if two pictures have one path. */
  async check() {
    if (this.picked.length > 1) await this.#index();
  }

  /** In order of path. */
  async pictures() {
    const all = [...(await this.#index()).values()];
    return all
      .filter((file) => all.length === 1 || (isPicture(file) && !isHidden(file)))
      .sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  }

  /** @param {InputId} [id] As a reply gives it. */
  async find(id) {
    return (await this.#index()).get(plain(String(id)));
  }

  #index() {
    /** @param {PickedFile} file */
    const members = (file) =>
      isArchive(file)
        ? membersOf(file.blob).catch(() => [])
        : [{ path: file.path, open: async () => file.blob }];
    return (this.#byPath ??= Promise.all(this.picked.map(members)).then(byPath));
  }
}
