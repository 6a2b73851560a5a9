"""The calls as JSON, over HTTP in Connect's unary form and over a WebSocket; the audition page; and pictures."""

import asyncio
import contextlib
import json
import logging
import socket
from collections.abc import Mapping
from typing import Any

from aiohttp import WSMsgType, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from segue.errors import NotFoundError, SegueError, WrongCallError
from segue.service.access import Access
from segue.service.calls import LARGEST_REQUEST_BYTES, SERVICE, Call
from segue.shipped import PLUGINS
from segue.v1 import segue_pb2 as api

_PAGE = PLUGINS / "audition"
# Python's own table of types comes from the registry on Windows, where .js is often plain text.
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HTTP_STATUS = {
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "RESOURCE_EXHAUSTED": 413,
    "INTERNAL": 500,
}
_LARGEST_TICKET_BYTES = 1024
_FIRST_MESSAGE_SECONDS = 10
_GRACE_SECONDS = 0.2


class _NoTokenError(SegueError):
    status = "UNAUTHENTICATED"


class _StrangerError(SegueError):
    status = "PERMISSION_DENIED"


class _TooLargeError(SegueError):
    status = "RESOURCE_EXHAUSTED"


def _quotes_no_request(record: logging.LogRecord) -> bool:
    """aiohttp's complaint of a malformed request quotes the line at fault, which may hold the token."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


logging.getLogger("aiohttp.server").addFilter(_quotes_no_request)
logging.getLogger("aiohttp.websocket").disabled = True  # it quotes the protocols offered, where some put a token


def bind() -> tuple[socket.socket, str]:
    listener = socket.create_server(("127.0.0.1", 0))
    return listener, f"127.0.0.1:{listener.getsockname()[1]}"


class Gateway:
    def __init__(self, listener: socket.socket, access: Access, calls: Mapping[str, Call]) -> None:
        self._listener, self._access, self._calls = listener, access, calls
        port = listener.getsockname()[1]
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        application = web.Application(middlewares=[self._guard], client_max_size=LARGEST_REQUEST_BYTES)
        side = r"{%s:[\w.-]+}/{%s_frame:-?\d{1,9}}"
        self.routes = application.add_routes(
            [
                web.post(f"/{SERVICE.full_name}/{{method}}", self._post),
                web.get(f"/{SERVICE.full_name}/{{method}}", self._socket),
                web.post("/ticket", self._ticket),
                web.get("/media/{picture}/" + side % ("a", "a"), self._picture),
                web.get("/media/{picture}/" + side % ("a", "a") + "/" + side % ("b", "b"), self._picture),
                web.get(r"/{name:([\w-]+\.\w+)?}", self._page),
            ]
        )
        self._runner = web.AppRunner(
            application, access_log=None, handler_cancellation=True, shutdown_timeout=_GRACE_SECONDS
        )

    async def start(self) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, self._listener).start()

    async def stop(self) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            # Any site can point a name of its own at 127.0.0.1, and any site can open a WebSocket to it.
            if request.headers.get("Host") not in self._hosts:
                raise _StrangerError("Call the daemon by its own address, from daemon.json.")
            if request.headers.get("Origin") not in (None, "file://", f"http://{request.host}"):
                raise _StrangerError("Only Segue's own page and panel may call the daemon from a browser.")
            response = await handler(request)
        except SegueError as error:
            response = web.json_response(_error(error), status=_HTTP_STATUS.get(error.status, 400))
        if not response.prepared:
            response.headers.setdefault("Cache-Control", "no-store")
            response.headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"})
        return response

    async def _post(self, request: web.Request) -> web.Response:
        self._check_token(request.headers.get("Authorization", ""))
        call = self._call(request)
        return web.json_response(
            _as_json(await call.answer(_parsed(call, await _body(request, LARGEST_REQUEST_BYTES))))
        )

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        """One call for each socket. Its first message has the token, since a browser cannot set headers here."""
        call, line = self._call(request), web.WebSocketResponse(max_msg_size=LARGEST_REQUEST_BYTES, compress=False)
        await line.prepare(request)

        async def send(response: Message) -> None:
            await line.send_json(_as_json(response))

        async def converse(opening: Any) -> None:
            with contextlib.suppress(ConnectionError):
                try:
                    fields = _json(opening)
                    self._check_token(f"Bearer {fields.get('token')}")
                    await send(await call.answer(_parsed(call, fields.get("request", {})), send))
                except SegueError as error:
                    await line.send_json({"error": _error(error)})

        with contextlib.suppress(TimeoutError):
            if (opening := await line.receive(_FIRST_MESSAGE_SECONDS)).type is WSMsgType.TEXT:
                tasks = asyncio.ensure_future(converse(opening.data)), asyncio.ensure_future(line.receive())
                try:
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    tasks[0].cancel()
        await line.close()
        return line

    async def _ticket(self, request: web.Request) -> web.Response:
        if not self._access.redeem(str((await _body(request, _LARGEST_TICKET_BYTES)).get("ticket"))):
            raise _NoTokenError(
                "This address has been used, or has run out. Press Find Match, or run `segue audition`."
            )
        return web.json_response({"token": self._access.token})

    async def _picture(self, request: web.Request) -> web.Response:
        fields: dict[str, Any] = {"picture": request.match_info["picture"], "into": "into" in request.query}
        for side in {"a", "b"} & request.match_info.keys():
            if not (media_id := self._access.media_of(request.match_info[side])):
                raise _StrangerError("This picture's address has run out. Ask for a new key.")
            reframing = _json(request.query.get(side, "{}").encode())
            fields[side] = {"media_id": media_id, "frame": request.match_info[f"{side}_frame"], "reframing": reframing}
        call = self._calls["Draw"]
        drawn = await call.answer(_parsed(call, {**fields, "speed": request.query.get("speed")}))
        assert isinstance(drawn, api.DrawResponse)
        # Frames of an unreleased film must not settle in the browser's cache on disk.
        headers = {
            "Accept-Ranges": "bytes",
            "Segue-Timecode": drawn.timecode,
            "Segue-Cut-Seconds": str(drawn.cut_seconds),
            "Segue-Frame-Seconds": str(drawn.frame_seconds),
        }
        content, status = drawn.content, 200
        with contextlib.suppress(ValueError):  # Safari plays nothing without ranges, and a bad one may be ignored
            if "Range" in request.headers and (part := range(len(content))[request.http_range]):
                headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{len(content)}"
                content, status = content[part.start : part.stop], 206
        return web.Response(body=content, status=status, content_type=drawn.content_type, headers=headers)

    async def _page(self, request: web.Request) -> web.Response:
        path = _PAGE / (request.match_info["name"] or "index.html")
        if path.suffix not in _PAGE_TYPES or path not in _PAGE.iterdir():
            raise NotFoundError("There is no such page.")
        policy = f"default-src 'self' blob: ws://{request.host}; base-uri 'none'; frame-ancestors 'none'"
        return web.Response(
            body=path.read_bytes(),
            content_type=_PAGE_TYPES[path.suffix],
            charset="utf-8",
            headers={"Content-Security-Policy": policy},
        )

    def _call(self, request: web.Request) -> Call:
        if (name := request.match_info["method"]) not in self._calls:
            raise NotFoundError(f"{name[:40]!r} is not a method. Choose from {', '.join(self._calls)}.")
        return self._calls[name]

    def _check_token(self, authorization: str) -> None:
        if not self._access.admits(authorization):
            raise _NoTokenError("Send the token from daemon.json: 'Authorization: Bearer TOKEN'.")


async def _body(request: web.Request, most_bytes: int) -> dict[str, Any]:
    with contextlib.suppress(web.HTTPRequestEntityTooLarge):
        if (request.content_length or 0) <= most_bytes:
            return _json(await request.clone(client_max_size=most_bytes).read())
    raise _TooLargeError(f"This request may take {most_bytes:,} bytes. Send less at a time.")


def _json(body: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except RecursionError as error:
        raise WrongCallError("The request is nested too deeply. Send what the .proto file describes.") from error
    except ValueError as error:
        raise WrongCallError(f"The request is not JSON ({error}).") from error
    if not isinstance(fields, dict):
        raise WrongCallError("The request must be a JSON object.")
    return fields


def _parsed(call: Call, fields: Any) -> Message:
    try:
        return ParseDict(fields, call.request_type())
    except (ParseError, TypeError, RecursionError) as error:
        raise WrongCallError(" ".join(str(error).split())[:500]) from error


def _as_json(response: Message) -> dict[str, Any]:
    return MessageToDict(response, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def _error(error: SegueError) -> dict[str, str]:
    return {"code": error.status.lower(), "message": str(error)}
