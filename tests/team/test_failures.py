"""Each failure loses no finished work, and ends with the results of an undisturbed run."""

import contextlib
import json
import random
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from segue.v1 import segue_pb2 as api
from tests.driver import has_ended, wait_until
from tests.stored import array_file
from tests.team.production import counts, find, make_clips, results, start


def names(clips):
    return sorted(clip.name for clip in clips)


def kill_at_random_points(segue, rig, clips, folder, seed):
    """One more clip lands before each kill, so that there is always work to interrupt."""
    chance, finished_at = random.Random(seed), {}
    folder.mkdir()
    for number, clip in enumerate(clips):
        shutil.copy2(clip, folder)
        event, longest_delay = chance.choice(
            [("", 2), ("hashed", 0.5), ("began", 0.3), ("ended", 0.02), ("ended", 0.1)]
        )
        before = event and len(rig.entries(event))
        with start(segue, "index", folder) as command:
            wait_until(lambda e=event, n=before: not e or len(rig.entries(e)) > n, 300, 0.002)
            time.sleep(chance.uniform(0, longest_delay))
            wait_until(lambda: daemons_of(segue))
            with contextlib.suppress(psutil.NoSuchProcess):
                (daemon, *_) = daemons_of(segue)
                workers = [worker for child in daemon.children() for worker in child.children()]
                for victim in workers if number % 2 and workers else [daemon]:
                    victim.kill()
            _, complaint = command.communicate(timeout=600)
        assert command.returncode in (0, 1) and "Traceback" not in complaint
        for one in clips[: number + 1]:
            if array_file(segue, one).exists():
                finished_at.setdefault(one.name, rig.names("began").count(one.name))
    assert not segue.json("index", folder)["failed"]
    assert finished_at and finished_at == {name: rig.names("began").count(name) for name in finished_at}
    assert not list(segue.home.library.glob("drafts/*"))
    return results(segue, [folder / clip.name for clip in clips])


def daemons_of(segue):
    """Those that have not published their address yet, too."""
    return [
        one
        for one in psutil.process_iter(["cmdline", "cwd"])
        if one.info["cwd"] == str(segue.folder) and "segue.service" in (one.info["cmdline"] or ())
    ]


def test_kills_at_random_points(machine, clips, undisturbed, tmp_path):
    assert kill_at_random_points(*machine(), clips, tmp_path / "bin", seed=5) == undisturbed


@pytest.mark.soak
def test_fifty_kills_at_random_points(machine, fresh, tmp_path):
    clips = make_clips(tmp_path / "rushes", 50)
    fresh.run("index", clips[0].parent)
    assert kill_at_random_points(*machine(), clips, tmp_path / "bin", seed=50) == results(fresh, clips)


def test_a_decoder_that_crashes_or_hangs_costs_only_its_file(machine, clips, undisturbed):
    segue, rig = machine(SEGUE_STALL_SECONDS="12")
    rig.arm(clips[0], "crash")
    rig.arm(clips[2], "hang")
    assert counts(segue.json("index", clips[0].parent, status=1)) == (2, 0, ["crashed", "stalled"])
    assert not psutil.pid_exists(rig.wait_at(clips[2]))
    rig.disarm(clips[0])
    rig.disarm(clips[2])
    assert counts(segue.json("index", clips[0].parent)) == (2, 2, [])
    assert rig.names("ended") == names(clips)
    assert results(segue, clips) == undisturbed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process's files")
def test_a_full_disk(machine, clips, undisturbed):
    """A limit on the size of files fails writes in the kernel as a full disk does, and needs no root."""
    segue, rig = machine()

    def limit(size, processes):
        for process in processes:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    segue.run("index", *clips[:2])
    so_far = find(segue.client(), clips[0])
    for processes in (segue.workers(), [segue.daemon()]):  # first the arrays do not fit, and then the catalogue
        limit(2000, processes)
        assert "cannot be written to" in segue.refusal("index", clips[0].parent, status=1)
        assert find(segue.client(), clips[0]) == so_far
        assert not list(segue.home.library.glob("drafts/*"))
        limit(psutil.RLIM_INFINITY, processes)
    assert not segue.json("index", clips[0].parent)["failed"]
    assert [rig.names("began").count(clip.name) for clip in clips[:2]] == [1, 1]
    assert results(segue, clips) == undisturbed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody move a folder that is in use")
