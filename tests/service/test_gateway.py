import asyncio
import http.client
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import av
import cv2
import numpy as np
import pytest

from segue.service.access import Access
from segue.v1 import segue_pb2 as api
from tests import footage
from tests.driver import wait_until
from tests.hosts.scenes import PAL


def fetch(segue, path, body=None, verb=None, **headers):
    endpoint = segue.home.endpoint()
    connection = http.client.HTTPConnection(endpoint.http_address)
    headers = {"Authorization": f"Bearer {endpoint.token}"} | headers
    content = body if body is None or isinstance(body, bytes) else json.dumps(body)
    connection.request(
        verb or ("GET" if body is None else "POST"), path, content, {key: one for key, one in headers.items() if one}
    )
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    return response


def post(segue, method, **request):
    return json.loads(fetch(segue, f"/segue.v1.Segue/{method}", request).content)


def over_socket(segue, method, request, token=None, origin=None, leave_early=False):
    endpoint = segue.home.endpoint()

    async def converse():
        address, messages = f"ws://{endpoint.http_address}/segue.v1.Segue/{method}", []
        async with aiohttp.ClientSession() as session, session.ws_connect(address, origin=origin) as socket:
            await socket.send_json({"token": token or endpoint.token, "request": request})
            async for message in socket:
                messages.append(message.json())
                if leave_early and messages[-1]["progress"]["stage"] == "indexing":
                    break
        return messages

    # Not asyncio.run, since Playwright may have a loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, converse()).result()


@pytest.fixture
def cut(suite, media):
    """The two sides of a cut, as they are named in a picture's address."""
    found = post(suite, "Find", path=str(media.takes[PAL].path), at="60f", within=[str(media.match.path)])["result"]
    ids = found["query"]["media_id"], found["matches"][0]["media_id"]
    keys = post(suite, "Sign", media_ids=ids)["keys"]
    return [keys[one] for one in ids]


def test_every_route_gives_the_same_answer(suite, media):
    request = {"path": str(media.takes[PAL].path), "at": "60f", "within": [str(media.match.path)]}
    by_command = suite.json("find", request["path"], "--at", "60f", "--in", media.match.path)
    assert by_command["matches"]
    for answer in (post(suite, "Find", **request), over_socket(suite, "Find", request)[-1]):
        assert {key: answer["result"][key] for key in by_command} == by_command
    assert post(suite, "Status")["http_address"] == suite.home.endpoint().http_address


def test_a_socket_streams_progress_and_closing_it_cancels(fresh, long_take):
    client = fresh.client()
    assert over_socket(fresh, "Index", {"paths": [str(long_take)]}, leave_early=True)
    wait_until(lambda: not client.call("Watch", api.WatchRequest()).work)
    assert client.call("Watch", api.WatchRequest()).media == 0


@pytest.mark.parametrize(
    ("method", "body", "status", "code"),
    [
        ("Find", b"{", 400, "invalid_argument"),
        ("Find", b"[" * 100_000, 400, "invalid_argument"),
        ("Find", {"paht": "/a"}, 400, "invalid_argument"),
        ("Find", {"path": "/no/such.mov"}, 404, "not_found"),
        ("Find", {"media_id": "../x"}, 404, "not_found"),
        ("Guess", {}, 404, "not_found"),
        ("FindAtPlayhead", {}, 400, "invalid_argument"),
        ("FindAtPlayhead", {"timeline": {"host": 2, "rate": "0"}}, 400, "invalid_argument"),
        ("FindAtPlayhead", {"timeline": {"host": 2, "rate": "10160640000", "playhead": "x"}}, 400, "invalid_argument"),
        ("Keep", {"audition": "old"}, 404, "not_found"),
        ("Send", {"audition": "old", "cuts": [{}]}, 400, "failed_precondition"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_are_in_connects_form(suite, method, body, status, code):
    response = fetch(suite, f"/segue.v1.Segue/{method}", body)
    assert (response.status, json.loads(response.content)["code"]) == (status, code)


def test_a_ticket_buys_the_token_once(suite):
    ticket = {"ticket": suite.json("audition")["address"].partition("#ticket=")[2]}
    first, second = (fetch(suite, "/ticket", ticket, Authorization=None) for _ in range(2))
    assert (json.loads(first.content)["token"], second.status) == (suite.home.endpoint().token, 401)


def test_a_key_opens_only_its_own_media_and_runs_out(monkeypatch):
    access = Access()
    key = access.media_key("a")
    assert [access.media_of(one) for one in (key, "b" + key[1:], key[:-1], Access().media_key("a"), "")] == [
        "a",
        *[None] * 4,
    ]
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert access.media_of(key) is None


@pytest.mark.parametrize(
    "path", ["/media/frame/{id}/0", "/media/frame/{id}.9999999999.0/0", "/..%2fresolve%2ffind.lua"]
)
def test_nothing_is_served_without_a_key(suite, cut, path):
    assert fetch(suite, path.format(id=cut[0].partition(".")[0])).status in (403, 404)


def test_a_frame_is_the_very_frame(suite, media, cut):
    response = fetch(suite, f"/media/frame/{cut[0]}/37", Authorization=None)
    drawn = cv2.resize(
        cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_COLOR_RGB),
        (160, 90),
        interpolation=cv2.INTER_AREA,
    )
    assert np.argmin([footage.difference(drawn, one) for one in footage.shown(media.takes[PAL].path)[0]]) == 37
    assert response.getheader("Segue-Timecode") == "10:00:01:12"
    assert fetch(suite, f"/media/frame/{cut[0]}/120").status == 400


@pytest.mark.parametrize(("speed", "outgoing"), [(1, range(11, 61)), (-2, range(118, 59, -2))])
def test_a_preview_plays_both_sides_with_their_sound(suite, media, cut, tmp_path, speed, outgoing):
    address = f"/media/preview/{cut[0]}/60/{cut[1]}/20?speed={speed}"
    response = fetch(suite, address)
    (preview := tmp_path / "preview.mp4").write_bytes(response.content)
    sources = np.concatenate([footage.shown(one.path)[0] for one in (media.takes[PAL], media.match)])
    seen = [np.argmin([footage.difference(frame, one) for one in sources]) for frame in footage.shown(preview)[0]]
    assert seen == [*outgoing, *range(140, 190)]
    assert float(response.getheader("Segue-Cut-Seconds")) == len(outgoing) / 25
    with av.open(io.BytesIO(response.content)) as container:
        assert [one.codec_context.name for one in container.streams] == ["h264", "aac"]
        sound = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert np.argmax(np.abs(sound) > 0.04) / 48_000 == pytest.approx(len(outgoing) / 25, abs=0.03)
    part = fetch(suite, address, Range="bytes=4-7")
    assert (part.status, part.content) == (206, b"ftyp")
