"""A real Dask scheduler and real workers on loopback, started by the commands that the docs give."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client, Security

from segue.service.team.farmhand import local_path
from tests.driver import wait_until
from tests.team.production import Rig, counts, results, start


class Cluster:
    def __init__(self, folder, stack, *options, **variables):
        self.rig, self._folder, self._stack = Rig(folder / "farm"), folder, stack
        self._variables = self.rig.variables(DASK_TEMPORARY_DIRECTORY=str(folder), **variables)
        card = folder / "scheduler.json"
        ports = "--port", "0", "--dashboard-address", "127.0.0.1:0"
        self.scheduler = self._start("scheduler", *ports, "--scheduler-file", card, *options)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"), 300)
        self.address = json.loads(card.read_text())["address"]

    def add_worker(self, *options, **variables):
        return self._start("worker", self.address, "--nthreads", "1", *options, **variables)

    def _start(self, *arguments, **variables):
        command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
        process = psutil.Popen(command, env=os.environ | self._variables | variables, cwd=self._folder)
        self._stack.callback(end, process)
        return process


def end(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for one in [process, *process.children(recursive=True)]:
            one.kill()
    process.wait()


@pytest.fixture
def stack():
    with contextlib.ExitStack() as cleanup:
        yield cleanup


def test_two_workers_of_which_one_is_killed_half_way(machine, clips, undisturbed, tmp_path, stack):
    segue, rig = machine()
    (tmp_path / "mnt").symlink_to(clips[0].parent)
    cluster = Cluster(tmp_path, stack, SEGUE_MOUNTS=f"{clips[0].parent}={tmp_path / 'mnt'}")
    assert "no workers" in segue.refusal("index", clips[0], "--cluster", cluster.address, status=1)
    workers = [cluster.add_worker() for _ in range(2)]
    with Client(cluster.address) as client:
        client.wait_for_workers(2, 300)

    for clip in clips[2:]:
        cluster.rig.arm(clip, "pause")
    assert counts(segue.json("index", clips[0], "--cluster", cluster.address)) == (1, 0, [])
    with start(segue, "index", clips[0].parent, "--cluster", cluster.address) as command:
        wait_until(lambda: cluster.rig.entries("met"), 300)
        ((victim, interrupted), *_) = cluster.rig.entries("met")
        end(next(one for one in workers if one.pid == psutil.Process(victim).ppid()))
        for clip in clips[2:]:
            cluster.rig.disarm(clip)
        assert counts(json.loads(command.communicate(timeout=600)[0])) == (3, 1, [])
    assert cluster.rig.names("began").count(interrupted) == 2
    assert cluster.rig.names("began").count(clips[0].name) == 1
    assert rig.names("began") == rig.names("hashed") == []
    assert results(segue, clips) == undisturbed

    # A file that the workers cannot see fails alone, and a scheduler that dies ends the call.
    (tmp_path / "mnt").unlink()
    segue.run("forget", clips[3])
    (failure,) = segue.json("index", clips[3], "--cluster", cluster.address, status=1)["failed"]
    assert "SEGUE_MOUNTS" in failure["reason"]
    (tmp_path / "mnt").symlink_to(clips[0].parent)
    cluster.rig.arm(clips[3], "pause")
    met = len(cluster.rig.entries("met"))
    with start(segue, "index", clips[3], "--cluster", cluster.address) as command:
        wait_until(lambda: len(cluster.rig.entries("met")) > met, 300)
        end(cluster.scheduler)
        assert "Finished files are kept" in command.communicate(timeout=600)[1] and command.returncode == 1


@pytest.mark.soak
def test_tls_gpu_resources_and_a_worker_with_other_makers(machine, clips, tmp_path, stack):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=farm".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    pair = {"key": str(key), "cert": str(certificate)}
    tls = {"ca-file": str(certificate), **dict.fromkeys(("scheduler", "worker", "client"), pair)}
    (settings := tmp_path / "dask.yaml").write_text(
        json.dumps({"distributed": {"comm": {"require-encryption": True, "tls": tls}}})
    )
    segue, _ = machine(DASK_CONFIG=str(settings))
    cluster = Cluster(tmp_path, stack, "--protocol", "tls", DASK_CONFIG=str(settings))
    cluster.add_worker(SEGUE_MODELS=str(tmp_path), HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "no-model"))
    with_gpu = cluster.add_worker("--resources", "GPU=1")
    stranger = cluster.add_worker(RIG_MAKER="another model")
    security = Security(tls_ca_file=str(certificate), tls_client_key=str(key), tls_client_cert=str(certificate))
    with Client(cluster.address, security=security) as client:
        client.wait_for_workers(3, 300)
        assert "other models" in segue.refusal("index", clips[0], "--cluster", cluster.address, status=1)
        end(stranger)
        wait_until(lambda: len(client.nthreads()) == 2, 300)
    assert cluster.address.startswith("tls://")
    assert counts(segue.json("index", clips[0].parent, "--cluster", cluster.address)) == (4, 0, [])
    assert {psutil.Process(pid).ppid() for pid, _ in cluster.rig.entries("began")} == {with_gpu.pid}


@pytest.mark.soak
def test_a_decoder_that_crashes_or_hangs_on_the_farm_costs_only_its_file(machine, clips, tmp_path, stack):
    segue, _ = machine()
    cluster = Cluster(tmp_path, stack, SEGUE_STALL_SECONDS="20", DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1")
    cluster.add_worker()
    with Client(cluster.address) as client:
        client.wait_for_workers(1, 300)
    cluster.rig.arm(clips[0], "crash")
    cluster.rig.arm(clips[2], "hang")
    result = segue.json("index", clips[0].parent, "--cluster", cluster.address, status=1)
    assert counts(result) == (2, 0, ["crashed", "crashed"])
    assert [Path(one["path"]) for one in result["failed"]] == [clips[0], clips[2]]


def test_an_address_that_leads_nowhere_is_a_clear_error(machine, clips):
    segue, rig = machine(DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="1s")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unheard.getsockname()[1]}"
        complaint = segue.refusal("index", clips[0], "--cluster", f"tcp://{place}", status=1)
        assert f"No Dask scheduler can be reached at tcp://{place}" in complaint
        assert "tcp://HOST:PORT" in segue.refusal("index", clips[0], "--cluster", f"http://{place}")
    assert rig.names("began") == []


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("/Volumes/Film/Day 1/a.mov", "/mnt/film/Day 1/a.mov"),
        ("/Volumes/Film 2/a.mov", "/Volumes/Film 2/a.mov"),
        ("z:\\Day 1\\a.mov", "/mnt/film/Day 1/a.mov"),
        ("\\\\nas\\film\\a.mov", "/mnt/nas/a.mov"),
    ],
)
def test_workers_find_media_under_their_own_mount_points(spelling, expected):
    mounts = "/Volumes/Film=/mnt/film; Z:\\=/mnt/film;\\\\nas\\film=/mnt/nas"
    assert local_path(spelling, mounts) == Path(expected)
