// The parts of the API's replies that the console reads. openapi.yaml describes them in full.

/** @typedef {{width?: number, height?: number, length?: number}} Shape */
/** @typedef {string | null} Label */
/** @typedef {number[]} Box x1, y1, x2 and y2, in pixels of the upright frame. */

/**
 * @typedef {object} Setting
 * @property {string} name With dots, as in `topology.k`.
 * @property {string} summary
 * @property {"integer" | "number" | null} type Null if it takes only words.
 * @property {number | null} [minimum]
 * @property {number | null} [maximum]
 * @property {string[] | null} [words]
 * @property {number | string | null} [default]
 * @property {"applies" | "rebuilds" | "fixed"} change
 */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {string} summary
 * @property {"patterns" | "clusters"} entries
 * @property {string[]} tasks
 * @property {string[]} include
 * @property {boolean} takes_negatives
 * @property {boolean} labels_from_file_names
 * @property {Setting[]} settings
 */

/**
 * @typedef {object} Model
 * @property {number} id It stays through a rename, and no other model ever has it.
 * @property {string} name
 * @property {string} kind
 * @property {number} revision
 * @property {boolean} [refit_pending]
 * @property {Shape & {threshold?: number | "otsu", ink?: string}} [input]
 * @property {number} [pattern_count]
 * @property {number} [cluster_count]
 * @property {number} [frame_count]
 * @property {number} [stable]
 */

/**
 * @typedef {object} Forms What `include` adds to an entry, a result or a sweep.
 * @property {string | null} [image]
 * @property {string | null} [bits]
 * @property {number[] | null} [vector]
 */

/** @typedef {string | number | null} InputId For a file, its path. */
/** @typedef {{id: number, label: Label, count?: number, source?: InputId, batch?: number}} Facts */
/** @typedef {Forms & Facts} Entry A pattern or cluster. */
/** @typedef {{label: string, count: number, pattern_id?: number}} LabelUse */
/** @typedef {{batch: number, count: number, frame_count?: number, taught_at: string | null}} Batch */
/** @typedef {{box: Box, label: Label}} FrameObject */
/** @typedef {{id: number, source: InputId, width: number, height: number}} FrameFacts */
/** @typedef {FrameFacts & {objects: FrameObject[], background?: boolean, image?: string}} Frame */

/** @typedef {{next_cursor: string | null, revision?: number}} Page `send` adds the revision. */
/** @typedef {Page & {patterns?: Entry[], clusters?: Entry[]}} EntryPage */
/** @typedef {Page & {models: Model[]}} ModelPage */
/** @typedef {Page & {labels: LabelUse[], unlabelled: number}} LabelPage */
/** @typedef {Page & {batches: Batch[]}} BatchPage */
/** @typedef {Page & {frames: Frame[]}} FramePage */

/** @typedef {{label: Label, score: number, pattern_id: number, distance?: number}} Candidate */
/** @typedef {Forms & {sweep: number, flips: number, overlap: number}} Sweep */
/** @typedef {{cluster: number | null, bid: number, match: number, outcome: string}} Bid */

/**
 * @typedef {object} ResultFacts
 * @property {number} input
 * @property {InputId} [id]
 * @property {number} [box] Its place among the boxes of its input.
 * @property {Label} label
 * @property {number} score
 * @property {string} [reason] Why it is unknown.
 * @property {Candidate[]} [candidates]
 * @property {number | null} [cluster]
 * @property {number | null} [group]
 * @property {boolean} [created]
 * @property {boolean} [restored]
 * @property {number} [overlap]
 * @property {object | null} [alignment]
 * @property {{sweeps?: Sweep[], maxnet?: {steps: number[][]}, bids?: Bid[]}} [trace]
 * @property {string} [error]
 */

/** @typedef {{reason: string, count: number, first: string | null}} Remark */

/**
 * @typedef {object} Omissions What a request did not use, or took for granted.
 * @property {string[]} [skipped]
 * @property {Remark[]} [left_out]
 * @property {Remark[]} [assumed]
 * @property {string} [split]
 * @property {{id?: InputId, error?: string, truncated?: boolean}[]} [results]
 */

/** @typedef {ResultFacts & Forms} Result */
/** @typedef {Omit<Omissions, "results"> & {results: Result[], stable?: boolean}} Results */
/** @typedef {{group: number, count: number, input: number, box?: number}} Group */
/** @typedef {Results & {groups: Group[]}} Discovery */
/** @typedef {FrameObject & {score: number}} Detection */
/** @typedef {{input: number, id?: InputId, detections?: Detection[], error?: string}} FrameResult */
/** @typedef {Omit<Omissions, "results"> & {results: FrameResult[]}} Detections */
/** @typedef {{id: number, label: Label, suggested_label: Label, score: number}} Suspect */

/**
 * @typedef {object} TrainingFacts
 * @property {Entry[]} patterns
 * @property {number} added
 * @property {number} [relabelled]
 * @property {{id: number, created: boolean}[]} [frames]
 * @property {number | null} [batch]
 * @property {{label: Label, count: number}[]} [labels]
 * @property {number} [frame_count]
 * @property {number} pattern_count
 * @property {number} revision
 * @property {number} [stable]
 */

/** @typedef {TrainingFacts & Omissions} Training */
/** @typedef {{deleted: number, relabelled?: number, deleted_frames?: number}} Forgetting */

/** @typedef {{source: string, frame: number | null, time: number | null, box: Box}} Sighting */

/**
 * @typedef {object} Sign
 * @property {number} id
 * @property {Label} label
 * @property {number | null} score
 * @property {Candidate[]} candidates
 * @property {{latitude: number, longitude: number, error: number} | null} position
 * @property {number | null} bearing
 * @property {Sighting} best
 * @property {Sighting[]} sightings
 * @property {string[]} images
 */

/**
 * @typedef {object} SurveyFacts
 * @property {number} frame_count
 * @property {number} unplaced_frame_count
 * @property {Sign[]} signs
 * @property {{name: string, width: number, height: number}[]} sources
 * @property {number[][][]} route Stretches of points, each a longitude and a latitude.
 */

/** @typedef {SurveyFacts & Omissions} Survey */

/**
 * @typedef {object} Mistake
 * @property {number} input
 * @property {InputId} [id]
 * @property {Box | null} [box]
 * @property {Label} expected
 * @property {Label} label
 * @property {number | null} score
 * @property {number | null} pattern_id
 * @property {"detect"} [task] If it was made in a whole frame, and not on a crop.
 */

/** @typedef {Record<"precision" | "recall" | "map50", number | null>} DetectionShares */

/**
 * @typedef {object} Scores
 * @property {number} count
 * @property {number | null} accuracy
 * @property {number | null} unknown_rate
 * @property {number} negative_count
 * @property {number | null} negative_unknown_rate
 * @property {number | null} [precision]
 * @property {number | null} [restored_rate]
 * @property {number} [cluster_count]
 * @property {number} [clusters_used]
 * @property {number | null} [purity]
 * @property {number} [min_score]
 * @property {number | null} [suggested_min_score]
 * @property {{label: Label, predicted: string, count: number}[]} confusions
 * @property {{label: string, count: number, accuracy: number, unknown_rate: number}[]} labels
 * @property {Mistake[]} [mistakes]
 * @property {DetectionShares & {false_per_frame: number}} [detection]
 */

/** @typedef {Scores & Omissions} Scorecard */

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
