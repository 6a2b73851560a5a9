"""What an array file says of itself, so that it can be used without the catalogue that it was made for."""

import dataclasses
import json
import os
import re
import zipfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from segue.media.info import MediaInfo
from segue.media.timecode import Clock, rate_text

MEMBER = "label.json"
LARGEST_LABEL_BYTES = 16 << 10
_RATE = re.compile(r"[1-9]\d{0,11}/[1-9]\d{0,11}", re.ASCII)


@dataclass(frozen=True)
class Label:
    media_id: str
    info: MediaInfo
    makers: dict[str, str]

    def attach(self, arrays: Path) -> None:
        """To a file that has none yet."""
        with arrays.open("r+b") as file:
            with zipfile.ZipFile(file, "a") as archive:
                if MEMBER not in archive.namelist():
                    archive.writestr(MEMBER, self.text())
            os.fsync(file.fileno())

    def text(self) -> bytes:
        return json.dumps(dataclasses.asdict(self), default=rate_text).encode()

    @classmethod
    def read(cls, arrays: Path) -> "Label":
        """From a file that can be trusted."""
        with zipfile.ZipFile(arrays) as archive:
            return cls.parse(archive.read(MEMBER))

    @classmethod
    def parse(cls, text: bytes) -> "Label":
        """It raises ValueError for anything but a label with the right fields and types."""
        match json.loads(text):
            case {"info": {"clock": {"rate": str(rate)} as clock} as info} as label if _RATE.fullmatch(rate):
                clock = _built(Clock, {**clock, "rate": Fraction(rate)})
                return _built(cls, {**label, "info": _built(MediaInfo, {**info, "clock": clock})})
        raise ValueError("its label is malformed")


def _built(kind: Any, values: dict[str, Any]) -> Any:
    types = {field.name: getattr(field.type, "__origin__", field.type) for field in dataclasses.fields(kind)}
    if {name: type(value) for name, value in values.items()} != types:
        raise ValueError("its label is malformed")
    return kind(**values)
