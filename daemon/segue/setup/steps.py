"""What an install is made of, and the record of one, from which it is undone."""

import contextlib
import hashlib
import json
import os
import subprocess
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from segue.errors import SegueError
from segue.seal import write_whole

_COMMAND_SECONDS = 180


@dataclass(frozen=True)
class Write:
    path: Path
    content: bytes | Path
    """A path makes a symbolic link to it."""

    def __str__(self) -> str:
        return f"write {self.path}"

    def is_done(self) -> bool:
        content = os.fsencode(self.content) if isinstance(self.content, Path) else self.content
        return _digest(self.path) == hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Register:
    """Something that a program of the system's keeps. Their exit codes cannot be trusted, so its list is read."""

    what: str
    add: list[str]
    remove: list[str]
    listing: list[str]
    """It prints `name` if that is registered."""
    name: str

    def __str__(self) -> str:
        return f"register {self.what}"

    def is_done(self) -> bool:
        return self.name in _run(self.listing).stdout


Step = Write | Register


@dataclass
class Record:
    files: dict[str, str] = field(default_factory=dict)
    """Each one's digest as it was written."""
    folders: list[str] = field(default_factory=list)
    registered: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each one's step."""

    @classmethod
    def read(cls, path: Path) -> "Record":
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (ValueError, TypeError) as error:
            raise SegueError(f"{path} is damaged. Delete it, and run `segue install` to write it again.") from error

    def save(self, path: Path) -> None:
        if self.files or self.folders or self.registered:
            write_whole(path, json.dumps(asdict(self), indent=2).encode())
        else:
            path.unlink(missing_ok=True)

    def perform(self, step: Step) -> None:
        if isinstance(step, Register):
            _run(step.remove)  # Adobe's installer replaces nothing of the same version
            self.registered[step.what] = asdict(step)
            added = _run(step.add)
            if not step.is_done():
                said = " ".join((added.stdout + added.stderr).split())[:200]
                raise SegueError(f"Could not register {step.what} ({said}). Try again.")
            return
        if not step.is_done():
            if os.path.lexists(step.path) and not self.is_untouched(step.path):
                raise SegueError(
                    f"{step.path} is not as Segue wrote it, and is left alone. Move it away and try again."
                )
            self.folders += [str(folder) for folder in reversed(step.path.parents) if not folder.exists()]
            step.path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(step.content, Path):
                step.path.unlink(missing_ok=True)
                step.path.symlink_to(step.content)
            else:
                write_whole(step.path, step.content)
        self.files[str(step.path)] = _digest(step.path)

    def is_untouched(self, path: Path) -> bool:
        return self.files.get(str(path)) == _digest(path)

    def unregister(self, what: str) -> bool:
        _run((step := Register(**self.registered[what])).remove)
        return not step.is_done() and bool(self.registered.pop(what))

    def remove(self, path: Path) -> None:
        if self.is_untouched(path):
            path.unlink()
        del self.files[str(path)]

    def remove_empty_folders(self) -> None:
        for folder in reversed(self.folders):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()
        self.folders.clear()


def _digest(path: Path) -> str:
    try:
        return hashlib.sha256(os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()).hexdigest()
    except OSError:
        return ""


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, errors="replace", timeout=_COMMAND_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
