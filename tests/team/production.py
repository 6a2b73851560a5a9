"""A small bin of real footage, daemons whose workers are rigged, and the results that every run must end with."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from segue.cli.report import as_dict
from segue.v1 import segue_pb2 as api
from tests import footage
from tests.driver import COMMAND, Segue, wait_until

SOURCES = ("face", "walker", "gym_front", "cup", "rooftop")


def make_clips(folder, count):
    """Each is large enough that FFmpeg has not read it all by the rig's faulty picture."""
    folder.mkdir(exist_ok=True)
    sources = [footage.sample_frames(f"{name}.mp4", (192, 108)) for name in SOURCES[:count]]
    clips = []
    for number in range(count):
        version, source = divmod(number, len(sources))
        frames = footage.from_arrays(sources[source][version:][:48, :, :: -1 if version % 2 else 1])
        options, muxer = {"crf": "1", "g": "1"}, {"movflags": "faststart"}
        clips.append(
            footage.encode(folder / f"clip-{chr(97 + source)}{version}.mp4", frames, options=options, muxer=muxer)
        )
    return clips


@dataclass
class Rig:
    folder: Path

    def variables(self, **others):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "journal").touch()
        paths = [str(Path(__file__).with_name("rig")), *filter(None, [os.environ.get("PYTHONPATH")])]
        return {"PYTHONPATH": os.pathsep.join(paths), "RIG": str(self.folder), **others}

    def entries(self, event):
        lines = (line.split(" ", 2) for line in (self.folder / "journal").read_text(encoding="utf-8").splitlines())
        return [(int(pid), name) for kind, pid, name in lines if kind == event]

    def names(self, event):
        return sorted(name for _, name in self.entries(event))

    def arm(self, clip, fault):
        (self.folder / clip.name).write_text(fault)

    def disarm(self, clip):
        (self.folder / clip.name).unlink()

    def wait_at(self, clip):
        """The process that has met that clip's fault."""
        wait_until(lambda: clip.name in self.names("met"), 300)
        return next(pid for pid, name in self.entries("met") if name == clip.name)


def rigged(folder, **variables):
    folder.mkdir(exist_ok=True)
    rig = Rig(folder / "rig")
    segue = Segue(folder / "home", rig.variables(**variables))
    segue.run("bins")  # the driver's client would start a daemon without the rig
    return segue, rig


def start(segue, *arguments):
    command, pipe = [*COMMAND, *map(str, arguments), "--json"], subprocess.PIPE
    return subprocess.Popen(command, env=segue.environment, stdout=pipe, stderr=pipe, encoding="utf-8")


def find(client, clip, kind="auto", within=()):
    options = api.SearchOptions(kind=kind, all=True, top=20)
    result = client.stream("Find", api.FindRequest(path=str(clip), within=map(str, within), options=options))
    return [(Path(one.path).name, one.frame, one.kind, round(one.score, 5)) for one in result.matches]


def results(segue, clips):
    """Without the folders, which differ between machines."""
    client = segue.client()
    answers = {clip.name: as_dict(client.stream("Shots", api.ShotsRequest(path=str(clip)))) for clip in clips}
    for clip in clips[: len(SOURCES)]:
        for kind in ("auto", "light", "subject", "motion"):
            answers[clip.name, kind] = sorted(find(client, clip, kind))
    assert len(answers[clips[0].name, "light"]) > 1
    return answers


def counts(result):
    return result["indexed"], result["reused"], [one["reason"].partition(":")[0] for one in result["failed"]]
