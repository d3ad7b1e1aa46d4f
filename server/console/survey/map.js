// The route and its signs, with north up. There are no tiles: positions are private, so the page
// asks no other server.
/** @import { Label, Model } from "../api/types.js" */
/** @import { Reviewed } from "./review.js" */
import { fill, h, svg } from "../ui/dom.js";
import { clamp, whole } from "../ui/format.js";
import { iconUrl } from "../ui/icons.js";
import { button } from "../ui/parts.js";

/** @typedef {{x: number, y: number}} Point East and south, in metres or on the screen. */

const METRES_A_DEGREE = 111_195;
const LEAST_SPAN_METRES = 30;
const MOST_PIXELS_A_METRE = 40;
const MARGIN = 36;
const ICON = 26;
const MOST_ICONS = 60; // with more signs in sight, they are dots
const LONGEST_SCALE = 110;
const CLICK_PIXELS = 4;

/**
 * Flattens the earth around one place. The date line is no edge to it.
 * @type {(origin: number[]) => (place: number[]) => Point}
 */
const projection =
  ([east, north]) =>
  ([longitude, latitude]) => ({
    x:
      (((longitude - east + 540) % 360) - 180) *
      METRES_A_DEGREE *
      Math.cos((north * Math.PI) / 180),
    y: (north - latitude) * METRES_A_DEGREE,
  });

/** @param {number[]} values */
function extent(values) {
  const [least, most] = [Math.min, Math.max].map((pick) =>
    values.reduce((a, b) => pick(a, b), values[0] ?? 0),
  );
  return { middle: (least + most) / 2, span: Math.max(most - least, LEAST_SPAN_METRES) };
}

export class SignMap {
  #model;
  #onChoose;
  /** @type {Point[][]} */
  #route;
  /** @type {Map<Reviewed, Point>} */
  #places;
  #bounds;
  #centre = { x: 0, y: 0 };
  #zoom = 1;
  /** @type {Reviewed | undefined} */
  #chosen;
  /** @type {Map<Label, string | undefined>} */
  #icons = new Map();
  #hasDragged = false;
  #drawing = svg("svg", { role: "img", "aria-label": "Map of the route and its signs" });

