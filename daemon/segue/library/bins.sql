-- Format 2.

-- The folders that have been indexed. A clip's LUT is looked for no higher than these.
CREATE TABLE bins (
    path TEXT PRIMARY KEY
) WITHOUT ROWID;
