-- The record: a model is what its surviving teachings make it, in the order of (batch, place).
--
--   An annotation is in force if it is the latest of its frame. One that calls the frame background
--   yields to any that does not.
--   An entry is in force while a teaching gives it alone, or as an object of an annotation in force.
--   Its label is that of its latest teaching, and its origin that of its earliest.
--   Entries, frames, pictures and batches are kept while a teaching or an annotation refers to them.
--
-- A model's checksum covers what is in force, and is odd. 2 marks one that is as format 2 left it.

UPDATE models SET checksum = 2 WHERE checksum != 0;

-- What format 2 kept is set aside, and converted at the end.
CREATE TABLE old_entries (
    model INTEGER, id INTEGER, label, batch INTEGER, is_object, source, x1, y1, x2, y2,
    PRIMARY KEY (model, id)
) WITHOUT ROWID;
INSERT INTO old_entries
SELECT model, id, label, coalesce(batch, 0), coalesce(is_object, 0), source, x1, y1, x2, y2
FROM entries LEFT JOIN origins USING (model, id);
DROP TABLE origins;
ALTER TABLE frames RENAME TO old_frames;
ALTER TABLE pictures RENAME TO old_pictures;
ALTER TABLE objects RENAME TO old_objects;
ALTER TABLE takeovers RENAME TO old_takeovers;
ALTER TABLE reteachings RENAME TO old_reteachings;

DROP INDEX entries_by_digest;
ALTER TABLE entries DROP COLUMN label;
ALTER TABLE entries ADD COLUMN is_drawing INTEGER NOT NULL DEFAULT 0;
CREATE INDEX entries_by_digest ON entries (model, digest, id, count, is_drawing);

-- Batch 0 holds what no train request taught: clusters, and the patterns of format 1.
-- `relabelled` counts the stored examples to which the request gave another label.
ALTER TABLE batches ADD COLUMN relabelled INTEGER NOT NULL DEFAULT 0;
CREATE INDEX batches_repeated ON batches (taught_at, relabelled);

-- What the first headed table that a model learned from called its columns of numbers.
CREATE TABLE headings (
    model       INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    first_entry INTEGER NOT NULL, -- the row goes once no entry has this id, or a higher one
    text        TEXT NOT NULL     -- a line for each column
) STRICT;

