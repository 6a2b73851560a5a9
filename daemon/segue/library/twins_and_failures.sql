-- Format 3.

ALTER TABLE locations ADD COLUMN reel TEXT NOT NULL DEFAULT '';

-- For a file that was not analysed itself, because it is the original or a proxy of the one that was: a JSON object.
ALTER TABLE locations ADD COLUMN twin TEXT;

-- Files that could not be indexed, and how each looked at the time.
CREATE TABLE failures (
    path        TEXT PRIMARY KEY,
    size        INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    reason      TEXT NOT NULL,     -- empty for a file that is not meant to be a picture
    is_raw      INTEGER NOT NULL,  -- a proxy would make it searchable
    tries       INTEGER NOT NULL,
    retry_at    REAL,              -- Unix time; null if only a change to the file can help
    version     TEXT NOT NULL      -- Segue's
) WITHOUT ROWID;
