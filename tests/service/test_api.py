import functools
import socket
import stat
import sys

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from segue.v1 import segue_pb2 as api
from segue.v1.segue_pb2_grpc import SegueStub
from tests.driver import Segue
from tests.footage import encode


def status_of(call):
    with pytest.raises(grpc.RpcError) as refusal:
        call()
    return refusal.value.code()


def test_health_and_reflection(segue):
    client = segue.client()
    check = health_pb2_grpc.HealthStub(client.channel).Check
    for service in ("", "segue.v1.Segue"):
        reply = check(health_pb2.HealthCheckRequest(service=service), metadata=client.metadata)
        assert reply.status == reply.SERVING
    questions = [{"list_services": ""}, {"file_containing_symbol": "segue.v1.Segue"}]
    listing, description = reflection_pb2_grpc.ServerReflectionStub(client.channel).ServerReflectionInfo(
        (reflection_pb2.ServerReflectionRequest(**question) for question in questions), metadata=client.metadata
    )
    assert "segue.v1.Segue" in [service.name for service in listing.list_services_response.service]
    assert description.file_descriptor_response.file_descriptor_proto


@pytest.mark.parametrize("metadata", [(), (("authorization", "Bearer wrong"),)])
def test_every_call_needs_the_token(segue, a, metadata):
    channel = segue.client().channel
    calls = (
        lambda: SegueStub(channel).Stop(api.StopRequest(), metadata=metadata),
        lambda: list(SegueStub(channel).Index(api.IndexRequest(paths=[str(a)]), metadata=metadata)),
        lambda: health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), metadata=metadata),
    )
    assert {status_of(call) for call in calls} == {grpc.StatusCode.UNAUTHENTICATED}


def test_only_loopback_is_served_and_only_the_user_has_the_token(segue):
    segue.client()
    listening = {one.laddr.ip for one in segue.daemon().net_connections() if one.status == psutil.CONN_LISTEN}
    assert listening and listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    if sys.platform != "win32":  # there, the user's data folder is private already
        assert stat.S_IMODE(segue.home.endpoint_file.stat().st_mode) == 0o600


def test_status_codes(segue, a, tmp_path):
    (broken := tmp_path / "broken.mov").write_bytes(b"not a film")
    client = segue.client()
    cases = [
        ({"path": str(tmp_path / "absent.mov")}, "NOT_FOUND"),
        ({"path": "relative.mov"}, "INVALID_ARGUMENT"),
        ({"path": str(tmp_path)}, "INVALID_ARGUMENT"),
        ({"path": str(a), "options": {"kind": "smell"}}, "INVALID_ARGUMENT"),
        ({"path": str(a), "options": {"top": -1}}, "OUT_OF_RANGE"),
        ({"path": str(a), "at": "96f"}, "OUT_OF_RANGE"),
        ({"path": str(broken)}, "FAILED_PRECONDITION"),
    ]
    for fields, code in cases:
        responses = SegueStub(client.channel).Find(api.FindRequest(**fields), metadata=client.metadata)
        assert status_of(functools.partial(list, responses)).name == code


def test_progress_rises_and_the_result_comes_last(segue, tmp_path):
    path = encode(tmp_path / "minute.mp4", "testsrc2=s=160x90:r=24:d=60,rotate=t")
    *updates, last = segue.client().call("Index", api.IndexRequest(paths=[str(path)]))
    shares = [update.progress.fraction for update in updates if update.progress.stage == "indexing"]
    assert len(set(shares)) > 2 and shares == sorted(shares) and shares[-1] <= 1
    assert last.result.indexed == 1


def test_fault_32_a_proxy_is_never_sent_a_call(segue):
    segue.client()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        variables = dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), address) | {"no_proxy": ""}
        assert Segue(segue.folder, variables).json("status")["pid"] == segue.daemon().pid
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
