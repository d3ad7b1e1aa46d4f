// The parts of the API's replies that the console reads. openapi.yaml describes them in full.

/** @typedef {"hopfield" | "hamming" | "photo" | "art1" | "art2"} KindName */
/** @typedef {{width?: number, height?: number, length?: number}} Shape */
/** @typedef {string | null} Label */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {KindName} kind
 * @property {number} revision
 * @property {boolean} [refit_pending]
 * @property {Shape & {threshold?: number | "otsu"}} [input]
 * @property {number} [pattern_count]
 * @property {number} [cluster_count]
 */

/**
 * @typedef {object} Forms What `include` adds to an entry, a result or a sweep.
 * @property {string | null} [image]
 * @property {string | null} [bits]
 * @property {number[] | null} [vector]
 */

/** @typedef {Forms & {id: number, label: Label, count?: number}} Entry A pattern or cluster. */
/** @typedef {{next_cursor: string | null, revision?: number}} Page `send` adds the revision. */
/** @typedef {Page & {patterns?: Entry[], clusters?: Entry[]}} EntryPage */
/** @typedef {Page & {models: Model[]}} ModelPage */
/** @typedef {Page & {labels: {label: string, count: number}[], unlabelled: number}} LabelPage */

/** @typedef {{label: Label, score: number, pattern_id: number, distance?: number}} Candidate */
/** @typedef {Forms & {sweep: number, flips: number, overlap: number}} Sweep */
/** @typedef {{cluster: number | null, bid: number, match: number, outcome: string}} Bid */

/**
 * @typedef {object} Answer
 * @property {Label} label
 * @property {number} score
 * @property {Candidate[]} [candidates]
 * @property {number | null} [cluster]
 * @property {boolean} [created]
 * @property {boolean} [restored]
 * @property {number} [overlap]
 * @property {{sweeps?: Sweep[], maxnet?: {steps: number[][]}, bids?: Bid[]}} [trace]
 * @property {string} [error]
 */

/** @typedef {Answer & Forms} Result */
/** @typedef {{results: Result[], skipped?: string[]}} Results */
/** @typedef {Entry & {overruled_by?: number}} Taught */
/** @typedef {{patterns: Taught[], added: number, skipped: string[]}} Training */

/**
 * @typedef {object} Scorecard
 * @property {number} count
 * @property {number | null} accuracy
 * @property {number | null} unknown_rate
 * @property {number | null} [precision]
 * @property {number | null} [restored_rate]
 * @property {number} [cluster_count]
 * @property {number} [clusters_used]
 * @property {number | null} [purity]
 * @property {number | null} [suggested_min_score]
 * @property {{label: Label, predicted: string, count: number}[]} confusions
 * @property {{label: string, count: number, accuracy: number, unknown_rate: number}[]} labels
 */

/**
 * @typedef {object} Topology
 * @property {string} type
 * @property {number} k
 * @property {number} p
 * @property {number} neurons
 * @property {number} edge_count
 * @property {number} mean_degree
 * @property {number} clustering
 * @property {number} path_length
 * @property {boolean} sampled
 * @property {[number, number][]} [edges]
 */

/** @typedef {{stage: string, done: number, total: number}} Progress */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} status
 * @property {Progress} progress
 * @property {unknown} [result]
 * @property {string} [error]
 * @property {string} [code]
 */

export {};
