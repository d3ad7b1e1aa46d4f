// The noise test: how often noisy copies of the stored patterns are named and restored.
/** @import { Model, Scorecard } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { entryCount } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { lineChart } from "../ui/chart.js";
import { fill, h } from "../ui/dom.js";
import { clamp, counted, percent } from "../ui/format.js";
import { button, card, emptyState, field, halves, hint, row, select, stack } from "../ui/parts.js";
import { scorecard } from "./scorecard.js";

const NOISE_LEVELS = Array.from({ length: 11 }, (_, i) => i / 20);
const FIRST_DETAILED_LEVEL = 6;
const COPIES_A_LEVEL = 240; // with more patterns than this, the test waits to be asked for
const MOST_TRIALS = 20;

/** @param {Model} model */
export function noiseTest(model) {
  const trials = clamp(Math.floor(COPIES_A_LEVEL / entryCount(model)), 1, MOST_TRIALS);
  const isLong = entryCount(model) > COPIES_A_LEVEL;
  const activity = new Activity();
  const chart = h("div");
  const detail = stack(emptyState("No results yet", "They follow the noise test."));
  const start = button("Run the noise test", run, "primary");
  /** @param {number} noise */
  const callAt = (noise) => ({
    method: "POST",
    path: modelPath(model.name, "evaluate"),
    query: { noise, trials, seed: 1 },
    job: isLong ? "The noise test" : undefined,
  });

  async function run() {
    /** @type {Scorecard[]} */
    const levels = [];
    start.hidden = true;
    for (const noise of NOISE_LEVELS) {
      const series = {
        stage: `${percent(noise)} noise`,
        done: levels.length,
        total: NOISE_LEVELS.length,
      };
      const scores = await activity.run(callAt(noise), series);
      if (!scores) break;
      levels.push(/** @type {Scorecard} */ (scores));
      fill(chart, noiseChart(levels));
    }
    start.hidden = levels.length === NOISE_LEVELS.length;
    if (levels.length > 0)
      fill(
        detail,
        levelPicker(levels, (noise) => activity.command.show(callAt(noise))),
      );
  }

  if (!isLong) run();
  const element = halves(
    card(
      "Accuracy against noise",
      hint(`Each stored pattern is recalled ${counted(trials, "time")} at each level of noise.`),
      chart,
      row(start),
      activity.element,
    ),
    card("Scores under noise", detail),
  );
  return { element, stop: () => activity.abandon() };
}

/** @param {Scorecard[]} levels */
function noiseChart(levels) {
  const lines = /** @type {const} */ ([
    ["accuracy", "Named rightly"],
    ["unknown_rate", "Unknown"],
    ["restored_rate", "Restored exactly"],
  ]);
  return lineChart(
    {
      title: "Bits flipped",
      most: Math.max(...NOISE_LEVELS),
      format: percent,
      values: NOISE_LEVELS.slice(0, levels.length),
    },
    { title: "Share of inputs", most: 1, format: percent },
    lines
      .filter(([key]) => key in levels[0])
      .map(([key, name]) => ({
        name: () => name,
        values: levels.map((scores) => scores[key] ?? 0),
      })),
  );
}

/**
 * @param {Scorecard[]} levels
 * @param {(noise: number) => void} onPick
 */
function levelPicker(levels, onPick) {
  const options = Object.fromEntries(levels.map((_, i) => [i, percent(NOISE_LEVELS[i])]));
  const level = select(options, String(Math.min(FIRST_DETAILED_LEVEL, levels.length - 1)));
  const scores = h("div");
  function show() {
    fill(scores, scorecard(levels[level.selectedIndex]));
    onPick(NOISE_LEVELS[level.selectedIndex]);
  }
  level.addEventListener("input", show);
  show();
  return [field("Bits flipped", level), scores];
}
