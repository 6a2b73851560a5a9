"""What goes first, and what is said meanwhile."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from segue.media.identity import Stamp
from segue.service.analyser import NewFile, Route
from segue.service.indexing.queue import Batch, Queue
from segue.service.pool import Lane
from segue.v1 import segue_pb2 as api
from tests.bins.shelves import analyses, browsed, eventually
from tests.hosts.fake_resolve import Resolve
from tests.hosts.premiere import Panel
from tests.hosts.resolve import Menu
from tests.hosts.scenes import PAL, Media


def test_searches_go_first_then_the_open_timeline_and_then_the_calls_in_turn():
    queue, order = Queue(), []

    async def call(names, is_urgent=False):
        files = [NewFile(Path(name), Stamp(0, 0), name) for name in names.split()]

        async def step(file, _):
            order.append(file.path.name)
            if len(order) == 1:
                queue.favour([Path("b3"), Path("a4")])
                group.create_task(call("q1 q2", is_urgent=True))
            for _ in range(10):
                await asyncio.sleep(0)

        with queue.holding(batch := Batch([one.path for one in files], Route(Lane.BULK), is_urgent, lambda *_: None)):
            batch.begin("indexing", dict.fromkeys(files, 1.0))
            await queue.work_through(batch, files, 1, step)

    async def all_calls():
        nonlocal group
        async with asyncio.TaskGroup() as group:
            group.create_task(call("a1 a2 a3 a4"))
            group.create_task(call("b1 b2 b3"))

    group = None
    with ThreadPoolExecutor() as thread:  # the browser's fixture may have a loop running in this one
        thread.submit(asyncio.run, all_calls()).result()
    assert order == "a1 q1 q2 b3 a4 b1 a2 b2 a3".split()


def test_a_half_indexed_bin_answers_at_once_and_status_shows_what_is_left(own, card, long_take):
    own.run("index", card)
    shutil.copy(long_take, card)
    client = own.client()
    client.call("Status", api.StatusRequest())  # the first is slow
    indexing = client.call("Index", api.IndexRequest(paths=[str(card)]))
    held = []
    try:
        eventually(lambda: client.call("Status", api.StatusRequest()).seconds_left)
        for worker in (held := [one for one in own.workers() if one.nice() != own.daemon().nice()]):
            worker.suspend()
        assert held
        answer = own.json("find", card / "plant.mp4", "--by", "motion", "--all", "--in", card)
        assert answer["matches"] and answer["note"].startswith("Searched 3 of 4 clips")
        status = own.json("status")
        assert status["queued"] == 1 and status["work"][0]["stage"] == "indexing"
        assert status["disk_bytes"] >= sum(path.stat().st_size for path in own.home.library.glob("arrays/*")) > 0
        assert "is being indexed" in own.refusal("forget", card, status=1)
    finally:
        for worker in held:
            worker.resume()
        indexing.cancel()
    eventually(lambda: not client.call("Status", api.StatusRequest()).queued)
    assert "Queue: empty" in own.run("status").stdout


def test_index_bins_takes_the_open_timelines_clips_first_in_both_hosts(own, media, pans, page, tmp_path):
    scene = media.scene()
    scene.pool[:] = [Media(pans[0]), Media(pans[1]), media.takes[PAL]]
    for start in (
        lambda: Menu(own.home, tmp_path / "Scripts").choose("Index Bins", Resolve(scene)),
        lambda: Panel(page, own.home, scene, tmp_path / "panel").press("Index Bins"),
    ):
        start()
        eventually(lambda: len(analyses(own)) == 3 and not own.client().call("Watch", api.WatchRequest()).work)
        first = min(made := analyses(own), key=made.get)
        assert first == f"{browsed(own, media.match.path.parent)['take 25.mov'].poster.media_id}.npz"
        own.run("forget", *(one.path for one in scene.pool))
