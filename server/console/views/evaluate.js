// Evaluate: accuracy against noise, and on labelled inputs.
/** @import { Model, Scorecard } from "../api/types.js" */
import { modelPath } from "../api/call.js";
import { entryCount, kindOf, makesClusters } from "../api/kinds.js";
import { Activity } from "../ui/activity.js";
import { batchForm } from "../ui/batch-form.js";
import { bar, lineChart } from "../ui/chart.js";
import { fill, h } from "../ui/dom.js";
import { clamp, counted, percent, whole } from "../ui/format.js";
import {
  button,
  card,
  emptyState,
  field,
  halves,
  hint,
  labelText,
  row,
  select,
  stack,
  stats,
  table,
} from "../ui/parts.js";

const NOISE_LEVELS = Array.from({ length: 11 }, (_, i) => i / 20);
const FIRST_DETAILED_LEVEL = 6;
const COPIES_A_LEVEL = 240; // with more patterns than this, the test waits to be asked for
const MOST_TRIALS = 20;
const WEAKEST_LABELS = 6;

/** @param {Model} model */
export function evaluateView(model) {
  const hasNoiseTest = kindOf(model).form === "bits" && !makesClusters(model);
  return stack(hasNoiseTest && noiseTest(model), labelledTest(model));
}

/** @param {Model} model */
function labelledTest(model) {
  const result = stack(
    emptyState("Not scored yet", "Inputs that the model was not taught give the honest figure."),
  );
  /** @param {Scorecard} scores */
  function onScored(scores) {
    const least = scores.suggested_min_score;
    const advice = `A min_score of ${least?.toFixed(4)} gives these inputs a precision of 99%.`;
    fill(result, scorecard(scores), typeof least === "number" && hint(advice));
    return `Scored ${counted(scores.count, "input")}. The model is unchanged.`;
  }
  return halves(
    card(
      "Your own test set",
      batchForm(model, { route: "evaluate", action: "Evaluate" }, onScored),
    ),
    card("Scores on your test set", result),
  );
}

/** @param {Model} model */
function noiseTest(model) {
  const trials = clamp(Math.floor(COPIES_A_LEVEL / entryCount(model)), 1, MOST_TRIALS);
  const isLong = entryCount(model) > COPIES_A_LEVEL;
  const activity = new Activity();
  const chart = h("div");
  const detail = stack(emptyState("No results yet", "They follow the noise test."));
  const start = button("Run the noise test", run, "primary");
  const path = modelPath(model.name, "evaluate");
  /** @param {number} noise */
  const callAt = (noise) => ({
    method: "POST",
    path,
    query: { noise, trials, seed: 1 },
    job: isLong,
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
      if (!scores || !chart.isConnected) break;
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
  return halves(
    card(
      "Accuracy against noise",
      hint(`Each stored pattern is recalled ${counted(trials, "time")} at each level of noise.`),
      chart,
      row(start),
      activity.element,
    ),
    card("Scores under noise", detail),
  );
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

/** @param {Scorecard} scores */
function scorecard(scores) {
  const { precision, restored_rate: restored, purity } = scores;
  const { clusters_used: used = 0, cluster_count: total = 0 } = scores;
  const grouping = purity !== undefined && {
    "Clusters used": `${whole(used)} of ${whole(total)}`,
    Purity: percent(purity),
  };
  const isAnyNamed =
    scores.confusions.length > 0 || scores.labels.some(({ accuracy }) => accuracy > 0);
  if (grouping && !isAnyNamed) {
    return stack(
      stats({ ...grouping, "In no cluster": percent(scores.unknown_rate) }),
      hint("Purity is the share of clustered inputs that have their cluster's commonest label."),
      hint(
        "Accuracy needs named clusters, and no input fell into one. ",
        "Name them under Clusters, and evaluate again.",
      ),
    );
  }
  const weakest = scores.labels
    .filter(({ accuracy }) => accuracy < 1)
    .sort((a, b) => a.accuracy - b.accuracy)
    .slice(0, WEAKEST_LABELS);
  return stack(
    stats({
      ...grouping,
      Accuracy: percent(scores.accuracy),
      Unknown: percent(scores.unknown_rate),
      Precision: precision !== undefined && percent(precision),
      Restored: restored !== undefined && percent(restored),
    }),
    h("h3", {}, "Commonest confusions"),
    scores.confusions.length === 0
      ? hint("No input was given a wrong name.")
      : table(
          ["Was", "Named as", "Times"],
          scores.confusions.map(({ label, predicted, count }) => [
            labelText(label),
            labelText(predicted),
            whole(count),
          ]),
        ),
    weakest.length > 0 && [
      h("h3", {}, "Weakest labels"),
      table(
        ["Label", "Inputs", "Accuracy"],
        weakest.map(({ label, count, accuracy }) => [
          labelText(label),
          whole(count),
          h("div", { class: "measured" }, bar(accuracy), percent(accuracy)),
        ]),
      ),
    ],
  );
}
