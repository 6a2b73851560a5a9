"""What Resolve's sandboxed Lua can report, which is only what Resolve can export."""

import contextlib
import csv
import io
import json
from pathlib import Path

from segue.hosts.resolve import Resolve
from segue.media.sequence import range_name
from segue.media.timecode import host_frame, rate_text
from segue.timeline.flatten import Flat
from segue.timeline.reading import read_timeline
from segue.v1 import segue_pb2 as api


class ExportedTimeline(Resolve):
    def __init__(self, otio: Path, playhead: str) -> None:
        flat = Flat(read_timeline(otio))
        start = str(host_frame(flat.start, flat.rate))
        super().__init__(api.HostTimeline(rate=rate_text(flat.rate), start=start, playhead=playhead))
        self.events = flat.events

    def project(self, pool_metadata: Path) -> list[api.ProjectItem]:
        """An item's id is its path. The timeline's own media is there even if Resolve would not list the pool."""
        sources = [event.source for event in self.events]
        paths = [source.path for source in sources if not source.is_sequence]
        with contextlib.suppress(OSError, ValueError, csv.Error):
            content = pool_metadata.read_bytes()
            for row in csv.DictReader(io.StringIO(content.decode(json.detect_encoding(content)), newline="")):
                if (folder := row.get("Clip Directory")) and (name := row.get("File Name")):
                    paths.append(str(Path(folder, name)))
        paths += [range_name(Path(source.path), source.frames or 0) for source in sources if source.is_sequence]
        return [api.ProjectItem(id=path, name=Path(path).name, path=path) for path in dict.fromkeys(paths) if path]
