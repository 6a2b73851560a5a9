"""Listing the files of a bin."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from segue.errors import NotFoundError, WrongCallError
from segue.seal import IMAGE_SUFFIXES, VIDEO_SUFFIX, ends_with_seal

_MEDIA_SUFFIXES = frozenset(
    ".3gp .ari .arri .arx .avi .braw .cine .crm .dv .flv .m2t .m2ts .m2v .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf "
    ".nev .ogv .r3d .ts .vob .webm .wmv .y4m .avif .bmp .dng .dpx .exr .gif .heic .heif .jpeg .jpg .png .psd .tga "
    ".tif .tiff .webp".split()
)
_SIDECAR_SUFFIXES = frozenset(
    ".aaf .ale .bim .cdl .cfa .cpi .csv .cube .db .drp .edl .fcpxml .html .ini .json .log .lrv .m3u .m3u8 .md .md5 "
    ".mhl .mpl .otio .pdf .pek .prproj .rmd .srt .svg .thm .tsv .txt .vtt .xml .xmp .zip".split()
)
_SYSTEM_FOLDERS = ("$recycle.bin", "system volume information", "lost+found", "@eadir", "#recycle", "__macosx")


@dataclass
class Listing:
    files: dict[Path, bool] = field(default_factory=dict)
    """Each file, and whether it is meant to be media, so that it is a failure if it is not."""
    unreadable: dict[Path, OSError] = field(default_factory=dict)
    bins: list[Path] = field(default_factory=list)
    """The folders that were named."""


def list_media(paths: Iterable[Path]) -> Listing:
    """Files as given, and all that may be media in or under the folders, with symbolic links resolved."""
    listing = Listing()
    seen_folders: set[Path] = set()
    for path in map(existing, paths):
        if path.is_dir():
            listing.bins.append(path)
            _walk(path, listing, seen_folders)
        else:
            listing.files[path] = True
    return listing


def existing(path: Path) -> Path:
    if not path.is_absolute():
        raise WrongCallError(f"{path} is not an absolute path. Give all of it." if path.parts else "Give a path.")
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise NotFoundError(f"{path} does not exist. Check the name, and that its drive is connected.")
    if not (path.is_dir() or path.is_file()):
        raise WrongCallError(f"{path} is neither a file nor a folder. Save it as a file first.")
    return path.resolve()


def existing_file(path: Path) -> Path:
    resolved = existing(path)
    if resolved.is_dir():
        raise WrongCallError(f"{path} is a folder. Name one file in it.")
    return resolved


def may_have_picture(path: PurePath) -> bool:
    return path.suffix.lower() in _MEDIA_SUFFIXES


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def _walk(top: Path, listing: Listing, seen_folders: set[Path]) -> None:
    pending = [top]
    while pending:
        path = pending.pop()
        try:
            if path.is_dir():
                if (folder := path.resolve()) not in seen_folders:
                    seen_folders.add(folder)
                    pending += sorted((one for one in folder.iterdir() if not _is_litter(one.name)), reverse=True)
            elif (suffix := path.suffix.lower()) in _SIDECAR_SUFFIXES:
                continue
            elif path.is_file():
                # Segue's own contact sheets and previews show library frames, and would match them.
                if not (suffix in (*IMAGE_SUFFIXES, VIDEO_SUFFIX) and ends_with_seal(path)):
                    listing.files.setdefault(path.resolve(), suffix in _MEDIA_SUFFIXES)
            elif suffix in _MEDIA_SUFFIXES:
                path.stat()  # names the cause for a link that leads nowhere
        except OSError as error:
            listing.unreadable[path] = error
