"""Opening one of the library's SQLite files."""

import sqlite3
from pathlib import Path

from segue.errors import SegueError


def open_database(path: Path, schema_name: str, format_version: int) -> sqlite3.Connection:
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
    if version == 0:
        schema = Path(__file__).with_name(schema_name).read_text(encoding="utf-8")
        database.executescript(f"BEGIN; {schema} PRAGMA user_version = {format_version}; COMMIT;")
    database.execute("PRAGMA foreign_keys = ON")
    return database
