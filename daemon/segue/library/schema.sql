-- Format 1. A change is a further script.

CREATE TABLE media (
    id          TEXT PRIMARY KEY,  -- SHA-256 of the file's bytes
    rate        TEXT NOT NULL,     -- such as 24000/1001
    start_count INTEGER NOT NULL,
    drop_frame  INTEGER NOT NULL,
    frames      INTEGER NOT NULL,
    width       INTEGER NOT NULL,
    height      INTEGER NOT NULL,
    seekable    INTEGER NOT NULL,
    defect      TEXT NOT NULL
);

CREATE TABLE arrays (
    media_id TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
    name     TEXT NOT NULL,
    maker    TEXT NOT NULL,
    PRIMARY KEY (media_id, name)
) WITHOUT ROWID;

-- Where each piece of media has been seen, and how the file there looked at the time.
-- One path can have held several: camera cards share a mount point and their clips' names.
CREATE TABLE locations (
    path        TEXT NOT NULL,
    media_id    TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
    size        INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (path, media_id)
);
CREATE INDEX locations_by_media ON locations (media_id);
CREATE INDEX locations_by_fingerprint ON locations (fingerprint);
