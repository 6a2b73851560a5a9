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
    "hosts": {"media", "timeline", "v1"},
    "service": {"media", "analysis", "library", "matching", "timeline", "hosts", "v1"},
    "setup": {"analysis", "hosts", "v1"},
    "cli": {"setup", "v1"},
}


def test_the_generated_code_is_current(tmp_path):
    assert generate(tmp_path) == 0
    generated = {path.name: path.read_text() for path in (tmp_path / "segue" / "v1").iterdir()}
    assert generated == {path.name: path.read_text() for path in (PACKAGE / "v1").glob("*_pb2*")}


def test_new_weights_come_with_a_new_maker():
    shipped = MAKERS["people"], hashlib.sha256(HEADS_FILE.read_bytes()).hexdigest()[:12]
    assert shipped == ("facebook/dinov2-small+people-1", "8a8367739794")


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    nodes = [node for path in (PACKAGE / package).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = [
        f"{getattr(node, 'module', '')}.{one.name}".strip(".").split(".") for node in imports for one in node.names
    ]
    imported = {module[1] for module in modules if module[0] == "segue" and module[1:]}
    assert imported & {*MAY_IMPORT, "v1"} <= {package, *MAY_IMPORT[package]}
