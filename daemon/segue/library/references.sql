-- Format 1. A change is a further script.

-- The videos that have been conformed, the latest last.
CREATE TABLE videos (
    id          TEXT PRIMARY KEY,  -- SHA-256 of the file's bytes
    label       BLOB NOT NULL,     -- as in an array file
    method      TEXT NOT NULL,
    conformed   TEXT NOT NULL,     -- UTC, as the work began
    is_limited  INTEGER NOT NULL,  -- only some of the library was searched
    events      TEXT NOT NULL      -- a JSON array
);

-- As in the catalogue, for those videos and for the ones of which only some seconds have been traced.
CREATE TABLE locations (
    path        TEXT NOT NULL,
    media_id    TEXT NOT NULL,
    size        INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    reel        TEXT NOT NULL,
    twin        TEXT,
    PRIMARY KEY (path, media_id)
);

-- Media whose file has itself been named to be indexed. It is offered even if it is a reference.
CREATE TABLE named (
    media_id TEXT PRIMARY KEY
) WITHOUT ROWID;