CREATE TABLE frames (
    model  INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    id     INTEGER NOT NULL,
    width  INTEGER NOT NULL,
    height INTEGER NOT NULL,
    pixels BLOB NOT NULL, -- a digest of them as taught: finds a frame that is taught again
    sample INTEGER,       -- a hash of a few of their rows, which rules most others out; or unknown
    PRIMARY KEY (model, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX frames_by_pixels ON frames (model, pixels, width, height, sample);

-- A frame has a second picture only if it was sent whole again after a part was erased.
CREATE TABLE pictures (
    model   INTEGER NOT NULL,
    frame   INTEGER NOT NULL,
    version INTEGER NOT NULL, -- the batch that brought it, or 0
    digest  BLOB NOT NULL,    -- of data
    data    BLOB NOT NULL,    -- a JPEG
    UNIQUE (model, frame, version),
    FOREIGN KEY (model, frame) REFERENCES frames ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
) STRICT;
CREATE INDEX pictures_by_digest ON pictures (model, digest, frame, version);

-- This batch taught this frame. Its objects are teachings.
CREATE TABLE annotations (
    model         INTEGER NOT NULL,
    frame         INTEGER NOT NULL,
    batch         INTEGER NOT NULL,
    version       INTEGER NOT NULL, -- of the picture
    is_background INTEGER NOT NULL, -- 1 if nobody marked the subjects that it may show
    source        ANY,              -- the input's id: text or a number
    PRIMARY KEY (model, frame, batch),
    FOREIGN KEY (model, batch) REFERENCES batches ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (model, frame, version) REFERENCES pictures (model, frame, version)
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
) STRICT, WITHOUT ROWID;
CREATE INDEX annotations_by_batch ON annotations (model, batch, frame, version, is_background, source);

-- This batch gave this entry this label, alone or as an object of a frame. An object with no entry
-- is a region to ignore. If it has a label, format 2 dropped its pixels when it was replaced, and
-- they are cut from the frame again before it comes back into force.
CREATE TABLE teachings (
    model  INTEGER NOT NULL REFERENCES models ON DELETE CASCADE, -- quicker than by way of batches
    batch  INTEGER NOT NULL,
    place  INTEGER NOT NULL, -- orders those of a batch
    entry  INTEGER,
    label  TEXT,             -- NULL on a negative example and on an unnamed cluster
    frame  INTEGER,
    source ANY,
    x1 REAL, y1 REAL, x2 REAL, y2 REAL,
    is_spared INTEGER NOT NULL, -- 1 on a forgotten object while one in force keeps a part from erasure
    PRIMARY KEY (model, batch, place),
    FOREIGN KEY (model, batch) REFERENCES batches ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (model, entry) REFERENCES entries (model, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (model, frame, batch) REFERENCES annotations
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
) STRICT, WITHOUT ROWID;
CREATE INDEX teachings_by_entry ON teachings (model, entry, batch, place, label, frame);
CREATE INDEX teachings_by_frame ON teachings (model, frame, batch, place, is_spared)
    WHERE frame IS NOT NULL;
CREATE INDEX teachings_by_source ON teachings (model, source, entry, x1, y1, x2, y2)
    WHERE source IS NOT NULL OR x1 IS NOT NULL;

INSERT INTO frames SELECT model, id, width, height, pixels, NULL FROM old_frames;
INSERT INTO pictures
SELECT model, id, 0, digest, data FROM old_frames JOIN old_pictures USING (model, id);

-- From format 2 to teachings. Importing an export of that format runs the rest of this file too.

CREATE INDEX old_takeovers_by_entry ON old_takeovers (model, entry, batch, id);
CREATE INDEX old_reteachings_by_frame ON old_reteachings (model, frame, batch);

INSERT OR IGNORE INTO batches SELECT DISTINCT model, 0, 0, 0 FROM old_entries WHERE batch = 0;
UPDATE batches SET relabelled = counted.entries
FROM (SELECT model, batch, count(DISTINCT entry) AS entries FROM old_takeovers GROUP BY 1, 2) AS counted
WHERE (batches.model, batches.id) = (counted.model, counted.batch);

INSERT INTO annotations
SELECT model, id, batch, 0, 0, source
FROM (SELECT model, id, batch FROM old_frames UNION SELECT model, frame, batch FROM old_reteachings)
LEFT JOIN old_pictures USING (model, id);

-- Each object, unless its own batch replaced it.
INSERT INTO teachings
SELECT o.model, o.batch, (1 << 54) + o.id, nullif(o.entry, 0), iif(o.entry, e.label, o.label), o.frame,
       CASE WHEN e.batch = o.batch THEN e.source WHEN o.entry OR o.label NOT NULL THEN p.source END,
       o.x1, o.y1, o.x2, o.y2, 0
FROM old_objects AS o
LEFT JOIN old_entries AS e ON (e.model, e.id) = (o.model, o.entry)
LEFT JOIN old_pictures AS p ON (p.model, p.id) = (o.model, o.frame)
WHERE NOT EXISTS (SELECT 1 FROM old_reteachings AS r INDEXED BY old_reteachings_by_frame
                  WHERE (r.model, r.frame, r.batch) = (o.model, o.frame, o.batch)
                  AND o.id - r.first_object BETWEEN 0 AND r.object_count - 1);

-- Each origin, and each later relabelling, that no object accounts for.
INSERT INTO teachings
SELECT model, batch, id, id, label, NULL, source, x1, y1, x2, y2, 0 FROM old_entries AS e
WHERE NOT (is_object AND EXISTS (SELECT 1 FROM teachings AS t
                                 WHERE (t.model, t.entry, t.batch) = (e.model, e.id, e.batch)));
INSERT INTO teachings
SELECT DISTINCT k.model, k.batch, k.entry, k.entry, e.label, NULL, e.source, e.x1, e.y1, e.x2, e.y2, 0
FROM old_takeovers AS k LEFT JOIN old_entries AS e ON (e.model, e.id) = (k.model, k.entry)
WHERE NOT EXISTS (SELECT 1 FROM teachings AS t
                  WHERE (t.model, t.entry, t.batch) = (k.model, k.entry, k.batch));

-- A takeover holds the label that stood before its batch.
UPDATE teachings SET label = (
    SELECT k.label FROM old_takeovers AS k
    WHERE (k.model, k.entry) = (teachings.model, teachings.entry) AND k.batch > teachings.batch
    ORDER BY k.batch, k.id LIMIT 1)
WHERE (model, batch, place) IN (
    SELECT t.model, t.batch, t.place FROM old_takeovers AS k CROSS JOIN teachings AS t
    WHERE (t.model, t.entry) = (k.model, k.entry) AND t.batch < k.batch);

DROP TABLE old_entries;
DROP TABLE old_frames;
DROP TABLE old_pictures;
DROP TABLE old_objects;
DROP TABLE old_takeovers;
DROP TABLE old_reteachings;
