"""Who is refused, on every route that the servers themselves list."""

import http.client
import json
import os
import socket
from contextlib import closing
from urllib.parse import quote

import aiohttp
import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from segue.service import gateway
from segue.service.access import Access
from segue.service.calls import SERVICE
from segue.shipped import PLUGINS
from tests.driver import wait_until
from tests.footage import encode
from tests.service.test_gateway import fetch, over_socket, post

PAGE = "/{name}"
STRANGERS = [
    {"Host": "rebound.example"},
    {"Host": "127.0.0.1"},
    {"Host": "localhost.rebound.example:{port}"},
    {"Origin": "https://site.example"},
    {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "http://127.0.0.1:{port}.site.example"},
]


class WithToken(grpc.StreamStreamClientInterceptor):
    def __init__(self, metadata):
        self.metadata = metadata

    def intercept_stream_stream(self, continuation, details, requests):
        return continuation(details._replace(metadata=self.metadata), requests)


@pytest.fixture(scope="module")
def methods(segue):
    """By reflection, so health and reflection are among them."""
    client = segue.client()
    database = ProtoReflectionDescriptorDatabase(grpc.intercept_channel(client.channel, WithToken(client.metadata)))
    services = map(DescriptorPool(database).FindServiceByName, database.get_services())
    found = [f"/{service.full_name}/{method.name}" for service in services for method in service.methods]
    assert len(found) > len(SERVICE.methods)
    return found


@pytest.fixture(scope="module")
def media_id(segue, a):
    segue.run("index", a)
    return post(segue, "Find", path=str(a), within=[str(a)])["result"]["query"]["media_id"]


def routes(key):
    """The verb, pattern and an address of each. A route with a new kind of part fails until it has a sample here."""
    listener, _ = gateway.bind()
    with listener:
        listed = gateway.Gateway(listener, Access(), {}).routes
    parts = {"picture": "frame", "a": key, "b": key, "a_frame": 0, "b_frame": 0, "name": ""}
    resources = dict.fromkeys(route.resource for route in listed)
    return sorted(
        {
            (route.method, resource.canonical, resource.canonical.format(**parts, method=method.name))
            for resource in resources
            for route in resource
            for method in SERVICE.methods
        }
    )


def status(segue, verb, address, **headers):
    return fetch(segue, address, {} if verb == "POST" else None, verb, **headers).status


def test_grpc_needs_the_token_and_takes_no_call_from_a_browser(segue, methods):
    client = segue.client()
    refusals = [
        ((), grpc.StatusCode.UNAUTHENTICATED),
        ((("authorization", "Bearer "),), grpc.StatusCode.UNAUTHENTICATED),
        ((("authorization", client.metadata[0][1][:-1]),), grpc.StatusCode.UNAUTHENTICATED),
        ((*client.metadata, ("origin", "https://site.example")), grpc.StatusCode.PERMISSION_DENIED),
    ]
    for method in methods:
        for metadata, code in refusals:
            with pytest.raises(grpc.RpcError) as refusal:
                next(client.channel.unary_stream(method)(b"", metadata=metadata))
            assert refusal.value.code() == code, method


def test_grpc_does_not_answer_the_http_that_a_browser_would_speak(segue):
    token = dict(segue.client().metadata)
    with closing(http.client.HTTPConnection(segue.home.endpoint().grpc_address, timeout=60)) as connection:
        connection.request("POST", "/segue.v1.Segue/Status", bytes(5), {**token, "Content-Type": "application/grpc"})
        with pytest.raises((http.client.BadStatusLine, ConnectionError)):
            connection.getresponse()


def test_without_the_token_there_is_only_the_empty_page(segue, media_id):
    for verb, pattern, address in routes(f"{media_id}.9999999999.{'0' * 32}"):
        if pattern == PAGE:
            assert fetch(segue, address, Authorization=None).content == (PLUGINS / "audition/index.html").read_bytes()
        elif verb != "POST" and pattern.endswith("{method}"):
            (answer,) = over_socket(segue, address.rpartition("/")[2], {}, token="wrong")
            assert answer["error"]["code"] == "unauthenticated"
            assert status(segue, verb, address, Authorization=None) == 400
        else:
            for authorization in (None, "Bearer ", "Bearer None", "Bearer é"):
                assert status(segue, verb, address, Authorization=authorization) in (401, 403), address


@pytest.mark.parametrize("stranger", STRANGERS, ids=str)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(segue, media_id, stranger):
    port = segue.home.endpoint().http_address.rpartition(":")[2]
    headers = {name: value.format(port=port) for name, value in stranger.items()}
    listed = routes(post(segue, "Sign", media_ids=[media_id])["keys"][media_id])
    assert len(listed) > 2 * len(SERVICE.methods)
    for verb, _, address in [*listed, ("OPTIONS", "", f"/{SERVICE.full_name}/Status"), ("GET", "", "/no/such")]:
        assert status(segue, verb, address, **headers) == 403, address
    if "Origin" in headers:
        with pytest.raises(aiohttp.WSServerHandshakeError):
            over_socket(segue, "Watch", {}, origin=headers["Origin"])


