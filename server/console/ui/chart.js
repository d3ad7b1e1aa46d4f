// Charts in SVG, coloured by the style sheet.
/** @import { Child } from "./dom.js" */
import { h, svg } from "./dom.js";
import { disclosure, table } from "./parts.js";

/** @typedef {{title: string, most: number, format: (value: number) => string}} Axis */
/** @typedef {{name: () => Child, values: number[]}} Series */

const WIDTH = 420;
const HEIGHT = 230;
const PLOT = { left: 54, right: WIDTH - 18, top: 10, bottom: HEIGHT - 42 };
const MOST_DOTS = 30;

/**
 * About five round numbers, from 0 to at least `most`.
 * @param {number} most
 */
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((factor) => most / (factor * power) < 6.5) ?? 10);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, i) => i * step);
}

/**
 * Lines with a legend, and the same numbers as a table.
 * @param {Axis & {values: number[]}} x
 * @param {Axis} y
 * @param {Series[]} series
 */
export function lineChart(x, y, series) {
  const [xTicks, yTicks] = [ticks(x.most), ticks(y.most)];
  const [right, top] = [Math.max(...xTicks), Math.max(...yTicks)];
  /** @param {number} value */
  const across = (value) => PLOT.left + (value / right) * (PLOT.right - PLOT.left);
  /** @param {number} value */
  const up = (value) => PLOT.bottom - (value / top) * (PLOT.bottom - PLOT.top);

  const grid = yTicks.flatMap((value) => [
    svg("path", { class: "grid", d: `M${PLOT.left} ${up(value)}H${PLOT.right}` }),
    svg("text", { class: "y", x: PLOT.left - 8, y: up(value) + 4 }, y.format(value)),
  ]);
  const scale = xTicks.map((value) =>
    svg("text", { x: across(value), y: PLOT.bottom + 18 }, x.format(value)),
  );
  const lines = series.map(({ values }, index) => {
    const points = values.map((value, i) => [across(x.values[i]), up(value)]);
    return svg(
      "g",
      { class: `series-${index}` },
      svg("polyline", { points: points.join(" ") }),
      points.length <= MOST_DOTS && points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 })),
    );
  });
  const numbers = () =>
    table(
      [x.title, ...series.map(({ name }) => name())],
      x.values.map((at, i) => [x.format(at), ...series.map(({ values }) => y.format(values[i]))]),
    );

  return h(
    "figure",
    { class: "chart" },
    svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": `${y.title} against ${x.title}`,
      },
      grid,
      scale,
      svg("text", { x: across(right / 2), y: HEIGHT - 4 }, x.title),
      lines.reverse(),
    ),
    h(
      "ul",
      { class: "legend" },
      series.map(({ name }, i) => h("li", { class: `series-${i}` }, name())),
    ),
    disclosure("Numbers", numbers),
  );
}

/**
 * A bar for a number that is written beside it.
 * @param {number} share From 0 to 1.
 * @param {number} [index] Of the series whose colour it takes.
 */
export function bar(share, index = 0) {
  return svg(
    "svg",
    { class: `bar series-${index}`, "aria-hidden": "true" },
    svg("rect", { width: `${100 * share}%`, height: "100%" }),
  );
}
