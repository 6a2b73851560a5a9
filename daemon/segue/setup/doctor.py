"""What is wrong with an install, and what to do about it."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from segue.analysis.checkpoints import backbone_file
from segue.errors import SegueError
from segue.home import Home
from segue.setup.account import Account
from segue.setup.bridges import mailbox_folder
from segue.setup.install import parts
from segue.setup.login import WITHOUT_SYSTEMD, lacks_systemd
from segue.setup.steps import Record, Write
from segue.v1 import segue_pb2 as api

_LEAST_FREE_BYTES = 2e9


@dataclass(frozen=True)
class Check:
    name: str
    finding: str
    remedy: str = ""
    """Empty if all is well."""


def examine(home: Home, account: Account, status: Callable[[], api.StatusResponse]) -> Iterator[Check]:
    """`status` starts the daemon if need be. Nothing is downloaded."""
    free: float = shutil.disk_usage(next(filter(Path.exists, (home.folder, *home.folder.parents)))).free
    try:
        yield from _daemon_checks(answer := status())
        free = answer.free_bytes  # a title's library may be on another volume
    except SegueError as error:
        yield Check("Daemon", str(error), f"If that does not say what to do, read {home.log}")
    try:
        yield Check("Model", f"at {backbone_file(home.models, may_download=False)}")
    except SegueError as error:
        yield Check("Model", "not ready", str(error))
    advice = "Free some space, or make a library on a larger disk with `segue library --new`." * (
        free < _LEAST_FREE_BYTES
    )
    yield Check("Disk", f"{free / 1e9:.1f} GB free for the library", advice)
    yield from _install_checks(home, account)


def _daemon_checks(status: api.StatusResponse) -> Iterator[Check]:
    yield Check("Daemon", f"Segue {status.version} answers at {status.http_address}")
    if status.device == "cpu" and shutil.which("nvidia-smi"):
        advice = (
            "Update the NVIDIA driver, and install again with the script in installers/, which picks torch to suit."
        )
        yield Check("Device", "there is an NVIDIA card, and analysis runs on the CPU", advice)
    else:
        yield Check("Device", f"{status.device} ({status.precision})")
    advice = "Connect their drives, or index the folders that they have moved to." * bool(status.offline)
    yield Check("Library", f"{status.media} media, {status.offline} offline", advice)


def _install_checks(home: Home, account: Account) -> Iterator[Check]:
    record = Record.read(account.install_record)
    for name, steps in parts(home, account).items():
        undone = [step for step in steps if not step.is_done()]
        edited = [
            one.path
            for one in undone
            if isinstance(one, Write) and one.path.exists() and not record.is_untouched(one.path)
        ]
        if name == "Premiere panel" and not account.has_adobe_installer:
            yield Check(name, "not needed, since Adobe's plugin installer is not on this computer")
        elif edited:
            yield Check(name, f"{edited[0]} has been changed", "Move it away, and run `segue install`.")
        elif undone:
            yield Check(name, "missing or out of date", "Run `segue install`, and then restart the NLE.")
        elif name == "Start at login" and lacks_systemd(account):
            yield Check(name, "systemd is not running here", WITHOUT_SYSTEMD)
        else:
            yield Check(name, "installed")
    if account.system == "win32" and not mailbox_folder(home).isascii():
        advice = "Set SEGUE_HOME to a folder with a plain name, and run `segue install`."
        yield Check("Resolve's free edition", f"its Lua cannot open {home.watched}", advice)
