"""Reading a timeline file of any supported format into OTIO."""

import json
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import opentimelineio as otio

from segue.errors import SegueError, TimelineError, WrongCallError
from segue.timeline.edl import read_edl
from segue.timeline.limits import MOST_MEGABYTES, check_extent, too_deep
from segue.timeline.premiere_xml import read_premiere_xml

FCPXML_SUFFIXES = (".fcpxml", ".fcpxmld")
FORMATS = {".otio": "OpenTimelineIO", ".edl": "an EDL", ".xml": "Premiere XML", ".aaf": "AAF"}
RATE_IN_NAME_ADVICE = 'Put it in the name, as in "Reel 1 25fps.edl".'
_RATE_IN_NAME = re.compile(r"(\d+(?:[.,]\d+)?) ?fps", re.IGNORECASE)
_OTIO_CLIP = re.compile(r'"OTIO_SCHEMA"\s*:\s*"Clip\.')
_AAF_SIGNATURE = bytes.fromhex("d0cf11e0")
_FCPXML_ADVICE = (
    "is Final Cut's FCPXML, which Segue cannot read faithfully. Export OpenTimelineIO instead: import it into "
    "DaVinci Resolve and choose File > Export > Timeline. An EDL, AAF or Final Cut Pro 7 XML will also do."
)


def rate_in_name(path: Path) -> str:
    rate = _RATE_IN_NAME.search(path.name) if path.suffix.lower() == ".edl" else None
    return rate[1] if rate else ""


def read_timeline(path: Path, edl_rate: Fraction | None = None) -> otio.core.SerializableObject:
    """A timeline, a collection of them, or a lone clip, track or stack."""
    suffix = path.suffix.lower()
    if suffix in FCPXML_SUFFIXES:
        raise TimelineError(f"{path.name} {_FCPXML_ADVICE}")
    if suffix not in FORMATS:
        raise WrongCallError(f"{path.name} is not a timeline that Segue reads. Export {' or '.join(FORMATS)}.")
    try:
        if not (size := path.stat().st_size):
            raise TimelineError("is empty. Export it again.")
        if size > MOST_MEGABYTES[suffix] << 20:
            raise TimelineError(f"is over {MOST_MEGABYTES[suffix]} MB. Export it in reels.")
        root = _read(path, suffix, edl_rate)
    except SegueError as error:
        raise type(error)(f"{path.name} {error}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TimelineError(f"{path.name} is not UTF-8 text (see line {line}). Save it as UTF-8.") from error
    except RecursionError as error:
        raise too_deep(f"{path.name} ") from error
    except Exception as error:  # The adapters raise whatever a broken file leads them to.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200] or type(error).__name__
        raise TimelineError(f"{path.name} cannot be read as {FORMATS[suffix]} ({cause}). Export it again.") from error
    if not isinstance(root, otio.schema.Timeline | otio.schema.SerializableCollection | otio.core.Item):
        raise TimelineError(f"{path.name} holds no timeline or clip. Export it again.")
    return root


def _read(path: Path, suffix: str, edl_rate: Fraction | None) -> Any:
    if suffix == ".aaf":
        with path.open("rb") as file:
            if file.read(len(_AAF_SIGNATURE)) != _AAF_SIGNATURE:
                raise ValueError("it does not begin as one does")
        return otio.adapters.read_from_file(str(path), "AAF")
    content = path.read_bytes()
    if suffix == ".otio":
        text = _text(content)
        check_extent(sum(1 for _ in _OTIO_CLIP.finditer(text)))
        # Python's parser goes first: it says where a file is broken, and stops at a depth that would crash OTIO's.
        tree = json.loads(text, object_hook=_with_old_markers)
        return otio.core.deserialize_json_from_string(json.dumps(tree) if '"Marker.3"' in text else text)
    if suffix == ".edl":
        return read_edl(_text(content), edl_rate)
    if b"<fcpxml" in content[:4096]:
        raise TimelineError(_FCPXML_ADVICE)
    return read_premiere_xml(content)


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content))


def _with_old_markers(node: dict[str, Any]) -> dict[str, Any]:
    """One Marker.3, whose colour is an object, would have the whole file refused, here and by the NLEs."""
    if node.get("OTIO_SCHEMA") == "Marker.3":
        node.update(OTIO_SCHEMA="Marker.2", color=((node.get("color") or {}).get("name") or "RED").upper())
    return node
