"""The generated code is current, and imports run one way."""

import ast
import hashlib
from pathlib import Path

import pytest

from proto.generate import generate
from segue.analysis.checkpoints import HEADS_FILE
from segue.analysis.record import MAKERS

PACKAGE = Path(__file__).parent.parent / "daemon" / "segue"
MAY_IMPORT = {
    "media": set(),
    "analysis": {"media"},
    "library": {"media"},
    "timeline": {"media"},
    "matching": {"media", "analysis", "library"},
    "sources": {"media", "analysis", "library"},
    "learning": {"media", "analysis", "library"},
    "hosts": {"media", "timeline", "v1"},
    "service": {"media", "analysis", "library", "matching", "sources", "learning", "timeline", "hosts", "v1"},
    "setup": {"analysis", "hosts", "v1"},
    "cli": {"setup", "v1"},
}


def test_the_generated_code_is_current(tmp_path):
    assert generate(tmp_path) == 0
    generated = {path.name: path.read_text() for path in (tmp_path / "segue" / "v1").iterdir()}
    assert generated == {path.name: path.read_text() for path in (PACKAGE / "v1").glob("*_pb2*")}


@pytest.mark.parametrize(
    ("array", "maker", "weights", "digest"),
    [
        ("people", "facebook/dinov2-small+people-3", "people", "48b6d1e36f10"),
        ("embeddings", "facebook/dinov2-small+adapter-1", "adapter", "203b03fa3579"),
        ("objects", "facebook/dinov2-small+objects-2", "objects", "78b41bb5528a"),
        ("moment_frames", "moments-2+overlays-1", "overlays", "35065ff04a81"),
        ("tone", "tone-1", "tone", "0306f75547cd"),
    ],
)
def test_new_weights_come_with_a_new_maker(array, maker, weights, digest):
    shipped = HEADS_FILE.with_stem(weights).read_bytes()
    assert (MAKERS[array], hashlib.sha256(shipped).hexdigest()[:12]) == (maker, digest)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    nodes = [node for path in (PACKAGE / package).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = [
        f"{getattr(node, 'module', '')}.{one.name}".strip(".").split(".") for node in imports for one in node.names
    ]
    imported = {module[1] for module in modules if module[0] == "segue" and module[1:]}
    assert imported & {*MAY_IMPORT, "v1"} <= {package, *MAY_IMPORT[package]}
