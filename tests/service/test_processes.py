import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from segue.v1 import segue_pb2 as api
from tests.driver import COMMAND, Segue, has_ended, wait_until
from tests.footage import encode


def index_until(segue, *paths, analysing):
    """Start indexing, and return the call once that file is partly analysed."""
    call = segue.client().call("Index", api.IndexRequest(paths=map(str, paths)))
    for response in call:
        progress = response.progress
        if (progress.stage, progress.activity) == ("indexing", analysing.name) and progress.fraction > 0.07:
            return call
    pytest.fail("it finished first")


def loaded_libraries(process):
    return " ".join(region.path for region in process.memory_maps())


def imported_by(*modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())


def test_fault_28_torch_and_faiss_never_share_a_process(fresh, a):
    assert not imported_by("segue.service.daemon") & {"torch", "av", "cv2"}
    assert not imported_by("segue.service.worker", "segue.analysis.pipeline") & {"faiss", "grpc"}
    if sys.platform != "darwin":  # macOS does not show another process's libraries
        fresh.run("find", a, "--by", "motion")
        daemon, (worker,) = loaded_libraries(fresh.daemon()), map(loaded_libraries, fresh.workers())
        assert "faiss" in daemon and "torch_cpu" not in daemon
        assert "torch_cpu" in worker and "faiss" not in worker and "cygrpc" not in worker


def test_fault_29_the_command_line_loads_no_ffmpeg():
    assert not imported_by("segue.cli.main") & {"av", "cv2", "torch", "faiss", "numpy"}


@pytest.mark.parametrize("rounds", [8, pytest.param(150, marks=pytest.mark.soak)])
def test_fault_31_workers_start_and_end_while_a_client_streams(fresh, long_take, tmp_path, rounds):
    (broken := tmp_path / "broken.mov").write_bytes(b"not a film")
    assert "grpc" not in imported_by("segue.service.__main__", "segue.service.supervisor")
    client, seen = fresh.client(), set()
    streaming = index_until(fresh, long_take, analysing=long_take)
    (indexing,) = fresh.workers()
    with ThreadPoolExecutor(1) as thread:
        updates = thread.submit(list, streaming)
        for _ in range(2 * rounds):
            # A worker that is only just dying can still be given the job.
            with pytest.raises(grpc.RpcError, match=r"unreadable|crashed"):
                list(client.call("Shots", api.ShotsRequest(path=str(broken))))
            for worker in fresh.workers():
                if worker != indexing or updates.done():
                    seen.add(worker.pid)
                    worker.kill()
                    wait_until(lambda ended=worker: has_ended(ended))
        assert updates.result()[-1].result.indexed == 1
    assert len(seen) >= rounds


def test_fault_33_a_second_daemon_says_why_it_will_not_start(segue, fresh):
    segue.client()
    port = segue.home.endpoint().grpc_address.rpartition(":")[2]
    for other, complaint in ((segue, "already running"), (fresh, f"Port {port} is already in use")):
        command = [sys.executable, "-m", "segue.service", "--port", port]
        done = subprocess.run(command, env=other.environment, capture_output=True, encoding="utf-8", timeout=60)
        assert done.returncode == 1 and complaint in done.stderr and "Traceback" not in done.stderr
    assert segue.json("status")["pid"] == segue.daemon().pid


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_the_work_and_keeps_finished_files(fresh, a, long_take):
    command = [*COMMAND, "index", a, long_take]
    with subprocess.Popen(command, env=fresh.environment, stderr=subprocess.PIPE, encoding="utf-8") as indexing:
        wait_until(lambda: list(fresh.home.library.glob("arrays/*")) and list(fresh.home.library.glob("drafts/*")))
        workers = fresh.workers()
        # Windows cannot aim Ctrl-C at one process.
        indexing.kill() if sys.platform == "win32" else indexing.send_signal(signal.SIGINT)
        complaint = indexing.stderr.read()
    assert sys.platform == "win32" or (indexing.returncode == 130 and "not be analysed again" in complaint)
    wait_until(lambda: any(map(has_ended, workers)) and not list(fresh.home.library.glob("drafts/*")))
    assert fresh.json("status")["media"] == 1
    assert fresh.json("index", a)["reused"] == 1


def test_a_query_does_not_wait_for_a_bin(fresh, long_take, a):
    call = index_until(fresh, long_take, analysing=long_take)
    assert fresh.json("shots", a)["frames"] == 96
    assert fresh.json("status")["media"] == 1
    call.cancel()


def test_a_file_that_changes_while_it_is_read_is_not_kept(fresh, tmp_path):
    path = encode(tmp_path / "copying.mp4", "testsrc2=s=160x90:r=24:d=90,rotate=t")
    call = index_until(fresh, path, analysing=path)
    with path.open("ab") as file:
        file.write(bytes(8))
    assert list(call)[-1].result.failed[0].reason.startswith("changing")
    assert fresh.json("status")["media"] == 0


@pytest.mark.parametrize("end", [Segue.stop, lambda segue: segue.daemon().kill()])
def test_workers_end_with_the_daemon_and_the_next_command_starts_another(fresh, a, long_take, end):
    fresh.run("index", a)
    call = index_until(fresh, long_take, analysing=long_take)
    family = [fresh.daemon(), *fresh.daemon().children(recursive=True)]
    end(fresh)
    with pytest.raises(grpc.RpcError) as broken:
        list(call)
    assert broken.value.code() == grpc.StatusCode.UNAVAILABLE
    wait_until(lambda: all(map(has_ended, family)))
    assert fresh.json("index", a)["reused"] == 1
    assert not list(fresh.home.library.glob("drafts/*"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody delete a running daemon's folder")
def test_a_daemon_ends_when_its_folder_is_deleted(fresh):
    fresh.client()
    daemon = fresh.daemon()
    shutil.rmtree(fresh.folder)
    wait_until(lambda: has_ended(daemon))


def test_a_failed_download_says_where_to_put_the_model(tmp_path, a, ab):
    from segue.analysis.checkpoints import backbone_file

    offline = Segue(tmp_path / "home", {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "no-cache")})
    place = offline.home.models / "dinov2-small" / "model.safetensors"
    try:
        assert str(place) in offline.refusal("index", a, ab, status=1)
        place.parent.mkdir(parents=True)
        place.write_bytes(b"half a download")
        assert "is damaged" in offline.refusal("index", a, status=1)
        shutil.copy(backbone_file(tmp_path / "nowhere"), place)
        assert offline.json("index", a)["indexed"] == 1
    finally:
        offline.stop()