def test_the_page_and_the_panel_are_no_strangers(segue):
    segue.client()
    for origin in ("file://", f"http://{segue.home.endpoint().http_address}"):
        assert status(segue, "POST", f"/{SERVICE.full_name}/Watch", Origin=origin) == 200


def test_no_address_or_id_leads_to_a_file(segue, media_id, tmp_path):
    picture = encode(tmp_path / "private.png", "testsrc2=s=64x36:d=0.04", "png", pix_fmt="rgb24", muxer={"update": "1"})
    (page := tmp_path / "private.html").write_text("private")
    arrays = segue.home.library / "arrays"
    for target in (picture, page, segue.home.endpoint_file, arrays / f"{media_id}.npz"):
        spellings = [str(target), *(os.path.relpath(target, start) for start in (PLUGINS / "audition", arrays))]
        for name in [*spellings, *(one.replace("/", "\\") for one in spellings)]:
            key = post(segue, "Sign", media_ids=[name])["keys"][name]
            for address in (f"/{quote(name)}", f"/{quote(name, safe='')}", f"/media/frame/{quote(key, safe='')}/0"):
                assert fetch(segue, address).status in (403, 404), address
            assert post(segue, "Draw", picture="frame", a={"media_id": name})["code"] == "not_found"
            assert post(segue, "Find", media_id=name)["code"] == "not_found"


def naming(descriptor, path, depth=3):
    """A request with the path in every field that can hold text."""
    message = GetMessageClass(descriptor)()
    for field in descriptor.fields:
        if field.type == field.TYPE_STRING:
            getattr(message, field.name).append(path) if field.is_repeated else setattr(message, field.name, path)
        elif field.message_type and depth and not field.message_type.GetOptions().map_entry:
            part = getattr(message, field.name)
            (part.add() if field.is_repeated else part).CopyFrom(naming(field.message_type, path, depth - 1))
    return message


def test_no_method_returns_or_writes_over_a_file_that_it_is_told_of(fresh, tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    files = {folder / name: b"the words of a private file" for name in ("cut.otio", "sheet.jpg", "notes.txt")}
    for path, content in files.items():
        path.write_bytes(content)
    client, answers = fresh.client(), []
    for method in (one for one in SERVICE.methods if one.name != "Stop"):
        for path in files:
            request = naming(method.input_type, str(path)).SerializeToString()
            call = client.channel.unary_stream(f"/{SERVICE.full_name}/{method.name}")
            try:
                answers += call(request, metadata=client.metadata, timeout=120)
            except grpc.RpcError as error:
                answers.append(error.details().encode())
    assert not any(b"words of a private" in answer for answer in answers)
    assert {path: path.read_bytes() for path in folder.iterdir()} == files


def test_a_report_in_the_watched_folder_replaces_nothing_of_the_users(segue):
    segue.client()
    (marked := segue.home.watched / "marked").mkdir(exist_ok=True)
    (notes := marked / "notes.otio.txt").write_text("the editor's own")
    (segue.home.watched / "notes.otio").write_text("{}")
    wait_until((marked / "notes.otio 2.txt").exists)
    assert notes.read_text() == "the editor's own"


def test_the_token_is_in_no_log_and_no_output(fresh, tmp_path):
    client = fresh.client()
    endpoint, token = fresh.home.endpoint(), fresh.home.endpoint().token
    host, port = endpoint.http_address.split(":")
    start = f"GET /{SERVICE.full_name}/Watch HTTP/1.1\r\nHost: {host}:{port}\r\n"
    upgrade = (
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}=="
    )
    for slip in (
        f"{start}Authorization : Bearer {token}",
        f"{start}Authorization: Bearer {token}\0",
        f"{start}Authorization: Bearer {token}{' x' * 9000}",
        f"{start}{upgrade}\r\nSec-WebSocket-Protocol: {token}",
        f"GET /?token={token} two words HTTP/1.1",
    ):
        for address in (endpoint.http_address, endpoint.grpc_address):
            with socket.create_connection((host, int(address.rpartition(":")[2])), timeout=60) as line:
                line.sendall(f"{slip}\r\n\r\n".encode())
                line.recv(1)
    assert fetch(fresh, f"/{SERVICE.full_name}/Find?token={token}", json.dumps({token: token}).encode()).status == 400
    assert "error" in over_socket(fresh, "Find", token)[0]
    with pytest.raises(grpc.RpcError):
        client.channel.unary_unary(f"/{SERVICE.full_name}/Sign")(b"\xff" + token.encode(), metadata=client.metadata)
    done = [fresh.run(*command) for command in (["status"], ["status", "--json"], ["audition"], ["stop"])]
    assert not any(token in one.stdout + one.stderr for one in done)
    assert fresh.home.log.exists()
    assert [path for path in fresh.folder.rglob("*") if path.is_file() and token.encode() in path.read_bytes()] == []
