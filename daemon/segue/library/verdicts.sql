-- Format 1. A change is a further script.

-- A cut is known by the frames that the search gave, before any nudge.
CREATE TABLE verdicts (
    media_a TEXT NOT NULL,
    frame_a INTEGER NOT NULL,
    media_b TEXT NOT NULL,
    frame_b INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    verdict TEXT NOT NULL,     -- keep, reject, or empty if the cut has only been nudged
    nudge_a INTEGER NOT NULL,
    nudge_b INTEGER NOT NULL,
    score   REAL NOT NULL,     -- as the editor saw it, like the parts
    parts   TEXT NOT NULL,     -- a JSON object
    judged  TEXT NOT NULL,     -- UTC
    PRIMARY KEY (media_a, frame_a, media_b, frame_b, kind)
) WITHOUT ROWID;
