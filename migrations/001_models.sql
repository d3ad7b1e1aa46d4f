-- Times are milliseconds since 1970. Digests are the first 16 bytes of a SHA-256.
--
-- SQLite's integrity check compares each index with its table. So a column that no digest covers is
-- repeated in an index, where damage to either copy shows.

-- One row, updated by every transaction.
CREATE TABLE clock (
    revision   INTEGER NOT NULL, -- the highest ever given out
    written_at INTEGER NOT NULL,
    heartbeat  INTEGER NOT NULL  -- seconds between the writes of an idle writer, or 0
) STRICT;
INSERT INTO clock VALUES (0, 0, 0);

CREATE TABLE models (
    id         INTEGER PRIMARY KEY, -- the revision that created it
    name       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    next_entry INTEGER NOT NULL     -- the id of its next pattern or cluster
) STRICT;
CREATE INDEX models_repeated ON models (kind, revision, next_entry);

-- Every setting, defaults filled in, so that a later default never changes an old model.
CREATE TABLE settings (
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    name  TEXT NOT NULL, -- as in the API, with a dot for nesting: topology.seed
    value ANY NOT NULL,
    PRIMARY KEY (model, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX settings_repeated ON settings (value);

-- The patterns of a model that trains, or the clusters of one that clusters.
CREATE TABLE entries (
    model  INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    id     INTEGER NOT NULL,
    label  TEXT,             -- NULL on a negative example and on an unnamed cluster
    count  INTEGER NOT NULL, -- the inputs that a cluster has taken; 1 on a pattern
    digest BLOB NOT NULL,    -- of data: finds duplicates and damage
    data   BLOB NOT NULL,    -- bits, prototype or pixels, as docs/storage.md lays them out
    UNIQUE (model, id)
) STRICT;
CREATE INDEX entries_by_digest ON entries (model, digest, id, label, count);

-- Weights and projections. Only a cache: they are rebuilt from the entries if it does not fit.
CREATE TABLE derived (
    model   INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    version INTEGER NOT NULL, -- of the code that wrote data
    stale   INTEGER NOT NULL, -- 1 while a refit is pending
    digest  BLOB NOT NULL,
    data    BLOB NOT NULL
) STRICT;

-- The replies to requests that carried an Idempotency-Key.
CREATE TABLE receipts (
    model      INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    key        TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    request    BLOB NOT NULL, -- a digest
    reply      BLOB NOT NULL,
    UNIQUE (model, key)
) STRICT;
CREATE INDEX receipts_by_age ON receipts (written_at);
