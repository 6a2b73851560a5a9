"""Regenerates daemon/segue/v1 from the .proto files: python proto/generate.py [FOLDER]"""

import sys
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).resolve().parent


def generate(folder: Path) -> int:
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    return protoc.main(["protoc", f"--proto_path={PROTO}", *outputs, *map(str, PROTO.glob("segue/v1/*.proto"))])


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if sys.argv[1:] else PROTO.parent / "daemon"))
