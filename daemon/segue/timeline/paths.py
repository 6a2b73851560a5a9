"""File references as timelines spell them. OTIO's own helpers lose drives, cut names at # and decode twice."""

import re
import unicodedata
from urllib.parse import unquote

_FILE_URL = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/?[a-z]:(?:[/\\]|$)", re.IGNORECASE)


def native_path(reference: str) -> str:
    """A bare path is taken literally, and a file: URL is decoded once."""
    url = _FILE_URL.fullmatch(reference)
    if not url:
        return reference.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")
    host, path = unquote(url["host"] or ""), unquote(url["path"])
    if _DRIVE.match(host):
        return host + path
    if host.lower() not in ("", "localhost"):
        return f"//{host}{path}"
    return path[1:] if _DRIVE.match(path) else path


def sequence_path(folder: str, name: str) -> str:
    """The two halves of an image's reference. The name is encoded only if the folder is a URL."""
    return native_path(folder + "/" * (not folder.endswith(("/", "\\"))) + name if folder else name)


def comparable_parts(path: str) -> list[str]:
    """The name and then each folder outward, as they would compare on any system."""
    return re.split(r"[/\\]+", unicodedata.normalize("NFC", path).casefold())[::-1]
