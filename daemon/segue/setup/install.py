"""Installing, and undoing exactly that."""

from dataclasses import dataclass, field
from pathlib import Path

from segue.errors import SegueError
from segue.home import Home
from segue.setup.account import Account
from segue.setup.bridges import premiere_steps, resolve_steps
from segue.setup.login import login_steps
from segue.setup.steps import Record, Step, Write


@dataclass
class Changes:
    steps: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def parts(home: Home, account: Account) -> dict[str, list[Step]]:
    return {
        "Resolve scripts": resolve_steps(home, account),
        "Premiere panel": premiere_steps(home, account),
        "Start at login": login_steps(home, account),
    }


def install(home: Home, account: Account, is_dry_run: bool) -> Changes:
    """A step that fails is reported, and the rest carry on. What an earlier install wrote and this does not, goes."""
    if not is_dry_run:
        home.create()
    record, changes = Record.read(account.install_record), Changes()
    steps = [step for part in parts(home, account).values() for step in part]
    outdated = record.files.keys() - {str(step.path) for step in steps if isinstance(step, Write)}
    _remove_files(record, sorted(outdated), changes, is_dry_run)
    for step in steps:
        try:
            if not is_dry_run:
                record.perform(step)
            changes.steps.append(str(step))
        except (SegueError, OSError) as error:
            changes.failed.append(str(error))
        finally:
            if not is_dry_run:
                record.save(account.install_record)
    return changes


def uninstall(account: Account, is_dry_run: bool) -> Changes:
    record, changes = Record.read(account.install_record), Changes()
    for what in list(record.registered):
        if is_dry_run or record.unregister(what):
            changes.steps.append(f"unregister {what}")
        else:
            changes.failed.append(f"Could not unregister {what}. Quit the NLE, and try again.")
    _remove_files(record, list(record.files), changes, is_dry_run)
    if not is_dry_run:
        record.remove_empty_folders()
        record.save(account.install_record)
    return changes


def _remove_files(record: Record, names: list[str], changes: Changes, is_dry_run: bool) -> None:
    for path in map(Path, names):
        if record.is_untouched(path):
            changes.steps.append(f"remove {path}")
        elif path.exists():
            changes.steps.append(f"leave {path}, which has been changed")
        try:
            if not is_dry_run:
                record.remove(path)
        except OSError as error:
            changes.failed.append(f"{path} could not be removed ({error.strerror}). Quit the NLE, and try again.")
