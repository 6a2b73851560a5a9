"""Reaching the daemon, and starting it when none is running."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from filelock import Timeout

from segue import __version__
from segue.errors import SegueError, WrongCallError
from segue.home import Endpoint, Home
from segue.v1 import segue_pb2 as api
from segue.v1.segue_pb2_grpc import SegueStub

_PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.02
_WRONG_CALLS = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.OUT_OF_RANGE, grpc.StatusCode.NOT_FOUND)


class Client:
    def __init__(self, home: Home, endpoint: Endpoint) -> None:
        # An http_proxy in the environment would otherwise be sent every call, token and all.
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        self.channel = grpc.insecure_channel(endpoint.grpc_address, options)
        self.metadata = (("authorization", f"Bearer {endpoint.token}"),)
        self._home = home
        self._stub = SegueStub(self.channel)

    def call(self, method: str, request: Any) -> Any:
        with self._plain_errors():
            return getattr(self._stub, method)(request, metadata=self.metadata)

    def stream(
        self,
        method: str,
        request: Any,
        on_progress: Callable[[api.Progress], None] = lambda _: None,
        on_draft: Callable[[Any], None] = lambda _: None,
    ) -> Any:
        """The call's result. Leaving early, as on Ctrl-C, cancels the call."""
        responses = self.call(method, request)
        try:
            with self._plain_errors():
                for response in responses:
                    if response.HasField("result"):
                        return response.result
                    if response.HasField("progress"):
                        on_progress(response.progress)
                    else:
                        on_draft(response.draft)
        finally:
            responses.cancel()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                raise SegueError(
                    f"The daemon stopped. Finished files are kept, so try again. Its log is {self._home.log}"
                ) from None
            raise (WrongCallError if error.code() in _WRONG_CALLS else SegueError)(error.details()) from None


def connect(home: Home, replace_other_version: bool = False) -> Client:
    home.create()
    if replace_other_version and (running := home.endpoint()) and running.version != __version__:
        stop_daemon(home)
    with home.start_lock():
        endpoint = _running_endpoint(home) or _start_daemon(home)
    if endpoint.version != __version__:
        raise SegueError(f"The daemon is Segue {endpoint.version} and this is {__version__}. Run `segue stop` first.")
    return Client(home, endpoint)


def stop_daemon(home: Home) -> bool:
    """Whether there was one. Returns once it has let go of the library."""
    if not home.folder.is_dir():
        return False
    with home.start_lock():
        endpoint = _running_endpoint(home)
        if endpoint is None:
            return False
        Client(home, endpoint).call("Stop", api.StopRequest())
        for _ in _waiting(f"The daemon (process {endpoint.pid}) does not stop. End it by hand."):
            if not _is_locked(home):
                break
    return True


def _is_locked(home: Home) -> bool:
    try:
        with home.daemon_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _running_endpoint(home: Home) -> Endpoint | None:
    """The lock decides. A killed daemon leaves its file behind, and its port may be another program's by now."""
    for _ in _waiting(f"The daemon does not answer. See {home.log}"):
        if not _is_locked(home):
            break
        if endpoint := home.endpoint():
            return endpoint
    return None


def _start_daemon(home: Home) -> Endpoint:
    home.endpoint_file.unlink(missing_ok=True)
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    with home.new_log() as log:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-m", "segue.service"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.folder,
            env={**os.environ, **home.environment(), "PYTHONIOENCODING": "utf-8"},
            **detached,
        )
    for _ in _waiting(f"The daemon does not start. See {home.log}"):
        if endpoint := home.endpoint():
            return endpoint
        if daemon.poll() is not None:
            break
    last_words = home.log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    cause = last_words or f"It left no log, so check the free space at {home.folder}."
    raise SegueError(f"The daemon could not start. {cause}")


def _waiting(complaint: str) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(_POLL_SECONDS)
    raise SegueError(complaint)
