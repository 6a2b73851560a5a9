"""The handlers behind gRPC: the token, streamed progress, status codes, health and reflection."""

import asyncio
import contextlib
import hmac
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from segue.errors import SegueError
from segue.service.handlers import Handlers
from segue.service.results import printable
from segue.v1 import segue_pb2 as api

SERVICE = api.DESCRIPTOR.services_by_name["Segue"]
_LARGEST_REQUEST_BYTES = 16 << 20
_PROGRESS_SECONDS = 0.1
_LONGEST_MESSAGE = 1500  # gRPC drops a status whose encoded text passes 8 KB

Context = grpc.aio.ServicerContext[Any, Any]


def bind(token: str, port: int) -> tuple[grpc.aio.Server, str]:
    """A server on loopback that has not started, and its address."""
    # With so_reuseport, a second daemon would bind the same port and take half of the calls.
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", _LARGEST_REQUEST_BYTES)]
    server = grpc.aio.server(interceptors=[_TokenCheck(token)], options=options)
    try:
        return server, f"127.0.0.1:{server.add_insecure_port(f'127.0.0.1:{port}')}"
    except RuntimeError:
        raise SegueError(f"Port {port} is already in use. Choose another, or leave the choice to Segue.") from None


async def start(server: grpc.aio.Server, handlers: Handlers) -> None:
    methods = {method.name: _method_handler(method, handlers) for method in SERVICE.methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, methods)])
    checker = health.aio.HealthServicer()
    await checker.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checker, server)
    reflection.enable_server_reflection([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    await server.start()


class _TokenCheck(grpc.aio.ServerInterceptor):
    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any) -> Any:
        offered = dict(handler_call_details.invocation_metadata).get("authorization", "")
        if hmac.compare_digest(offered.encode(errors="replace"), self._expected):
            return await continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


async def _refuse(_: object, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "Send 'authorization: Bearer TOKEN', from daemon.json.")


def _method_handler(method: MethodDescriptor, handlers: Handlers) -> "grpc.RpcMethodHandler[Any, Any]":
    handle = getattr(handlers, method.name.lower())
    request_type = GetMessageClass(method.input_type)
    response_type: Any = GetMessageClass(method.output_type)

    async def unary(request: Message, context: Any) -> Message:
        async with _status_codes(context):
            return await handle(request)

    async def stream(request: Message, context: Any) -> None:
        async with _status_codes(context):
            latest: list[api.Progress] = []

            def on_progress(stage: str, activity: str, fraction: float) -> None:
                latest[:] = [api.Progress(stage=stage, activity=printable(activity), fraction=fraction)]

            work = asyncio.ensure_future(handle(request, on_progress))
            try:
                while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
                    if latest:
                        await context.write(response_type(progress=latest.pop()))
                await context.write(response_type(result=work.result()))
            finally:
                work.cancel()

    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, request_type.FromString, response_type.SerializeToString)
    return grpc.unary_unary_rpc_method_handler(unary, request_type.FromString, response_type.SerializeToString)


@contextlib.asynccontextmanager
async def _status_codes(context: Context) -> AsyncIterator[None]:
    try:
        yield
    except SegueError as error:
        await context.abort(grpc.StatusCode[error.status], printable(str(error))[:_LONGEST_MESSAGE])
    except Exception as error:
        logging.exception("A call failed")
        cause = printable(f"{type(error).__name__}: {error}")[:_LONGEST_MESSAGE]
        await context.abort(grpc.StatusCode.INTERNAL, f"Segue failed ({cause}). The daemon's log has the details.")
