"""What a name says of a file or folder on a production's storage."""

import re
from pathlib import PurePath

_RAW_SUFFIXES = frozenset(".ari .arri .arx .braw .crm .dng .nev .r3d".split())
MEDIA_SUFFIXES = _RAW_SUFFIXES | frozenset(
    ".3gp .avi .cine .dv .flv .m2t .m2ts .m2v .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m "
    ".avif .bmp .dpx .exr .gif .heic .heif .j2c .jp2 .jpeg .jpg .png .psd .tga .tif .tiff .webp".split()
)
_SIDECARS = (
    ".aaf .ale .avb .avp .cdl .cfa .csv .cube .db .drp .edl .fcpxml .html .ini .json .log .m3u .m3u8 .md .md5 .mdb "
    ".mhl .npz .otio .pdf .pek .pmr .prproj .sqlite .srt .svg .tsv .txt .vtt .xml .xmp .zip"
)
_CAMERA_SIDECARS = ".aml .bdm .bim .cif .cpi .ctg .lrf .lrv .mif .mpl .ppn .rmd .rsx .rtn .scr .sif .smi .thm .xpc"
_PRODUCTION_SOUND = ".aif .aiff .bwf .wav"
_UNFINISHED_COPIES = ".crdownload .download .filepart .part .partial .tmp"
PASSED_OVER_SUFFIXES = frozenset(f"{_SIDECARS} {_CAMERA_SIDECARS} {_PRODUCTION_SOUND} {_UNFINISHED_COPIES}".split())
_SYSTEM_FOLDERS = (
    *("$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx", "network trash folder"),
    *("temporary items", "@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "~snapshot"),
)
_RENDER_FOLDERS = ("adobe premiere pro video previews", "media cache files", "cacheclip", "render files")
_LITTER = frozenset((*_SYSTEM_FOLDERS, *_RENDER_FOLDERS))
# Folders of a card that hold only thumbnails and indexes, by the folder that they are in.
_CARD_FOLDERS = {
    "thmbnl": ("xdroot", "m4root", "pxroot"),
    "general": ("xdroot", "m4root", "pxroot"),
    "icon": ("contents",),
    "avchdtn": ("avchd",),
    "thm": ("misc",),
}
_LATER_RED_PART = re.compile(r"(.*_)(?!001)\d{3}(\.r3d)", re.IGNORECASE | re.DOTALL)


def may_have_picture(path: PurePath) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def is_camera_raw(path: PurePath) -> bool:
    return path.suffix.lower() in _RAW_SUFFIXES


def is_litter(name: str, folder_name: str) -> bool:
    lower = name.lower()
    return name.startswith(".") or lower in _LITTER or folder_name.lower() in _CARD_FOLDERS.get(lower, ())


def first_part(name: str) -> str | None:
    """RED cameras split a clip into numbered files, and it goes by the first."""
    parts = _LATER_RED_PART.fullmatch(name) if name.endswith(("3D", "3d")) else None
    return f"{parts[1]}001{parts[2]}" if parts else None