def test_a_drive_that_vanishes_in_the_middle_of_a_file(machine, clips, undisturbed, tmp_path):
    segue, rig = machine()
    drive = shutil.copytree(clips[0].parent, tmp_path / "drive")
    rig.arm(clips[1], "unplug")
    with start(segue, "index", drive) as command:
        rig.wait_at(clips[1])
        away = drive.rename(tmp_path / "away")
        rig.disarm(clips[1])
        indexed, _, reasons = counts(json.loads(command.communicate()[0]))
    assert set(reasons) == {"unreadable"} and indexed + len(reasons) == len(clips)
    assert segue.json("status")["media"] == segue.json("status")["offline"] == indexed > 0

    # This time it is back at once, so only the reads can tell.
    away.rename(drive)
    rig.arm(clips[3], "unplug")
    with start(segue, "index", drive) as command:
        rig.wait_at(clips[3])
        rig.disarm(clips[3])
        command.communicate()
    assert not segue.json("index", drive)["failed"]
    assert rig.names("began").count(clips[0].name) == 1
    assert results(segue, [drive / clip.name for clip in clips]) == undisturbed


def test_commands_race_to_start_the_daemon(machine, clips, undisturbed):
    segue, rig = machine()
    segue.stop()
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: segue.json("index", clips[0].parent), range(3)))
    assert sum(run["indexed"] for run in runs) == len(clips)
    assert len(daemons_of(segue)) == 1 and rig.names("began") == names(clips)
    assert results(segue, clips) == undisturbed


def test_a_client_that_disconnects(machine, clips, undisturbed):
    segue, rig = machine()
    rig.arm(clips[2], "pause")
    with start(segue, "index", clips[0].parent) as command:
        worker = psutil.Process(rig.wait_at(clips[2]))
        wait_until(lambda: all(array_file(segue, clip).exists() for clip in clips[:2]))
        command.kill()
    wait_until(lambda: has_ended(worker) and not list(segue.home.library.glob("drafts/*")))
    rig.disarm(clips[2])
    assert not segue.json("index", clips[0].parent)["failed"]
    assert [rig.names("began").count(clip.name) for clip in clips[:3]] == [1, 1, 2]
    assert results(segue, clips) == undisturbed


def test_twenty_clients_query_while_indexing_runs_at_low_priority(machine, clips, undisturbed):
    segue, rig = machine()
    segue.run("index", *clips[:2])
    expected, done = find(segue.client(), clips[0], "light", clips[:2]), threading.Event()
    all_answered = threading.Barrier(21, timeout=300)

    def query(client):
        answers = [find(client, clips[0], "light", clips[:2])]
        all_answered.wait()
        while not done.wait(4):
            answers.append(find(client, clips[0], "light", clips[:2]))
            assert set(expected) <= set(find(client, clips[0], "light"))
        return answers

    rig.arm(clips[2], "pause")
    with start(segue, "index", clips[0].parent) as command, ThreadPoolExecutor(20) as threads:
        try:
            indexing = psutil.Process(rig.wait_at(clips[2]))
            asking = [threads.submit(query, segue.client()) for _ in range(20)]
            all_answered.wait()
            segue.client().call("Status", api.StatusRequest())  # a query's worker names the device
            assert {worker.nice() for worker in segue.workers()} == {indexing.nice(), segue.daemon().nice()}
            assert sys.platform == "win32" or indexing.nice() > segue.daemon().nice()
        finally:
            rig.disarm(clips[2])
            output, _ = command.communicate()
            done.set()
    assert expected and all(answer == expected for one in asking for answer in one.result())
    assert counts(json.loads(output)) == (2, 2, []) and rig.names("began") == names(clips)
    assert results(segue, clips) == undisturbed
