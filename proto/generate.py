"""Regenerates daemon/segue/v1 from the .proto files: python proto/generate.py [FOLDER]"""

import sys
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).resolve().parent
WELL_KNOWN_TYPES = Path(protoc.__file__).with_name("_proto")


def generate(folder: Path) -> int:
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    sources = [f"--proto_path={path}" for path in (PROTO, WELL_KNOWN_TYPES)]
    return protoc.main(["protoc", *sources, *outputs, *map(str, PROTO.glob("segue/v1/*.proto"))])


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if sys.argv[1:] else PROTO.parent / "daemon"))
