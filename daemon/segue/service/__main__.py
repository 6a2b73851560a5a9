"""Runs the daemon in the foreground: python -m segue.service --help"""

import argparse
import asyncio
import logging
import os
import sys
from pathlib import Path

from filelock import Timeout

from segue.errors import SegueError
from segue.home import Home
from segue.service.logs import keep_bounded
from segue.service.supervisor import Supervisor

_CORES_PER_WORKER = 4
_MOST_WORKERS = 8
# A client holds the lock for an instant, to see whether a daemon has it.
_LOCK_PATIENCE_SECONDS = 1


def run(home: Home, port: int, workers: int, cores_each: int, to_log: bool) -> None:
    home.create()
    try:
        lock = home.daemon_lock().acquire(_LOCK_PATIENCE_SECONDS)
    except Timeout:
        raise SegueError(f"A daemon is already running for {home.folder}. `segue stop` ends it.") from None
    with lock:
        home.endpoint_file.unlink(missing_ok=True)
        if to_log:
            sys.stdout = sys.stderr = home.new_log()  # under Windows' pythonw they are None
            os.dup2(sys.stderr.fileno(), 2)  # for the workers
        logging.basicConfig(format="%(asctime)s %(message)s")
        keep_bounded(home)
        supervisor = Supervisor(home.models, cores_each)
        try:
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a search's products are too small to share out
            from segue.service.daemon import serve  # loads gRPC, which the supervisor must come before

            asyncio.run(serve(home, port, supervisor, workers))
        finally:
            supervisor.close()


def main() -> None:
    cores = os.cpu_count() or 1
    parser = argparse.ArgumentParser("python -m segue.service", description="Runs Segue's daemon in the foreground.")
    parser.add_argument("--port", type=int, default=0, help="the loopback port (default: any free one)")
    workers = min(max(cores // _CORES_PER_WORKER, 1), _MOST_WORKERS)
    parser.add_argument("--workers", type=int, default=workers, help="files to index at once (default: %(default)s)")
    parser.add_argument("--home", type=Path, help="in place of SEGUE_HOME, which a Windows logon task cannot set")
    parser.add_argument("--models", type=Path, help="in place of SEGUE_MODELS; give both or neither")
    parser.add_argument("--log", action="store_true", help="write to daemon.log and not to standard error")
    options = parser.parse_args()
    if bool(options.home) != bool(options.models):
        parser.error("give --home and --models together")
    if options.workers < 1 or not 0 <= options.port <= 65535:
        parser.error("give at least one worker, and a port up to 65535")
    home = Home(options.home.resolve(), options.models.resolve()) if options.home and options.models else Home.of_user()
    try:
        run(home, options.port, options.workers, max(cores // options.workers, 1), options.log)
    except (SegueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