  /**
   * @param {Model} model
   * @param {number[][][]} route
   * @param {Reviewed[]} signs
   * @param {(sign: Reviewed) => void} onChoose
   */
  constructor(model, route, signs, onChoose) {
    const placed = signs.flatMap((sign) =>
      sign.position ? [{ sign, place: [sign.position.longitude, sign.position.latitude] }] : [],
    );
    const origin = route[0]?.[0] ?? placed[0]?.place;
    const project = projection(origin ?? [0, 0]);
    this.isDrawn = origin !== undefined;
    this.#model = model;
    this.#onChoose = onChoose;
    this.#route = route.map((stretch) => stretch.map(project));
    this.#places = new Map(placed.map(({ sign, place }) => [sign, project(place)]));
    const all = [...this.#route.flat(), ...this.#places.values()];
    this.#bounds = { x: extent(all.map(({ x }) => x)), y: extent(all.map(({ y }) => y)) };

    const tools = [
      Object.assign(
        button("+", () => this.#zoomBy(2)),
        { ariaLabel: "Zoom in" },
      ),
      Object.assign(
        button("−", () => this.#zoomBy(1 / 2)),
        { ariaLabel: "Zoom out" },
      ),
    ];
    this.element = h("div", { class: "map" }, this.#drawing, h("div", {}, tools));
    this.element.addEventListener("pointerdown", () => (this.#hasDragged = false));
    this.#drawing.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#drawing.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // a pinch on a touchpad; a plain wheel scrolls the page
      event.preventDefault();
      this.#zoomBy(2 ** clamp(-event.deltaY / 50, -1, 1));
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
    this.refresh();
  }

  /** Shows the labels that the signs have now. */
  async refresh() {
    const labels = new Set(Array.from(this.#places.keys(), ({ label }) => label));
    await Promise.all(
      Array.from(labels, async (label) =>
        this.#icons.set(label, await iconUrl(this.#model, label)),
      ),
    );
    this.#draw();
  }

  /** @param {Reviewed} [sign] It is brought into sight. */
  choose(sign) {
    this.#chosen = sign;
    const place = sign && this.#places.get(sign);
    if (place && !this.#isInSight(this.#toScreen(place))) this.#centre = place;
    this.#draw();
  }

  /** Pixels a metre. At a zoom of 1, all of the drive is in sight. */
  get #scale() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const { x, y } = this.#bounds;
    return this.#zoom * Math.min((width - 2 * MARGIN) / x.span, (height - 2 * MARGIN) / y.span);
  }

  /** @type {(place: Point, scale?: number) => Point} */
  #toScreen({ x, y }, scale = this.#scale) {
    return { x: (x - this.#centre.x) * scale, y: (y - this.#centre.y) * scale };
  }

  /** @param {Point} point On the screen, from the middle of the map. */
  #isInSight({ x, y }) {
    const { clientWidth: width, clientHeight: height } = this.element;
    return Math.abs(x) < width / 2 && Math.abs(y) < height / 2;
  }

  /** @param {number} factor It closes in on the chosen sign, if that is in sight. */
  #zoomBy(factor) {
    const place = this.#chosen && this.#places.get(this.#chosen);
    if (place && factor > 1 && this.#isInSight(this.#toScreen(place))) this.#centre = place;
    this.#zoom = Math.max(1, this.#zoom * Math.min(factor, MOST_PIXELS_A_METRE / this.#scale));
    this.#draw();
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    const [from, ending] = [this.#centre, new AbortController()];
    const { signal } = ending;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
      this.#hasDragged ||= Math.hypot(dx, dy) > CLICK_PIXELS;
      if (!this.#hasDragged) return;
      this.#drawing.setPointerCapture(start.pointerId); // what was under the pointer is drawn anew
      this.#centre = { x: from.x - dx / this.#scale, y: from.y - dy / this.#scale };
      this.#draw();
    };
    addEventListener("pointermove", follow, { signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => ending.abort(), { signal });
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0) return;
    if (this.#zoom === 1) this.#centre = { x: this.#bounds.x.middle, y: this.#bounds.y.middle };
    const scale = this.#scale;
    const route = this.#route.map((stretch) =>
      stretch.map((place) => this.#toScreen(place, scale)),
    );
    const start = route[0]?.[0];
    this.element.classList.toggle("zoomed", this.#zoom > 1);
    this.#drawing.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
    fill(
      this.#drawing,
      route.map((points) =>
        svg("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
      ),
      start && [
        svg("circle", { class: "start", cx: start.x, cy: start.y, r: 4 }),
        svg("text", { x: start.x, y: start.y + 17, "text-anchor": "middle" }, "Start"),
      ],
      this.#markers(scale),
      scaleBar(scale, { x: 12 - width / 2, y: height / 2 - 12 }),
      svg("text", { x: 12 - width / 2, y: 20 - height / 2 }, "↑ N"),
    );
  }

  /**
   * A dot at each sign's place, under its icon. Icons that would hide each other stand in a row.
   * @param {number} scale
   */
  #markers(scale) {
    const inSight = Array.from(this.#places, ([sign, place]) => ({
      sign,
      ...this.#toScreen(place, scale),
    })).filter(
      (each) =>
        this.#isInSight(each) && (each.sign.verdict !== "removed" || each.sign === this.#chosen),
    );
    /** @type {Point[]} */
    const taken = [];
    return inSight.map(({ sign, x, y }) => {
      const isChosen = sign === this.#chosen;
      const hasIcon = isChosen || inSight.length <= MOST_ICONS;
      const at = { x, y: y - ICON * 0.8 };
      const step = x > 0 ? -ICON : ICON;
      while (
        hasIcon &&
        taken.some((other) => Math.hypot(other.x - at.x, other.y - at.y) < ICON - 1)
      )
        at.x += step;
      if (hasIcon) taken.push(at);
      const onclick = () => this.#hasDragged || this.#onChoose(sign);
      return svg(
        "g",
        { class: isChosen ? "marker chosen" : "marker", onclick },
        svg("title", {}, `#${sign.id} ${sign.label ?? "unknown"}`),
        isChosen &&
          svg("circle", { class: "error", cx: x, cy: y, r: Number(sign.position?.error) * scale }),
        hasIcon && svg("path", { d: `M${x} ${y}L${at.x} ${at.y}` }),
        svg("circle", { class: "dot", cx: x, cy: y, r: hasIcon ? 3 : 4 }),
        hasIcon && iconAt(at, this.#icons.get(sign.label)),
      );
    });
  }
}

/** @type {(at: Point, href?: string) => SVGElement[]} */
function iconAt({ x, y }, href) {
  const side = ICON - 6;
  return [
    svg("rect", { x: x - ICON / 2, y: y - ICON / 2, width: ICON, height: ICON, rx: 6 }),
    href
      ? svg("image", { href, x: x - side / 2, y: y - side / 2, width: side, height: side })
      : svg("text", { x, y: y + 4, "text-anchor": "middle" }, "?"),
  ];
}

/** @type {(scale: number, corner: Point) => SVGElement} Of a round length. */
function scaleBar(scale, { x, y }) {
  const most = LONGEST_SCALE / scale;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((factor) => factor * power <= most) ?? 1);
  return svg(
    "g",
    { class: "scale" },
    svg("path", { d: `M${x} ${y - 4}v4h${metres * scale}v-4` }),
    svg(
      "text",
      { x: x + 4, y: y - 6 },
      metres < 1000 ? `${whole(metres)} m` : `${whole(metres / 1000)} km`,
    ),
  );
}
