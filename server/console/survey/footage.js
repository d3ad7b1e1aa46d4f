// Finds the frame of a sighting in the user's own files, since the daemon keeps none of a drive.
/** @import { Sighting, Survey } from "../api/types.js" */
/** @import { Files } from "../inputs/files.js" */
import { fill, h } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { markedPicture } from "../ui/frame.js";
import { hint } from "../ui/parts.js";
import { decode } from "../ui/picture.js";

const SHOWN_SIDE = 1280;
const INTO_FRAME_SECONDS = 0.004; // a time that was rounded down would show the frame before

/** @type {(video: HTMLVideoElement, event: string) => Promise<unknown>} */
function next(video, event) {
  return new Promise((resolve, reject) => {
    video.addEventListener(event, resolve, { once: true });
    video.onerror = () => reject(video.error);
  });
}

export class Footage {
  #files;
  #sources;
  #video = h("video", { playsinline: true, preload: "auto" });
  /** @type {string | undefined} The source that the video has open. */
  #open;
  /** One frame is read at a time, and only for the latest sighting that was asked for. */
  #reading = Promise.resolve();
  /** @type {HTMLElement | undefined} */
  #latest;

  /**
   * @param {Files} files
   * @param {Survey["sources"]} sources
   */
  constructor(files, sources) {
    this.#files = files;
    this.#sources = sources;
  }

  /** @param {Sighting} sighting */
  pictureOf(sighting) {
    const { source, frame, time, box } = sighting;
    const size = this.#sources.find(({ name }) => name === source) ?? { width: 16, height: 9 };
    const slot = (this.#latest = h(
      "div",
      {},
      h("canvas", { class: "awaited", width: 160, height: (160 * size.height) / size.width }),
    ));
    this.#reading = this.#reading.then(async () => {
      if (slot !== this.#latest) return;
      const bitmap = await this.#read(sighting).catch(() => undefined);
      if (!bitmap) return fill(slot, hint("This browser cannot show the frame."));
      const { element, show } = markedPicture(bitmap, size, SHOWN_SIDE);
      bitmap.close();
      show([{ box, isChosen: true }]);
      fill(slot, element);
    });
    const moment = time !== null && `, frame ${whole(Number(frame))} at ${time.toFixed(1)} s`;
    return h(
      "figure",
      {},
      slot,
      h("figcaption", {}, h("small", { class: "path" }, source, moment)),
    );
  }

  close() {
    URL.revokeObjectURL(this.#video.src);
    this.#open = undefined;
  }

  /** @param {Sighting} sighting */
  async #read({ source, time }) {
    const file = await this.#files.find(source);
    if (!file || time === null) return file?.open().then(decode);
    if (source !== this.#open) {
      this.close();
      this.#video.src = URL.createObjectURL(await file.open());
      await next(this.#video, "loadedmetadata");
      this.#open = source;
    }
    if (this.#video.error) return undefined;
    this.#video.currentTime = time + INTO_FRAME_SECONDS;
    await next(this.#video, "seeked");
    return createImageBitmap(this.#video);
  }
}
