"""Listing the media of a bin, with one stat for each file."""

import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from segue.errors import MediaError, NotFoundError, NotMediaError, SoundOnlyError, WrongCallError
from segue.media.identity import Stamp
from segue.media.names import MEDIA_SUFFIXES, PASSED_OVER_SUFFIXES, first_part, is_litter
from segue.media.sequence import Sequence, sequences_among
from segue.media.spelling import on_disk
from segue.seal import IMAGE_SUFFIXES, VIDEO_SUFFIX, ends_with_seal

IsKnown = Callable[[Path, Stamp], bool]


@dataclass
class Listing:
    files: dict[Path, bool] = field(default_factory=dict)
    """Each file or sequence, and whether it is meant to be media."""
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    unreadable: dict[Path, OSError] = field(default_factory=dict)
    bins: list[Path] = field(default_factory=list)
    """The folders that were named."""
    named: set[Path] = field(default_factory=set)
    """The files that were."""

    def is_failure(self, path: Path, error: MediaError) -> bool:
        """Whether to report it. Sound that lies among pictures, as OP-Atom's does, is no fault."""
        if isinstance(error, SoundOnlyError):
            return path in self.named
        return self.files[path] or not isinstance(error, NotMediaError)


def list_media(paths: Iterable[Path], is_known: IsKnown = lambda *_: False) -> Listing:
    """Files as given, and all that may be media in or under the folders, with symbolic links resolved.

    Those that `is_known` vouches for are not opened.
    """
    walk = _Walk(is_known)
    for path in map(existing, paths):
        if path.is_dir():
            walk.listing.bins.append(path)
            walk.add_tree(path)
        else:
            walk.add_named(path)
    return walk.listing


def existing(named: Path) -> Path:
    if not named.is_absolute():
        raise WrongCallError(f"{named} is not an absolute path. Give all of it." if named.parts else "Give a path.")
    path = on_disk(named)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise NotFoundError(f"{path} does not exist. Check the name, and that its drive is connected.")
    if not (path.is_dir() or path.is_file()):
        raise WrongCallError(f"{path} is neither a file nor a folder. Save it as a file first.")
    return real_path(path)


def real_path(path: Path) -> Path:
    """With links resolved, unless they are the images of a sequence, which may number some others afresh."""
    if path.is_symlink() and Sequence.at(path):
        return path.parent.resolve() / path.name
    return Path(os.path.realpath(path))


def existing_file(path: Path) -> Path:
    resolved = existing(path)
    if resolved.is_dir():
        raise WrongCallError(f"{path} is a folder. Name one file in it.")
    return resolved


def is_own_export(path: Path) -> bool:
    """Segue's contact sheets and previews show library frames, and would match them."""
    return path.suffix.lower() in (*IMAGE_SUFFIXES, VIDEO_SUFFIX) and ends_with_seal(path)


class _Walk:
    def __init__(self, is_known: IsKnown) -> None:
        self.listing, self._is_known = Listing(), is_known
        self._seen_folders: set[Path] = set()

    def add_named(self, path: Path) -> None:
        try:
            self.listing.stamps[path], self.listing.files[path] = Stamp.of(path), True
            self.listing.named.add(path)
        except OSError as error:
            self.listing.unreadable[path] = error

    def add_tree(self, top: Path) -> None:
        pending = [top]
        while pending:
            if (folder := pending.pop()) not in self._seen_folders:
                self._seen_folders.add(folder)
                try:
                    # A link that leads back up would bring in all that lies beside the bin.
                    above = {*folder.parents, *top.parents}
                    pending += (one for one in reversed(self._add_folder(folder)) if one not in above)
                except OSError as error:
                    self.listing.unreadable[folder] = error

    def _add_folder(self, folder: Path) -> list[Path]:
        """Gives the folders in it."""
        with os.scandir(folder) as listed:
            entries = sorted((one for one in listed if not is_litter(one.name, folder.name)), key=lambda one: one.name)
        folders, files, links = [], {}, set()
        for entry in entries:
            try:
                if entry.is_dir():  # resolved, so that a loop of links or of Windows's junctions is seen for one
                    folders.append(Path(entry.path).resolve())
                elif _suffix(entry.name) not in PASSED_OVER_SUFFIXES and stat.S_ISREG((status := entry.stat()).st_mode):
                    files[entry.name] = status
                    if entry.is_symlink():
                        links.add(entry.name)
            except OSError as error:
                if _suffix(entry.name) in MEDIA_SUFFIXES or not entry.is_symlink():
                    self.listing.unreadable[folder / entry.name] = error
        for name, stamp in _clips(folder, files).items():
            self._add_found(folder / name, stamp, is_link=name in links)
        return folders

    def _add_found(self, path: Path, stamp: Stamp, is_link: bool) -> None:
        suffix = _suffix(path.name)
        try:
            if is_link:
                stamp = Stamp.of(path := real_path(path))
            if self._is_known(path, stamp) or not is_own_export(path):
                self.listing.files.setdefault(path, suffix in MEDIA_SUFFIXES)
                self.listing.stamps[path] = stamp
        except OSError as error:
            self.listing.unreadable[path] = error


def _clips(folder: Path, files: dict[str, os.stat_result]) -> dict[str, Stamp]:
    """By the name that each goes by."""
    sequences = {images.first.name(): images for images in sequences_among(folder, files)}
    later = {images.first.name(frame) for images in sequences.values() for frame in range(1, len(images))}
    return {
        name: Stamp.of_sequence(sequences[name]) if name in sequences else Stamp.of_status(status)
        for name, status in files.items()
        if name not in later and first_part(name) not in files
    }


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
