"""Reading and writing a shared folder, in a worker. Files appear whole or not at all, so writers need no lock."""

import contextlib
import re
import stat
import time
import uuid
import zipfile
from pathlib import Path
from typing import Any

from segue.errors import SegueError, WrongCallError
from segue.library.label import Label
from segue.media.identity import Stamp
from segue.service.jobs import Report
from segue.service.team import errands
from segue.service.team.layout import Share, ShareError
from segue.service.team.likeness import Likeness
from segue.service.team.uptake import copy, recipes_for, take_up
from segue.service.team.vetting import UnsoundError, vet

_SIGHTING = re.compile(r"([0-9a-f]{16})\.(\d{1,19})\.([0-9a-f]{16})\.([0-9a-f]{64})", re.ASCII)
_ABANDONED_SECONDS = 24 * 3600


def run_errand(errand: errands.Errand[Any], report: Report) -> object:
    share = errand.share
    try:
        if isinstance(errand, errands.Establish):
            _establish(share)
        if not share.root.is_dir():
            raise ShareError(
                f"The shared folder {share.folder} is away. Mount it, or run `segue share` with its place."
            )
        return _run(errand, share, report)
    except OSError as error:
        raise ShareError(
            f"The shared folder {share.folder} cannot be used ({error.strerror}). Check its permissions and its space."
        ) from error


def _run(errand: errands.Errand[Any], share: Share, report: Report) -> object:
    match errand:
        case errands.ListEntries():
            return _list_entries(share, report)
        case errands.Recognise(_, path, stamp):
            return _recognise(share, path, stamp)
        case errands.Vouch(_, path, stamp, media_id):
            _vouch(share, path, stamp, media_id)
        case errands.TakeUp():
            return _take_up(errand, report)
        case errands.Publish(_, label, arrays):
            _publish(share, label, arrays, report)
        case errands.Withdraw(_, media_ids):
            _withdraw(share, media_ids, report)
    return None


def _establish(share: Share) -> None:
    if not share.folder.is_dir():
        raise WrongCallError(f"There is no folder at {share.folder}. Mount it or make it first.")
    _make_folder(share.root, share)


def _list_entries(share: Share, report: Report) -> set[str]:
    # Only by their exact name: others write here, and `drafts` could be a link to this user's own arrays.
    for draft in share.drafts.glob(f"{'?' * 64}.{'?' * 32}.npz"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
    names = set()
    for entry in share.root.glob("arrays/*/*.npz"):
        names.add(entry.name)
        report(0)
    return names


def _recognise(share: Share, path: Path, stamp: Stamp) -> str | None:
    if not (ours := _likeness(path, stamp)):
        return None
    named = (_SIGHTING.fullmatch(one.name) for one in share.sightings_of(ours.key).glob(f"{ours.key}.*"))
    seen = {(Likeness(one[1], int(one[2]), one[3]), one[4]) for one in named if one}
    lookalikes = {media_id for theirs, media_id in seen if ours.resembles(theirs)}
    if len(lookalikes) != 1 or not any(ours.is_surely(theirs) for theirs, _ in seen):
        return None
    (media_id,) = lookalikes
    return media_id if any(share.arrays_of(media_id).glob(f"{media_id}.*")) else None


def _vouch(share: Share, path: Path, stamp: Stamp, media_id: str) -> None:
    if ours := _likeness(path, stamp):
        _make_folder(folder := share.sightings_of(ours.key), share)
        with contextlib.suppress(FileExistsError):
            (folder / f"{ours.key}.{ours.modified_ns}.{ours.folder}.{media_id}").touch(exist_ok=False)


def _likeness(path: Path, stamp: Stamp) -> Likeness | None:
    """What is wrong with the media is for indexing to report."""
    with contextlib.suppress(OSError):
        likeness = Likeness.of(path, stamp)
        if Stamp.of(path) == stamp:
            return likeness
    return None


def _take_up(errand: errands.TakeUp, report: Report) -> Label | None:
    media_id, lut, people = errand.media_id, errand.lut, errand.people
    for makers in recipes_for(lut, people):
        entry = errand.share.entry(media_id, makers)
        try:
            if entry.exists() and (label := take_up(entry, errand.draft, media_id, lut, people, report)):
                return label
        except UnsoundError as error:
            raise SegueError(f"{entry} was refused, because {error}. Its clip is decoded instead.") from None
    return None


def _publish(share: Share, label: Label, arrays: Path, report: Report) -> None:
    entry, draft = share.entry(label.media_id, label.makers), share.drafts / f"{label.media_id}.{uuid.uuid4().hex}.npz"
    _make_folder(share.drafts, share)
    _make_folder(entry.parent, share)
    try:
        if not arrays.is_file():
            raise UnsoundError("it is missing")
        copy(arrays, draft, report)
        label.attach(draft)
        vet(draft, label.media_id, [label.makers], report)
        _open_to_team(draft, share, 0o666)
        draft.replace(entry)
    except (UnsoundError, zipfile.BadZipFile) as error:
        raise SegueError(f"{arrays} was not shared ({error}). Index its clip again.") from None
    finally:
        draft.unlink(missing_ok=True)


def _withdraw(share: Share, media_ids: tuple[str, ...], report: Report) -> None:
    for media_id in media_ids:
        for folder in (share.arrays_of(media_id), share.drafts):
            for entry in folder.glob(f"{media_id}.*"):
                entry.unlink(missing_ok=True)
        report(0)


def _make_folder(folder: Path, share: Share) -> None:
    if folder != share.root:
        _make_folder(folder.parent, share)
    with contextlib.suppress(FileExistsError):
        folder.mkdir()
        _open_to_team(folder, share, 0o2777)


def _open_to_team(path: Path, share: Share, bits: int) -> None:
    """Whoever may use the chosen folder may use what is in it, whatever this user's umask."""
    with contextlib.suppress(OSError):  # SMB servers decide for themselves
        path.chmod(stat.S_IMODE(share.folder.stat().st_mode) & bits)
