"""The API's methods, bound to their handlers, for any transport to serve."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from segue.errors import SegueError
from segue.service.results import printable
from segue.v1 import segue_pb2 as api

SERVICE = api.DESCRIPTOR.services_by_name["Segue"]
LARGEST_REQUEST_BYTES = 64 << 20
_PROGRESS_SECONDS = 0.1


class InternalError(SegueError):
    status = "INTERNAL"


@dataclass(frozen=True)
class Call:
    request_type: type[Message]
    response_type: Any
    is_streaming: bool
    handle: Callable[..., Awaitable[Message]]

    async def answer(self, request: Message, send: Callable[[Message], Awaitable[object]] | None = None) -> Message:
        """The last response. Those before it, progress and drafts, go to `send`. It raises only SegueError."""
        latest: dict[str, Message] = {}

        def on_progress(stage: str, activity: str, fraction: float) -> None:
            latest["progress"] = api.Progress(stage=stage, activity=printable(activity), fraction=fraction)

        listeners = {"progress": on_progress, "draft": lambda draft: latest.update(draft=draft)}
        wanted = [one for name, one in listeners.items() if name in self.response_type.DESCRIPTOR.fields_by_name]
        work = asyncio.ensure_future(self.handle(request, *wanted))
        try:
            while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
                while latest and send:
                    await send(self.response_type(**dict([latest.popitem()])))
        finally:
            work.cancel()
        if error := work.exception():
            raise foreseen(error)
        return self.response_type(result=work.result()) if self.is_streaming else work.result()


def bind_calls(handlers: Iterable[object]) -> dict[str, Call]:
    """Each method goes to the one handler that has its name in snake case."""
    calls = {}
    for method in SERVICE.methods:
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower()
        (handle,) = [getattr(handler, name) for handler in handlers if hasattr(handler, name)]
        types = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        calls[method.name] = Call(*types, method.server_streaming, handle)
    return calls


def foreseen(error: BaseException) -> SegueError:
    """An error that a user can be shown. Any other is logged first."""
    if isinstance(error, SegueError):
        return type(error)(printable(str(error)))
    logging.error("A call failed", exc_info=error)
    cause = printable(f"{type(error).__name__}: {error}")[:500]
    return InternalError(f"Segue failed ({cause}). The daemon's log has the details.")
