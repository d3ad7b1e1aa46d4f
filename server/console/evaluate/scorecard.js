// The figures of an evaluation.
/** @import { Mistake, Scorecard } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { bar } from "../ui/chart.js";
import { h } from "../ui/dom.js";
import { counted, decimal, percent, whole } from "../ui/format.js";
import { hint, labelText, stack, stats, table, warning } from "../ui/parts.js";

/** @typedef {(title: Child, isPicked: (mistake: Mistake) => boolean) => void} ShowMistakes */

const WEAKEST_LABELS = 6;

/**
 * @param {Scorecard} scores
 * @param {ShowMistakes} [show] With it, each figure leads to the mistakes behind it.
 * @param {number} [untaught] How many inputs have a label that the model lacks.
 */
export function scorecard(scores, show, untaught = 0) {
  const { precision, restored_rate: restored, purity, detection } = scores;
  const { clusters_used: used = 0, cluster_count: total = 0 } = scores;
  /** @type {(text: string, title: Child, test: (m: Mistake) => boolean, task?: string) => Child} */
  function link(text, title, test, task) {
    const isPicked = (/** @type {Mistake} */ mistake) => mistake.task === task && test(mistake);
    if (!show || !scores.mistakes?.some(isPicked)) return text;
    const onclick = () => show(title, isPicked);
    return h("button", { type: "button", class: "link", title: "See them", onclick }, text);
  }

  // The figure is taken from the list that it opens. `unknown_rate` also counts the negatives,
  // and leaves out what fell into a cluster with no name.
  const isUnnamed = (/** @type {Mistake} */ { label, task }) => label === null && !task;
  const labelled = scores.count - scores.negative_count;
  const unnamed = scores.mistakes?.filter(isUnnamed).length;
  const unknown =
    unnamed === undefined ? scores.unknown_rate : labelled ? unnamed / labelled : null;

  const grouping = purity !== undefined && {
    "Clusters used": `${whole(used)} of ${whole(total)}`,
    Purity: percent(purity),
    "In no cluster": percent(scores.unknown_rate),
  };
  const isAnyNamed =
    scores.confusions.length > 0 || scores.labels.some(({ accuracy }) => accuracy > 0);
  if (grouping && !isAnyNamed) {
    return stack(
      stats(grouping),
      hint("Purity is the share of clustered inputs that have their cluster's commonest label."),
      hint(
        "Accuracy needs named clusters, and no input fell into one. ",
        "Name them under Clusters, and evaluate again.",
      ),
    );
  }

  const weakest = scores.labels
    .filter(({ accuracy }) => accuracy < 1)
    .sort((a, b) => a.accuracy - b.accuracy || b.count - a.count)
    .slice(0, WEAKEST_LABELS);
  return stack(
    stats({
      ...grouping,
      Accuracy: link(percent(scores.accuracy), "Not named rightly", () => true),
      Unknown: link(percent(unknown), "Given no name", isUnnamed),
      Precision:
        precision !== undefined &&
        link(percent(precision), "Given a wrong name", (m) => m.label !== null),
      [untaught > 0 ? "Restored, of taught labels" : "Restored"]:
        restored !== undefined && percent(restored),
      "Negatives unknown":
        scores.negative_count > 0 &&
        link(percent(scores.negative_unknown_rate), "Negatives with a name", (m) => !m.expected),
    }),
    untaught > 0 &&
      warning(
        `${whole(untaught)} of the ${counted(labelled, "input")} have a label that the model lacks, `,
        "and cannot be named rightly.",
      ),
    detection && [
      h("h3", {}, "Detection in whole frames"),
      stats({
        Precision: link(percent(detection.precision), "False finds", (m) => !!m.label, "detect"),
        Recall: link(percent(detection.recall), "Missed objects", (m) => !!m.expected, "detect"),
        mAP: percent(detection.map50),
        "False a frame": decimal(detection.false_per_frame),
      }),
    ],
    h("h3", {}, "Commonest confusions"),
    scores.confusions.length === 0
      ? hint("No input was given a wrong name.")
      : table(
          ["Was", "Named as", "Times"],
          scores.confusions.map(({ label, predicted, count }) => [
            labelText(label),
            labelText(predicted),
            link(
              whole(count),
              [labelText(label), " named as ", labelText(predicted)],
              (m) => m.expected === label && m.label === predicted,
            ),
          ]),
        ),
    weakest.length > 0 && [
      h("h3", {}, "Weakest labels"),
      table(
        ["Label", "Inputs", "Accuracy"],
        weakest.map(({ label, count, accuracy }) => [
          labelText(label),
          whole(count),
          h(
            "div",
            { class: "measured" },
            bar(accuracy),
            link(
              percent(accuracy),
              ["Mistakes on ", labelText(label)],
              (m) => m.expected === label,
            ),
          ),
        ]),
      ),
    ],
  );
}
