"""Opening one of the library's SQLite files."""

import sqlite3
from pathlib import Path

from segue.errors import SegueError


def open_database(path: Path, *scripts: str) -> sqlite3.Connection:
    """Each script takes it from one format to the next."""
    format_version = len(scripts)
    try:
        database = sqlite3.connect(path, check_same_thread=False)
        (version,) = database.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise SegueError(f"{path} cannot be opened ({error}). Restore it, or move it away and index again.") from error
    if version > format_version:
        database.close()
        raise SegueError(
            f"The library at {path.parent} has format {version}, and this Segue reads {format_version}. Upgrade Segue."
        )
    if version < format_version:
        changes = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in scripts[version:])
        database.executescript(f"BEGIN; {changes} PRAGMA user_version = {format_version}; COMMIT;")
    database.execute("PRAGMA foreign_keys = ON")
    return database
