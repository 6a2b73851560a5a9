"""The calls over gRPC, with the token, health and reflection."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from segue.errors import SegueError
from segue.service.access import Access
from segue.service.calls import LARGEST_REQUEST_BYTES, SERVICE, Call

_LONGEST_MESSAGE = 1500  # gRPC drops a status whose encoded text passes 8 KB


def bind(access: Access, port: int) -> tuple[grpc.aio.Server, str]:
    """A server on loopback that has not started, and its address."""
    # With so_reuseport, a second daemon would bind the same port and take half of the calls.
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES)]
    server = grpc.aio.server(interceptors=[_TokenCheck(access)], options=options)
    try:
        return server, f"127.0.0.1:{server.add_insecure_port(f'127.0.0.1:{port}')}"
    except RuntimeError:
        raise SegueError(f"Port {port} is already in use. Choose another, or leave the choice to Segue.") from None


async def start(server: grpc.aio.Server, calls: Mapping[str, Call]) -> None:
    methods = {name: _method_handler(call) for name, call in calls.items()}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, methods)])
    checker = health.aio.HealthServicer()
    await checker.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checker, server)
    reflection.enable_server_reflection([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    await server.start()


class _TokenCheck(grpc.aio.ServerInterceptor):
    def __init__(self, access: Access) -> None:
        self._access = access

    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any) -> Any:
        headers = dict(handler_call_details.invocation_metadata)
        if "origin" in headers:
            return _refusal(grpc.StatusCode.PERMISSION_DENIED, "A browser must call the gateway.")
        if not self._access.admits(headers.get("authorization", "")):
            return _refusal(grpc.StatusCode.UNAUTHENTICATED, "Send 'authorization: Bearer TOKEN', from daemon.json.")
        return await continuation(handler_call_details)


def _refusal(code: grpc.StatusCode, message: str) -> "grpc.RpcMethodHandler[Any, Any]":
    async def refuse(_: object, context: Any) -> None:
        await context.abort(code, message)

    return grpc.stream_stream_rpc_method_handler(refuse)


def _method_handler(call: Call) -> "grpc.RpcMethodHandler[Any, Any]":
    async def unary(request: Message, context: Any) -> Message:
        try:
            return await call.answer(request, context.write)
        except SegueError as error:
            return await context.abort(grpc.StatusCode[error.status], str(error)[:_LONGEST_MESSAGE])

    async def stream(request: Message, context: Any) -> None:
        await context.write(await unary(request, context))

    codecs = call.request_type.FromString, call.response_type.SerializeToString
    if call.is_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, *codecs)
    return grpc.unary_unary_rpc_method_handler(unary, *codecs)
