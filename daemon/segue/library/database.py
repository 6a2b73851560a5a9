"""Opening one of the library's SQLite files."""

import contextlib
import logging
import sqlite3
from pathlib import Path

from segue.errors import SegueError

_MAGIC = b"SQLite format 3\0"
_VERSION_BYTES = slice(60, 64)
_DAMAGED_SUFFIX = ".backup-damaged.sqlite"


def open_database(path: Path, *scripts: str, is_rebuildable: bool = False) -> sqlite3.Connection:
    """Each script takes it from one format to the next. A damaged one that indexing can fill again starts afresh."""
    refuse_newer(path, len(scripts))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        if path.exists() and (damage := _damage(path)):
            if not is_rebuildable:
                raise SegueError(f"{path} is damaged ({damage}). Restore it from a backup, or move it away.")
            logging.error("%s is damaged (%s), and is started afresh.", path, damage)
            path.replace(path.with_suffix(_DAMAGED_SUFFIX))
        database = sqlite3.connect(path, check_same_thread=False)
        _migrate(database, path, scripts)
    except sqlite3.Error as error:
        raise SegueError(f"{path} cannot be opened ({error}). Check its permissions and the free space.") from error
    database.execute("PRAGMA foreign_keys = ON")
    return database


def refuse_newer(path: Path, format_version: int) -> None:
    """It reads the header itself, because SQLite may finish a journal's work on merely opening a file."""
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        if (header := file.read(_VERSION_BYTES.stop)).startswith(_MAGIC):
            _check_version(path, int.from_bytes(header[_VERSION_BYTES]), format_version)


def damaged_copy(folder: Path) -> Path | None:
    return next(folder.glob(f"*{_DAMAGED_SUFFIX}"), None)


def damage_notice(folder: Path) -> str:
    if copy := damaged_copy(folder):
        return (
            "The catalogue was damaged, and was started afresh. Index the bins that are not watched again, "
            f"which reuses their analysis, and then delete {copy}"
        )
    return ""


def remove_backups(folder: Path) -> None:
    for backup in folder.glob("*.backup-*"):
        backup.unlink()


def scrub(database: sqlite3.Connection) -> None:
    """Leave nothing of deleted rows in free pages."""
    database.execute("VACUUM")


def _check_version(path: Path, version: int, format_version: int) -> None:
    if version > format_version:
        raise SegueError(f"{path} has format {version}, and this Segue reads {format_version}. Upgrade Segue.")


def _damage(path: Path) -> str:
    with contextlib.closing(sqlite3.connect(path)) as database:
        try:
            (finding,) = database.execute("PRAGMA integrity_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            # A full disk or a refused permission says nothing about the content.
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            finding = str(error)
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes
            finding = "malformed database schema"
    return "" if finding == "ok" else " ".join(finding.split())


def _migrate(database: sqlite3.Connection, path: Path, scripts: tuple[str, ...]) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    _check_version(path, version, len(scripts))
    if version == len(scripts):
        return
    if version:
        (draft := path.with_suffix(".backup-draft.sqlite")).unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(draft)) as backup:
            database.backup(backup)
        draft.replace(path.with_suffix(f".backup-format-{version}.sqlite"))
    changes = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in scripts[version:])
    with database:
        database.executescript(f"BEGIN; {changes} PRAGMA user_version = {len(scripts)};")
