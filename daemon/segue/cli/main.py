"""The `segue` command. It exits with 0 for success, 1 when some of the work failed, and 2 for a wrong call."""

import io
import json
import sys

import click

from segue import __version__
from segue.cli import conform, daemon, demo, learning, report, searching, setup, share, storage
from segue.errors import SegueError, WrongCallError

_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="Segue %(version)s")
def segue() -> None:
    """Segue finds match cuts. Try `segue demo`."""


for command in (
    searching.find,
    searching.pairs,
    searching.chain,
    searching.mark,
    daemon.audition,
    daemon.status,
    daemon.stop,
    demo.demo,
    setup.install,
    setup.uninstall,
    setup.doctor,
    setup.bundle,
    storage.index,
    storage.shots,
    storage.bins,
    storage.forget,
    storage.library,
    share.share,
    learning.evaluate,
    learning.train,
    learning.taste,
    conform.conform,
):
    segue.add_command(command)


def _fail(message: str, exit_status: int) -> int:
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    report.complain(message)
    return exit_status


def _run() -> int:
    try:
        return int(segue(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        return _fail(f"{error.format_message()} (see `{error.ctx.command_path if error.ctx else 'segue'} --help`)", 2)
    except click.Abort:
        return _fail("Interrupted. Finished files are kept, and will not be analysed again.", _INTERRUPTED)
    except SegueError as error:
        return _fail(str(error), 2 if isinstance(error, WrongCallError) else 1)
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used ({error.strerror}). Check it, or choose another.", 1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot carry every script
    sys.exit(_run())
