"""Every cue of a clip, kept on disk, because working them out takes seconds for each hour of footage."""

import contextlib
import hashlib
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from segue.analysis.record import UNSETTLED
from segue.arrays import Array, Integers
from segue.matching.clip import Side
from segue.matching.kind import Kind
from segue.matching.kinds import KINDS
from segue.matching.reel import Reel

_FRAMES_AT_ONCE = 256
_DRAFT = "draft-"
_PACKAGE = Path(__file__).parent.parent


class CueStore:
    """What it keeps is good only for the code that made it. Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        sources = sorted(path for name in ("analysis", "matching") for path in (_PACKAGE / name).glob("*.py"))
        sources += sorted((_PACKAGE / "analysis" / "weights").glob("subjects.*"))
        self._folder = folder and folder / hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
        if self._folder:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for stale in set(self._folder.parent.iterdir()) - {self._folder}:
                shutil.rmtree(stale, ignore_errors=True)
            for draft in self._folder.glob(f"{_DRAFT}*"):
                draft.unlink()

    def cues(self, kind: Kind, reel: Reel, side: Side) -> Array:
        """Rows of a `frame`, a `vector` and a `detail`."""
        if self._folder is None:
            return _worked_out(kind, reel, side)
        path = self._folder / f"{reel.clip.media.id}.{side.value}.npz"
        # A damaged ZIP or NumPy header can raise nearly anything.
        with contextlib.suppress(Exception), path.open("rb") as file, np.load(file) as kept:
            if kept["edition"] == reel.record.edition:
                return kept[kind.name]
        made = {name: _worked_out(one, reel, side) for name, one in KINDS.items()}
        draft = path.with_name(f"{_DRAFT}{uuid.uuid4().hex}.npz")
        with contextlib.suppress(OSError):  # a full disk only costs the time to work them out again
            np.savez_compressed(draft, allow_pickle=False, edition=reel.record.edition, **made)
            draft.replace(path)
        draft.unlink(missing_ok=True)
        return made[kind.name]

    def remove(self, media_id: str) -> None:
        if self._folder:
            for side in Side:
                (self._folder / f"{media_id}.{side.value}.npz").unlink(missing_ok=True)


def usable_frames(reel: Reel, frames: Integers, side: Side) -> Integers:
    """Of ascending frames, those that can be cut to, or from."""
    if not len(frames):
        return frames
    marks = reel.record.rows("marks", int(frames[0]), int(frames[-1]) + 1)[frames - frames[0]]
    has_moment = reel.clip.moments_near(frames) >= 0
    return frames[has_moment & (marks & UNSETTLED.value == 0) & reel.clip.leaves_no_flash(frames, side)]


def _worked_out(kind: Kind, reel: Reel, side: Side) -> Array:
    row = np.dtype([("frame", np.int32), ("vector", np.float16, kind.dimensions), ("detail", kind.detail)])
    parts = [np.empty(0, row)]
    for frames in _in_runs(usable_frames(reel, kind.cue_frames(reel, side), side), reel):
        cues = kind.cues(reel, frames, side)
        parts.append(rows := np.empty(len(cues), row))
        rows["frame"], rows["vector"], rows["detail"] = frames[cues.positions], cues.vectors, cues.details
    return np.concatenate(parts)


def _in_runs(frames: Integers, reel: Reel) -> Iterator[Integers]:
    """A kind reads all that lies between the frames that it is given, so they must be few and near each other."""
    start, span = 0, reel.clip.media.info.clock.frames_in(_FRAMES_AT_ONCE)
    while start < len(frames):
        stop = min(start + _FRAMES_AT_ONCE, int(np.searchsorted(frames, frames[start] + span)))
        yield frames[start:stop]
        start = stop
